"""Text from clients, servers and files must not steer the terminal that shows it."""


def printable(text: str) -> str:
    return "".join(one if one.isprintable() else "\N{REPLACEMENT CHARACTER}" for one in text)
