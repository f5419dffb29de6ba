"""Shares the runner by weight."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from time import perf_counter

from mlupool_devices.sharing.fair_queue import FairQueue
from mlupool_devices.sharing.tenants import Tenant

_LONGEST_WAIT_SECONDS = 0.01
_MOST_MISSES = 3


@dataclass
class _Habit:
    due: float | None = None
    """Until when the runner would wait for the tenant's next kernel."""
    misses: int = 0
    """How many in a row came later than that."""


class KernelTurns:
    """A tenant that waits for each result never has a kernel in line when its last one ends.

    It could never have two turns in a row, whatever its weight. So while the next turn is its due, the runner
    waits for it, for no longer than its last turn took, and only if it tends to come in time.
    """

    def __init__(self) -> None:
        self.queue: FairQueue[asyncio.Future[None]] = FairQueue()
        self._loop = asyncio.get_running_loop()
        self._habits: defaultdict[int, _Habit] = defaultdict(_Habit)
        self._taken = False
        self._holder: Tenant | None = None
        """Who has the turn, or had the last."""
        self._since = 0.0
        self._expected: tuple[Tenant, float] | None = None
        self._timer: asyncio.Handle | None = None

    async def acquire(self, tenant: Tenant) -> None:
        habit = self._habits[tenant.sheet.slot]
        if habit.due is not None and tenant not in self.queue.waiting:
            habit.misses = 0 if perf_counter() <= habit.due else habit.misses + 1
        habit.due = None
        if self._taken or self.queue.waiting or tenant is not self._holder:
            self.queue.push(tenant, granted := self._loop.create_future())
            self._grant()
            try:
                await granted
            except asyncio.CancelledError:
                if not granted.cancelled():
                    self._pass_on()
                raise
        self._taken, self._holder, self._since = True, tenant, perf_counter()

    def release(self, tenant: Tenant) -> None:
        habit, now = self._habits[tenant.sheet.slot], perf_counter()
        habit.due = now + min(now - self._since, _LONGEST_WAIT_SECONDS)
        self._expected = (tenant, habit.due) if habit.misses < _MOST_MISSES else None
        if self.queue.waiting:  # The context's next kernel, if it has one, is in line two passes from now.
            self._loop.call_soon(self._loop.call_soon, self._pass_on)
        else:
            self._taken = False

    def _pass_on(self) -> None:
        self._taken = False
        self._grant()

    def _grant(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        while not self._taken and self.queue.waiting:
            if (seconds := self._worth_waiting()) > 0:
                self._timer = self._loop.call_later(seconds, self._grant)
                return
            if not (granted := self.queue.pop()).cancelled():
                self._taken = True
                granted.set_result(None)

    def _worth_waiting(self) -> float:
        if self._expected is None:
            return 0
        tenant, due = self._expected
        return due - perf_counter() if self.queue.had(tenant) < self.queue.had(self.queue.first()) else 0
