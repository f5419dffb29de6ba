"""Overlap, suppression and decoding of boxes."""
