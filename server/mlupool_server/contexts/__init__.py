"""A client's hold on devices: its stream, its lease and its placement."""
