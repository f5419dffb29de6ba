"""The happens-before order of a program's work, as vector clocks.

The host has one clock for all its threads, because their own locks and joins cannot be seen. All queued work comes
after what the host has seen end, so that part is kept once, in `Strand.seen`, and a queue's clock holds only the rest.
"""

from collections.abc import Hashable
from typing import TypeAlias
from weakref import WeakKeyDictionary

from mlupool.runtime.context import Queue

Clock: TypeAlias = dict["Strand", int]
"""How many steps of each strand come before some moment."""


class Strand:
    """A sequence of steps that run in order: those of one queue, or the host's blocking copies and fills."""

    def __init__(self, device: int | None = None) -> None:
        self.device = device
        self.steps = 0
        self.seen = 0
        """How many of the steps the host knows to have ended."""
        self._awaited: Clock = {}

    def now(self) -> Clock:
        return {**self._awaited, self: self.steps}

    def wait_for(self, clock: Clock) -> None:
        merged = self._awaited | {
            other: steps for other, steps in clock.items() if not self.follows(other, steps)
        }
        self._awaited = {other: steps for other, steps in merged.items() if steps > other.seen}

    def follows(self, other: "Strand", step: int) -> bool:
        """Whether the other strand's step is sure to end before this strand's next step begins."""
        return other is self or step <= other.seen or step <= self._awaited.get(other, 0)


Awaited: TypeAlias = Hashable
"""A queue, a notifier, or the ordinal of a device, which stands for all of that device's queues."""


class Order:
    def __init__(self) -> None:
        self.host = Strand()
        self.placements: WeakKeyDictionary[Awaited, Clock] = WeakKeyDictionary()
        self._strands: WeakKeyDictionary[Awaited, Strand] = WeakKeyDictionary()
        self._busy: set[Strand] = set()
        """The strands with steps that the host has not seen end, even if their queues are destroyed."""

    def strand(self, queue: Queue) -> Strand:
        if (strand := self._strands.get(queue)) is None:
            strand = self._strands[queue] = Strand(queue.device.ordinal)
        return strand

    def busy(self, queue: Queue) -> Strand:
        """The strand of a queue that is about to get a step."""
        self._busy.add(strand := self.strand(queue))
        return strand

    def clock(self, awaited: Awaited) -> Clock:
        """The steps that will have ended once a wait that begins now returns."""
        if not isinstance(awaited, int):
            strand = self._strands.get(awaited)
            return strand.now() if strand else self.placements.get(awaited, {})
        everything = Strand()
        for strand in list(self._busy):
            if strand.device == awaited:
                everything.wait_for(strand.now())
        return everything.now()

    def see(self, clock: Clock) -> None:
        for strand, steps in clock.items():
            strand.seen = max(strand.seen, steps)
            if strand.seen == strand.steps:
                self._busy.discard(strand)
