"""What the program has made and not yet destroyed."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from mlupool.tools.sanitizer.allocations import Allocation
from mlupool.tools.sanitizer.callers import Caller
from mlupool.tools.sanitizer.reports import Reports, counted


class Leaks:
    def __init__(self) -> None:
        self._live: dict[Hashable, tuple[str, Caller, int | None]] = {}
        """Each object's kind, its creator, and the device whose reset destroys it, if any."""

    def add(self, thing: Hashable, kind: str, creator: Caller, device: int | None) -> None:
        self._live[thing] = kind, creator, device

    def discard(self, thing: Hashable) -> None:
        self._live.pop(thing, None)

    def reset(self, device: int) -> None:
        self._live = {thing: made for thing, made in self._live.items() if made[-1] != device}

    def report(self, reports: Reports, allocations: Iterable[Allocation]) -> None:
        """Makes one report for each place in the program that leaked."""
        by_creator: defaultdict[Caller, list[Allocation]] = defaultdict(list)
        for allocation in allocations:
            by_creator[allocation.creator].append(allocation)
        for creator, (first, *others) in by_creator.items():
            size = first.size + sum(other.size for other in others)
            what = f"{first.name} and {len(others)} more" if others else first.name
            reports.error("leak", "", f"nothing freed {what}, of {size} bytes", creator)
        for (kind, creator, _), number in Counter(self._live.values()).items():
            reports.error("leak", kind, f"nothing destroyed {counted(number, kind)}", creator)
