"""Replaces control characters, so that text from a client, server or file cannot steer the terminal that shows it."""


def printable(text: str) -> str:
    return "".join(one if one.isprintable() else "\N{REPLACEMENT CHARACTER}" for one in text)
