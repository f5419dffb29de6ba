"""The base of the library's opaque objects, and checks of arguments that Python can make but C cannot."""

from collections.abc import Sequence
from enum import IntEnum
from typing import TypeVar

from mlupool import observers
from mlupool.cnrt.members import find_member
from mlupool.cnrt.pointers import described
from mlupool_proto.declare.values import C_INT, ValueType
from mlupool_proto.types.enums import Status
from mlupool_proto.types.errors import Refused


class Opaque:
    """What an opaque C pointer stands for, such as a handle or a descriptor.

    Each subclass keeps its state in a slot named `value`. An object that lacks that slot has been destroyed.
    """

    __slots__ = ()

    def __init__(self) -> None:
        """A subclass calls this last, once nothing can fail."""
        for observer in observers.active:
            observer.created(self)

    def end(self) -> None:
        """Deletes every attribute, so that no cached launch can be found through the object."""
        for observer in observers.active:
            observer.destroyed(self)
        for kind in type(self).__mro__:
            for name in vars(kind).get("__slots__", ()):
                delattr(self, name)


T = TypeVar("T", bound=Opaque)


def live(name: str, given: object, kind: type[T], status: Status | None = None) -> T:
    """The argument, if it is an object of that kind which has not been destroyed. Raises Refused."""
    if isinstance(given, kind):
        if hasattr(given, "value"):
            return given
        raise Refused(f"{name} was destroyed", status)
    raise Refused(f"{name} is {described(given)}, but must be a {kind.__name__}", status)


def at_least(name: str, value: int, least: int) -> int:
    if isinstance(value, int) and least <= value < 2**31:
        return +value  # A plain int, even of a bool or an enum's member, and faster than `int`.
    if (number := C_INT.accept(name, value)) < least:
        raise Refused(f"{name} is {number}, but must be at least {least}")
    return int(number)


def first(name: str, values: Sequence[int] | None, count: int, kind: ValueType) -> tuple[int, ...]:
    """The first `count` entries of a host array. Raises Refused if it has fewer."""
    numbers: tuple[int, ...] | None = kind.accept(name, values)
    if numbers is None:
        raise Refused(f"{name} is NULL, but is required")
    if len(numbers := numbers[:count]) < count:
        raise Refused(f"{name} has {len(numbers)} entries, but must have {count}")
    return numbers


def as_member(enum: type[IntEnum], number: int) -> int:
    """A stored number as its enum's member, if there is one."""
    found = find_member(enum, number)
    return number if found is None else found
