"""Apart from `config.py`, so that the command line can catch this before it has loaded pydantic."""


class BadConfig(Exception):
    """The server cannot run as it was told to. The text names the key and the remedy."""
