"""Shares a device's kernel time among its tenants' runners, by weight."""

import asyncio
import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from mlupool_devices.clock import Clock
from mlupool_devices.sharing.fair_queue import FairQueue
from mlupool_devices.sharing.tenants import TenantUsage

_SHORTEST_SLICE_SECONDS = 0.002
_GAP_SECONDS = 0.001
_MOST_MISSES = 3


class Preemptible(Protocol):
    """What runs one tenant's kernels, one at a time."""

    tenant: TenantUsage

    def pause(self) -> None: ...
    def resume(self) -> None:
        """Does nothing unless it is paused."""


class _Turn(NamedTuple):
    """A runner that waits. One that was paused in mid-kernel has nothing to be `granted`."""

    runner: Preemptible
    granted: asyncio.Future[None] | None


@dataclass
class _Gaps:
    """The time between the end of a tenant's kernel and the arrival of its next."""

    began: float = -math.inf
    free_seconds: float = 0
    """For how long the device may stand idle in this gap at no charge: as long as the last kernel took."""
    misses: int = 0
    """How many in a row were longer than `_GAP_SECONDS`."""


class KernelTurns:
    """Lets one runner work at a time, and pauses it in mid-kernel once another tenant is owed the device.

    So no kernel, however long, delays a tenant that has had less than its share. A switch costs about as much as a
    short kernel, so the device stands idle through a short gap in the work of a tenant that is owed the next turn.
    """

    def __init__(self, clock: Clock) -> None:
        self._now = clock.seconds
        self.queue: FairQueue[_Turn] = FairQueue()
        self._loop = asyncio.get_running_loop()
        self._gaps: defaultdict[int, _Gaps] = defaultdict(_Gaps)
        self._running: Preemptible | None = None
        self._latest: TenantUsage | None = None
        """Who has the device, or had it last."""
        self._started = self._charged_until = 0.0
        self._idles = False
        """Whether others are being kept waiting through a gap."""
        self._timer: asyncio.Handle | None = None

    async def acquire(self, runner: Preemptible) -> None:
        """Returns when the runner may start. However this ends, `release` must follow."""
        tenant, now = runner.tenant, self._now()
        gaps = self._gaps[tenant.rows.slot]
        gaps.misses = 0 if now - gaps.began <= _GAP_SECONDS else gaps.misses + 1
        if tenant is self._latest and not (self._running or self.queue.waiting):
            self._running, self._started, self._charged_until = runner, now, now
            return
        self._charge()
        self.queue.push(tenant, _Turn(runner, granted := self._loop.create_future()))
        self._schedule()
        await granted

    def release(self, runner: Preemptible) -> None:
        gaps = self._gaps[runner.tenant.rows.slot]
        if runner is self._running:
            self._charge()
            self._running = None
            gaps.began, gaps.free_seconds = self._charged_until, self._charged_until - self._started
        else:  # It gave up waiting, or its kernel ended while it was paused.
            del self.queue.waiting[runner.tenant]
            runner.resume()
        self._schedule()

    def _charge(self) -> None:
        if self._running:
            since, self._charged_until = self._charged_until, self._now()
            self.queue.charge(self._running.tenant, self._charged_until - since)

    def _schedule(self) -> None:
        """Hands the device to the next runner, or sets a timer for when that is due."""
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if not self.queue.waiting:
            self._idles = False
            return
        self._charge()
        if (seconds := self._rest_of_slice(self._running) if self._running else self._rest_of_gap()) > 0:
            self._timer = self._loop.call_later(seconds, self._schedule)
            return
        if self._running:
            self._running.pause()
            self.queue.push(self._running.tenant, _Turn(self._running, None))
        runner, granted = self.queue.pop()
        self._running, self._latest = runner, runner.tenant
        self._started = self._charged_until = self._now()
        runner.resume()
        if granted and not granted.cancelled():
            granted.set_result(None)
        if self.queue.waiting:
            self._timer = self._loop.call_later(self._rest_of_slice(runner), self._schedule)

    def _rest_of_slice(self, runner: Preemptible) -> float:
        """How much longer the running kernel may go on: until its tenant leads the next by half the credit.

        A tenant that comes back from idling has the whole credit, and so goes at once.
        """
        lead = self.queue.virtual_time(runner.tenant) - self.queue.virtual_time(self.queue.first())
        seconds = (self.queue.credit / 2 - lead) * runner.tenant.weight
        return max(seconds, _SHORTEST_SLICE_SECONDS) if seconds > 0 else 0

    def _rest_of_gap(self) -> float:
        """How much longer to wait for the latest tenant. When the wait ends, that tenant pays for it."""
        if not (tenant := self._latest):
            return 0
        queue, gaps = self.queue, self._gaps[tenant.rows.slot]
        gap = min(self._now() - gaps.began, _GAP_SECONDS)
        if (
            gap < _GAP_SECONDS
            and gaps.misses < _MOST_MISSES
            and queue.virtual_time(tenant) < queue.virtual_time(queue.first())
        ):
            self._idles = True
            return _GAP_SECONDS - gap
        if self._idles:
            self._idles = False
            queue.charge(tenant, max(gap - gaps.free_seconds, 0))
        return 0
