"""Time as the scheduler and the timing model see it. They take a `Clock`, so they can also run in virtual time."""

import asyncio
import heapq
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import count


@dataclass(frozen=True, slots=True)
class Clock:
    """It must agree with the running event loop's own time, whose timers serve for coarse waits."""

    seconds: Callable[[], float]
    nanoseconds: Callable[[], int]
    cpu_seconds: Callable[[], float]
    """Of the calling thread."""
    finish_at: Callable[[int, asyncio.Future[None]], object]
    """Completes a future at a time in nanoseconds, unless it has been cancelled."""

    async def sleep_until(self, moment: int) -> None:
        """Does not yield to the event loop if the moment has passed."""
        if moment > self.nanoseconds():
            self.finish_at(moment, woken := asyncio.get_running_loop().create_future())
            await woken


class _PreciseTimers:
    """Timers on the process's one interval timer, as the event loop's own round to milliseconds."""

    def __init__(self) -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGALRM, self._fire)
        self._due: list[tuple[int, int, asyncio.Future[None]]] = []
        self._order = count()
        self._sweep_at = 0

    def add(self, moment: int, woken: asyncio.Future[None]) -> None:
        if len(self._due) > self._sweep_at:  # A cancelled timer may be far off, and never top the heap.
            self._due = sorted(timer for timer in self._due if not timer[2].cancelled())
            self._sweep_at = 2 * len(self._due) + 64
        heapq.heappush(self._due, (moment, next(self._order), woken))
        if self._due[0][2] is woken:
            self._fire()

    def _fire(self) -> None:
        while self._due:
            moment, _, woken = self._due[0]
            if not woken.cancelled():
                if (left := moment - time.monotonic_ns()) > 0:
                    signal.setitimer(signal.ITIMER_REAL, left / 1e9)
                    return
                woken.set_result(None)
            heapq.heappop(self._due)


_timers = cache(_PreciseTimers)

REAL_TIME = Clock(time.monotonic, time.monotonic_ns, time.thread_time, lambda *timer: _timers().add(*timer))
