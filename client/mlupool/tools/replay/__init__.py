"""Plays recordings on a pool. `runs.py` shares the copies among worker processes, where a `Player` plays each."""
