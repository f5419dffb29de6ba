"""The opaque pointers that C holds. Each is a number that is never used twice, and never dereferenced."""

from collections.abc import Callable
from itertools import count
from threading import Lock
from typing import Any

_FIRST = 0x5A << 56  # Neither a host address nor a device's.
_KIND_SHIFT = 48
_STEP = 16
_SWEEP_FROM = 256

_kinds = count()


class StrayPointer(int):
    """A pointer that a program passed as a handle, but that is no handle of that type."""

    def __repr__(self) -> str:
        return hex(self)


class Handles(dict[int, Any]):
    """The objects of one C type by their pointers. Any other pointer gives something that every call refuses."""

    def __init__(self, has_ended: Callable[[Any], bool]) -> None:
        super().__init__({0: None})
        self._has_ended = has_ended
        self._pointers: dict[Any, int] = {None: 0}
        self._first = self._next = _FIRST | next(_kinds) << _KIND_SHIFT
        self._ended: Any = None
        """Any destroyed object. A pointer whose entry was swept resolves to it, and so is refused as destroyed."""
        self._sweep_at = _SWEEP_FROM
        self._lock = Lock()

    def __missing__(self, pointer: int) -> Any:
        was_given = pointer in range(self._first, self._next, _STEP)
        return self._ended if was_given else StrayPointer(pointer)

    def pointer_to(self, value: Any) -> int:
        if isinstance(value, StrayPointer):
            return value
        with self._lock:
            if (pointer := self._pointers.get(value)) is None:
                if len(self) >= self._sweep_at:
                    self._sweep()
                pointer = self._pointers[value] = self._next
                self[pointer] = value
                self._next += _STEP
        return pointer

    def _sweep(self) -> None:
        for value in [value for value in self._pointers if value is not None and self._has_ended(value)]:
            self._ended = value
            del self[self._pointers.pop(value)]
        self._sweep_at = max(_SWEEP_FROM, 2 * len(self))
