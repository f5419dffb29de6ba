"""Operators that compute new values."""
