"""The clocks of a program's queues and notifiers, and how far the host has seen them get."""

from collections.abc import Hashable
from typing import TypeAlias
from weakref import WeakKeyDictionary

from mlupool.runtime.context import Queue
from mlupool.tools.sanitizer.clocks import Clock, Timeline

Awaited: TypeAlias = Hashable
"""A queue, a notifier, or the ordinal of a device, which stands for all of that device's queues."""


class Order:
    def __init__(self) -> None:
        self.host = Timeline()
        self.placements: WeakKeyDictionary[Awaited, Clock] = WeakKeyDictionary()
        self._timelines: WeakKeyDictionary[Awaited, Timeline] = WeakKeyDictionary()
        self._busy: set[Timeline] = set()
        """Those with steps that the host has not seen end, even if their queues are destroyed."""

    def timeline(self, queue: Queue) -> Timeline:
        if (timeline := self._timelines.get(queue)) is None:
            timeline = self._timelines[queue] = Timeline(queue.device.ordinal)
        return timeline

    def busy(self, queue: Queue) -> Timeline:
        """The timeline of a queue that is about to get a step."""
        self._busy.add(timeline := self.timeline(queue))
        return timeline

    def clock(self, awaited: Awaited) -> Clock:
        """What will have ended when a wait that begins now does."""
        if not isinstance(awaited, int):
            timeline = self._timelines.get(awaited)
            return timeline.now() if timeline else self.placements.get(awaited, {})
        everything = Timeline()
        for timeline in list(self._busy):
            if timeline.device == awaited:
                everything.wait_for(timeline.now())
        return everything.now()

    def see(self, clock: Clock) -> None:
        for timeline, steps in clock.items():
            timeline.seen = max(timeline.seen, steps)
            if timeline.seen == timeline.steps:
                self._busy.discard(timeline)
