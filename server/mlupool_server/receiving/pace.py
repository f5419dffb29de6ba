"""Keeps one tenant's costly steps from running back to back on the front's one thread.

Another tenant's call needs a dozen turns of the event loop. If each turn also ran a long step, it would wait for all.
"""

import asyncio
import time
from collections.abc import Iterator
from typing import ClassVar

from mlupool_proto.types.limits import MIB

# So much of a tenant's work in a row earns a pause.
_BURST_SECONDS = 0.005
# Enough for another tenant's call to be noticed.
_SHORT_PAUSE_SECONDS = 0.001
_LONGEST_PAUSE_SECONDS = 0.05
_CONTENDED_SECONDS = 5
_BYTE_SECONDS = 0.5e-9


class Pace:
    """An asynchronous context manager for one step of a tenant's work. The step itself must not wait."""

    _latest: "ClassVar[Pace | None]" = None
    _contended_until: ClassVar[float] = 0.0

    def __init__(self) -> None:
        self._started = self._ended = self._resumes = self._spent = 0.0

    async def wait(self) -> None:
        while (now := time.monotonic()) < self._resumes:
            await asyncio.sleep(max(self._resumes - now, _SHORT_PAUSE_SECONDS))
        self._started = time.thread_time()

    __aenter__ = wait

    async def __aexit__(self, *_: object) -> None:
        now = time.monotonic()
        self._spend(now - (time.thread_time() - self._started), now)

    async def take(self, steps: Iterator[None]) -> None:
        """Runs a generator that yields between its steps."""
        has_more = True
        while has_more:
            async with self:
                has_more = next(steps, False) is None

    def spend_copying(self, size: int) -> None:
        """Counts the copying of a message in or out, which is on the same thread but outside any step."""
        if size > MIB:
            now = time.monotonic()
            self._spend(now, now + size * _BYTE_SECONDS)

    def _spend(self, start: float, end: float) -> None:
        """The time between two steps pays off the earlier one."""
        self._spent = max(0.0, self._spent - max(0.0, start - self._ended)) + end - start
        self._ended = end
        is_contended = self.is_contended()
        if self._spent > _BURST_SECONDS:
            pause = min(self._spent, _LONGEST_PAUSE_SECONDS) if is_contended else _SHORT_PAUSE_SECONDS
            self._resumes, self._spent = (end if is_contended else time.monotonic()) + pause, 0.0

    def is_contended(self) -> bool:
        """Notes that this tenant is using the front, and tells whether another has lately."""
        if Pace._latest not in (None, self):
            Pace._contended_until = time.monotonic() + _CONTENDED_SECONDS
        Pace._latest = self
        return time.monotonic() < Pace._contended_until
