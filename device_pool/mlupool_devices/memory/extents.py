"""A free list of ranges in the arena's file."""

from bisect import bisect_left, insort
from collections.abc import Iterable


class Extents:
    """A best-fit allocator. Freed ranges come back in bulk, through `merge`, which joins neighbours."""

    def __init__(self, size: int) -> None:
        self._free = [(size, 0)]
        """Each is (size, offset), in order of size."""

    def take(self, size: int) -> int | None:
        """The offset of `size` bytes, if some extent has them."""
        index = bisect_left(self._free, (size, 0))
        if index == len(self._free):
            return None
        room, offset = self._free.pop(index)
        if room > size:
            insort(self._free, (room - size, offset + size))
        return offset

    def merge(self, blocks: Iterable[tuple[int, int]]) -> None:
        """Takes back blocks, each (size, offset), and joins all neighbours."""
        by_end: dict[int, int] = {}
        for size, offset in sorted([*self._free, *blocks], key=lambda extent: extent[1]):
            by_end[offset + size] = by_end.pop(offset, offset)
        self._free = sorted((end - start, start) for end, start in by_end.items())
