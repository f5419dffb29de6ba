"""Waits that end within tens of microseconds of their time, as the event loop's timers round to milliseconds."""

import asyncio
import heapq
import signal
from functools import cache
from itertools import count
from time import monotonic_ns


class _Alarms:
    """Takes the process's one interval timer."""

    def __init__(self) -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGALRM, self._ring)
        self._due: list[tuple[int, int, asyncio.Future[None]]] = []
        self._order = count()
        self._sweep_at = 0

    def add(self, moment: int, woken: asyncio.Future[None]) -> None:
        if len(self._due) > self._sweep_at:  # Cancelled ones may be far off, and never come to the top.
            self._due = sorted(alarm for alarm in self._due if not alarm[2].cancelled())
            self._sweep_at = 2 * len(self._due) + 64
        heapq.heappush(self._due, (moment, next(self._order), woken))
        if self._due[0][2] is woken:
            self._ring()

    def _ring(self) -> None:
        while self._due:
            moment, _, woken = self._due[0]
            if not woken.cancelled():
                if (left := moment - monotonic_ns()) > 0:
                    signal.setitimer(signal.ITIMER_REAL, left / 1e9)
                    return
                woken.set_result(None)
            heapq.heappop(self._due)


_alarms = cache(_Alarms)


def finish_at(moment: int, future: asyncio.Future[None]) -> None:
    """Takes nanoseconds of the monotonic clock."""
    _alarms().add(moment, future)


async def until(moment: int) -> None:
    """Does not give way if the moment has passed."""
    if moment > monotonic_ns():
        finish_at(moment, woken := asyncio.get_running_loop().create_future())
        await woken
