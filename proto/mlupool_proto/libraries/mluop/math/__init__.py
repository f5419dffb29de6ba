"""Element-wise functions and transforms."""
