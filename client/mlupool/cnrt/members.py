"""Arguments that must be members of an enum."""

import operator
from enum import IntEnum
from typing import Any, TypeVar

from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Refused

E = TypeVar("E", bound=IntEnum)


def find_member(enum: type[E], value: Any) -> E | None:
    """The member with that number, or None for any other value of any type."""
    try:
        return enum(operator.index(value))
    except (TypeError, ValueError):
        interrupts.reraise()
        return None


def member(name: str, value: object, enum: type[E]) -> E:
    if (found := find_member(enum, value)) is None:
        raise Refused(f"{name} is {value!r:.80}, but must be a member of {enum.__name__}")
    return found
