"""Finds the allocation that a pointer is in."""

from bisect import bisect_left, bisect_right, insort
from typing import Generic, TypeVar

T = TypeVar("T")


class AddressMap(Generic[T]):
    """Values keyed by start address, with a search for the nearest start at or below an address."""

    def __init__(self) -> None:
        self.by_start: dict[int, T] = {}
        self._starts: list[int] = []

    def add(self, start: int, value: T) -> None:
        self.by_start[start] = value
        insort(self._starts, start)

    def remove(self, start: int) -> T:
        index, value = bisect_left(self._starts, start), self.by_start[start]
        # One statement with no call in it, so that no signal handler can run between the two deletions.
        del self.by_start[start], self._starts[index]
        return value

    def at_or_below(self, address: int) -> T | None:
        index = bisect_right(self._starts, address)
        return self.by_start[self._starts[index - 1]] if index else None
