"""Operators on the float status."""
