"""Plays recordings on a pool. `runs.run` gives the `copies` to workers, where a `player` plays each on its `lanes`."""
