"""Shares the device's own process, which takes batches in and runs tiny launches and copies, by weight."""

import asyncio
import types
from collections.abc import Callable, Coroutine, Generator
from functools import partial
from typing import Any

from mlupool_devices.clock import Clock
from mlupool_devices.sharing.fair_queue import FairQueue
from mlupool_devices.sharing.tenants import TenantUsage
from mlupool_devices.sharing.usage import ContextUsage

_ALONE_SECONDS = 0.001
_SHARED_SECONDS = 50e-6
_AFTER_KERNEL_SECONDS = 200e-6
# The device counts as shared for this long after it last turned from one tenant to another.
_MEMORY_SECONDS = 5


class Slices:
    """The scheduler of the device's one thread. Work runs a time slice at a time, and sockets are read in between."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.shared = False
        """True if more than one tenant has used the device lately."""
        self.deadline = 0.0
        """When the running work must give way, in the clock's seconds."""
        self._loop = asyncio.get_running_loop()
        self._queue: FairQueue[Callable[[], object]] = FairQueue()
        self._scheduled = False
        self._latest: TenantUsage | None = None
        self._shared_until = self._cpu_at_start = 0.0

    def admits(self, tenant: TenantUsage) -> bool:
        """Whether the tenant is alone and has nothing waiting, and so need not `ask`."""
        return tenant is self._latest and not (self.shared or self._scheduled)

    def is_over(self) -> bool:
        return self.clock.seconds() > self.deadline

    def give_way(self) -> None:
        """Ends the running slice early."""
        self.deadline = 0.0

    def has_waiters(self) -> bool:
        return bool(self._queue.waiting)

    def ask(self, tenant: TenantUsage, job: Callable[[], object]) -> None:
        """Calls the job in the tenant's turn."""
        self._queue.push(tenant, job)
        if not self._scheduled:
            self._scheduled = True
            self._loop.call_soon(self._dispatch)

    def begin(self, *, in_turn: bool = True) -> float:
        """Starts a slice, and returns the time for `end`. Work that is not `in_turn` keeps the expired deadline."""
        start = self.clock.seconds()
        if self.shared:
            self._cpu_at_start = self.clock.cpu_seconds()
        if in_turn:
            self.deadline = start + (_SHARED_SECONDS if self.shared else _ALONE_SECONDS)
        return start

    def end(self, usage: ContextUsage, start: float) -> None:
        usage.charge(start)
        if self.shared:  # By CPU time, so that no tenant loses turns when the host runs something else.
            self._queue.charge(usage.tenant, self.clock.cpu_seconds() - self._cpu_at_start)

    def follow_kernel(self) -> None:
        """Extends the slice, so that a queue whose kernel has just ended can report it and start its next."""
        self.deadline = max(self.deadline, self.clock.seconds() + _AFTER_KERNEL_SECONDS)

    @types.coroutine
    def meter(self, usage: ContextUsage, work: Coroutine[Any, Any, None]) -> Generator[Any, None, None]:
        """Runs a coroutine at a context's cost. Each `asyncio.sleep(0)` in it waits for that context's next slice.

        It steps the coroutine by hand, as `await` would, because that is the only way to time each stretch of it.
        """
        resume: Callable[[], Any] = partial(work.send, None)
        granted = False
        while True:
            start = self.begin(in_turn=granted or self.admits(usage.tenant))
            try:
                awaited = resume()
            except StopIteration:
                return
            finally:
                del resume  # An exception that it throws would make a cycle with this frame.
                self.end(usage, start)
            try:
                if granted := awaited is None:
                    yield from self._turn(usage.tenant).__await__()
                else:
                    yield awaited
                resume = partial(work.send, None)
            except BaseException as interruption:
                resume = partial(work.throw, interruption)

    def _turn(self, tenant: TenantUsage) -> asyncio.Future[None]:
        turn = self._loop.create_future()
        self.ask(tenant, lambda: None if turn.cancelled() else turn.set_result(None))
        return turn

    def _dispatch(self) -> None:
        tenant, now = self._queue.first(), self.clock.seconds()
        if self._latest and tenant is not self._latest:
            self._shared_until = now + _MEMORY_SECONDS
        self._latest, self.shared = tenant, now < self._shared_until
        try:
            self._queue.pop()()
        finally:
            self._scheduled = bool(self._queue.waiting)
            if self._scheduled:
                # Skips one pass of the loop, in which a coroutine takes the slice it was given.
                self._loop.call_soon(self._loop.call_soon, self._dispatch)
