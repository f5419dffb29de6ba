"""BadConfig has its own module so that the command line can catch it without loading pydantic."""


class BadConfig(Exception):
    """The server cannot run with this configuration. The text names the key and the remedy."""
