"""Reads the client's environment variables. One that is blank counts as unset."""

import os

from mlupool_proto.types.errors import Refused

_ON, _OFF = ("1", "true", "on", "yes"), ("0", "false", "off", "no")


def text(variable: str) -> str:
    return os.getenv(variable, "").strip()


def switch(variable: str) -> bool | None:
    if not (value := text(variable)):
        return None
    if value.lower() not in _ON + _OFF:
        raise Refused(f"{variable} is {value!r}, but must be 1 or 0")
    return value.lower() in _ON


def digits(variable: str) -> int:
    """A number as the real library reads one: anything but digits is 0."""
    return int(value) if (value := text(variable)).isdecimal() else 0


def pool_address(given: str | None = None) -> str:
    """The address given, or else MLUPOOL_ADDRESS. An empty one stands for the embedded server."""
    return (given or "").strip() or text("MLUPOOL_ADDRESS")


def pool_name(given: str | None = None) -> str:
    return pool_address(given) or "the embedded server"
