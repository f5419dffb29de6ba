"""Operators that resample each channel's plane."""
