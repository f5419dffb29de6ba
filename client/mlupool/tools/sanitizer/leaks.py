"""What the program has made and not yet destroyed."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from mlupool.tools.sanitizer.allocations import Allocation
from mlupool.tools.sanitizer.callers import Caller
from mlupool.tools.sanitizer.reports import Reports, counted


class _Made(NamedTuple):
    kind: str
    maker: Caller
    device: int | None
    """The one whose reset destroys it."""


class Leaks:
    def __init__(self) -> None:
        self._live: dict[Hashable, _Made] = {}

    def add(self, thing: Hashable, kind: str, maker: Caller, device: int | None) -> None:
        self._live[thing] = _Made(kind, maker, device)

    def discard(self, thing: Hashable) -> None:
        self._live.pop(thing, None)

    def reset(self, device: int) -> None:
        self._live = {thing: made for thing, made in self._live.items() if made.device != device}

    def report(self, reports: Reports, allocations: Iterable[Allocation]) -> None:
        """Tells of all that one place in the program made at once."""
        by_maker: defaultdict[Caller, list[Allocation]] = defaultdict(list)
        for allocation in allocations:
            by_maker[allocation.maker].append(allocation)
        for maker, (first, *others) in by_maker.items():
            size = first.size + sum(other.size for other in others)
            what = f"{first.name} and {len(others)} more" if others else first.name
            reports.error("leak", "", f"nothing freed {what}, of {size} bytes", maker)
        for (kind, maker, _), number in Counter(self._live.values()).items():
            reports.error("leak", kind, f"nothing destroyed {counted(number, kind)}", maker)
