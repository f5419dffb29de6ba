"""Functions of each bf16 element."""
