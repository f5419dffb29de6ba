"""Checks launches, encodes them and caches them, for every API. A repeated launch skips the first two."""
