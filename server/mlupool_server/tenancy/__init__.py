"""Who is calling, what the front allows them, and the record of it."""
