"""Checks a launch and encodes it, for every API. A repeated launch skips both."""
