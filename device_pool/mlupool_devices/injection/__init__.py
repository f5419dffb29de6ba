"""Faults that a device brings about on request."""
