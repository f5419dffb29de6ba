"""The happens-before order, as vector clocks.

The host has one clock for all its threads, because their own locks and joins cannot be seen. All that is queued
follows what the host has seen end, so that clock is kept in the timelines, and a queue's holds only the rest.
"""

from typing import TypeAlias

Clock: TypeAlias = dict["Timeline", int]
"""How many steps of each timeline come before some moment."""


class Timeline:
    """A queue's steps, or the host's blocking ones."""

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

    def follows(self, other: "Timeline", step: int) -> bool:
        """Whether that step of the other ends before this one's next begins."""
        return other is self or step <= other.seen or step <= self._awaited.get(other, 0)
