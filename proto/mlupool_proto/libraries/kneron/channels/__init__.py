"""Operators that reorder channels or axes."""
