"""Keeps one tenant from monopolizing the front's event loop.

An RPC needs about a dozen iterations of the loop. If each also ran another tenant's long step, it would wait for all.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar, TypeVar

from mlupool_proto.types.limits import KIB, MIB

R = TypeVar("R")

# A tenant is paused after this much work in a row.
_BURST_SECONDS = 0.005
# Long enough for the loop to notice another tenant's RPC.
_SHORT_PAUSE_SECONDS = 0.001
_LONGEST_PAUSE_SECONDS = 0.05
_CONTENDED_SECONDS = 5
_COPY_SECONDS_PER_BYTE = 0.5e-9
# Handing work to a thread and back costs about as much as copying this.
_ON_LOOP_BYTES = 512 * KIB
# Timing a step costs more than copying this.
_UNPACED_BYTES = 16 * KIB


class Pacer:
    """Pauses a tenant after a burst of work. Wrap each CPU-bound step in `async with`; the step must not await."""

    _latest: "ClassVar[Pacer | None]" = None
    _contended_until: ClassVar[float] = 0.0

    def __init__(self) -> None:
        self._started = self._ended = self._resumes = self._spent = 0.0
        self._thread = ThreadPoolExecutor(1, "copier")

    async def wait(self) -> None:
        while (now := time.monotonic()) < self._resumes:
            await asyncio.sleep(max(self._resumes - now, _SHORT_PAUSE_SECONDS))

    async def __aenter__(self) -> None:
        if time.monotonic() < self._resumes:
            await self.wait()
        self._started = time.thread_time()

    async def __aexit__(self, *_: object) -> None:
        now = time.monotonic()
        self._spend(now - (time.thread_time() - self._started), now)

    async def move(self, size: int, work: Callable[..., R], *arguments: object) -> R:
        """Runs work that copies or converts `size` bytes: as a step if they are few, and else off the loop."""
        if size <= _UNPACED_BYTES:
            return work(*arguments)
        if size > _ON_LOOP_BYTES:
            return await self.off_loop(work, *arguments)
        async with self:
            return work(*arguments)

    def off_loop(self, work: Callable[..., R], *arguments: object) -> asyncio.Future[R]:
        """Runs work on the tenant's own thread, after its earlier work there. The work must release the GIL."""
        return asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    def spend_copying(self, size: int) -> None:
        """Charges for gRPC's copy of a message in or out, which runs on the loop but outside any step."""
        if size > MIB:
            now = time.monotonic()
            self._spend(now, now + size * _COPY_SECONDS_PER_BYTE)

    def _spend(self, start: float, end: float) -> None:
        """Charges for a step, less the idle time since the previous one, and starts a pause if the total is a burst."""
        self._spent = max(0.0, self._spent - max(0.0, start - self._ended)) + end - start
        self._ended = end
        is_contended = self.is_contended()
        if self._spent > _BURST_SECONDS:
            pause = min(self._spent, _LONGEST_PAUSE_SECONDS) if is_contended else _SHORT_PAUSE_SECONDS
            self._resumes, self._spent = (end if is_contended else time.monotonic()) + pause, 0.0

    def is_contended(self) -> bool:
        """Notes that this tenant is using the front, and tells whether another has lately."""
        if Pacer._latest not in (None, self):
            Pacer._contended_until = time.monotonic() + _CONTENDED_SECONDS
        Pacer._latest = self
        return time.monotonic() < Pacer._contended_until
