"""The front's side of a context: which devices it has, its connections to them, and its lease."""
