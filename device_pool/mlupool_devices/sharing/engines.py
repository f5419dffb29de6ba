"""The parts of a modelled device that do one job at a time: its cores, and each way of its link.

A job starts when it is ready and the one before it has ended, both by the model's reckoning. So a timer that fires
late, or a kernel that the host is slow to run, delays no later job's times.
"""

import asyncio
import heapq
from dataclasses import dataclass, field

from mlupool_devices.clock import Clock
from mlupool_devices.sharing.fair_queue import FairQueue
from mlupool_devices.sharing.usage import ContextUsage


@dataclass(order=True, slots=True)
class Job:
    """A launch or a copy that needs an engine for `length`, from `ready` on. Times are in nanoseconds."""

    priority: int
    ready: int
    length: int = field(compare=False)
    usage: ContextUsage = field(compare=False)
    done: asyncio.Future[None] = field(compare=False, default_factory=asyncio.Future)
    """Cancelling it gives up the job."""
    start: int = field(compare=False, default=0)


class Engine:
    """Shares its time among tenants by weight, and a context's time among its jobs by priority and then age."""

    def __init__(self, clock: Clock, *, charges: bool) -> None:
        """If it `charges`, its time counts as the device's busy time."""
        self._clock = clock
        self._charges = charges
        self._turns: FairQueue[ContextUsage] = FairQueue()
        self._waiting: dict[ContextUsage, list[Job]] = {}
        self._running: Job | None = None
        self._taken = False
        """True from the start of a job until the next may be picked, which is a little after the job ends."""
        self._reached = 0
        """Up to when its time has been given out and charged."""

    def book(self, job: Job) -> None:
        heapq.heappush(self._waiting.setdefault(job.usage, []), job)
        self._turns.push(job.usage.tenant, job.usage)
        if not self._taken:
            self._start_next()

    def settle(self) -> None:
        """Charges the running job's time so far."""
        if job := self._running:
            reached = min(self._clock.nanoseconds(), job.start + job.length)
            seconds, self._reached = (reached - self._reached) / 1e9, reached
            self._turns.charge(job.usage.tenant, seconds)
            if self._charges:
                job.usage.add_seconds(seconds)

    def _start_next(self) -> None:
        self._taken = False
        while self._waiting and not self._taken:
            job = heapq.heappop(jobs := self._waiting[self._turns.pop()])
            if not jobs:
                del self._waiting[job.usage]
            if not job.done.cancelled():
                job.start = self._reached = max(job.ready, self._reached)
                self._running, self._taken = job, True
                job.done.add_done_callback(self._end)
                self._clock.finish_at(job.start + job.length, job.done)

    def _end(self, _: object) -> None:
        self.settle()
        self._running = None
        if self._waiting:
            # Waits for the ended job's queue to book its next, which otherwise could never go twice in a row.
            asyncio.get_running_loop().call_soon(self._start_next)
        else:
            self._taken = False


class Engines:
    def __init__(self, clock: Clock) -> None:
        self.cores = Engine(clock, charges=True)
        self.to_device = Engine(clock, charges=False)
        self.to_host = Engine(clock, charges=False)
