"""Finds the bugs in a C-style program that hardware hides, if MLUPOOL_SANITIZE is 1. Start at `events.py`."""
