"""Operators that select and sort."""
