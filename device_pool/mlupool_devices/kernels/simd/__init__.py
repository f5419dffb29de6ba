"""Vector instructions, raw addresses and 16-bit floats for compiled code, which Numba lacks."""
