"""Operators that compute new elements."""
