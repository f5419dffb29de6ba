"""The device's side of one runner: a disposable process that runs all of a tenant's kernels but the tiny ones."""

import asyncio
import logging
import os
import signal
from collections.abc import Sequence
from contextlib import suppress

from mlupool_devices.compiling import kernel_cache
from mlupool_devices.ipc import processes
from mlupool_devices.ipc.channel import Channel
from mlupool_devices.ipc.polling import LoopPoller
from mlupool_devices.launching import runner_process
from mlupool_devices.logs import event
from mlupool_devices.memory.host_memory import HostMemory
from mlupool_devices.memory.temporaries import Temporaries
from mlupool_devices.sharing.slices import Slices
from mlupool_devices.sharing.tenants import TenantUsage
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.host.polling import Backoff
from mlupool_proto.types.errors import Error, Fault
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.pool_pb2 import Result

log = logging.getLogger(__name__)

_UPKEEP_SECONDS = 120  # The time limit for loading modules or trimming the heap.
# How long an abandoned job may go on, as it may well end sooner than a new runner could start.
_GRACE_SECONDS = 0.05
_MOST_CACHED_BYTES = 32 * MIB


class Runner:
    """A runner's process, which takes one job at a time. However a job ends, the process has stopped working on it."""

    def __init__(
        self,
        pid: int,
        channel: Channel,
        tenant: TenantUsage,
        host: HostMemory,
        poller: LoopPoller,
        slices: Slices,
        has_numba: bool,
    ) -> None:
        self.tenant = tenant
        self.channel = channel
        self.temporaries = Temporaries(host, tenant, pid)
        self.loaded: set[str] = set()
        self._pid = pid
        """0 once the process has been reaped."""
        self._poller = poller
        self._slices = slices
        self._backoff = Backoff()
        self._has_numba = has_numba
        self._loop = asyncio.get_running_loop()
        self._paused = self._is_killed = False
        self._payer: ContextUsage | None = None
        """The context that is charged for the job's time."""
        self._seconds_left = 0.0
        """What was left of the job's time limit at `_since`. Paused time counts neither here nor to the payer."""
        self._since = 0.0
        self._alarm: asyncio.Handle

    def can_load(self, modules: Sequence[str]) -> bool:
        """False if it has died, or lacks Numba and needs it. A new fork shares the fork server's copy of Numba."""
        return not self.channel.closed and (
            self._has_numba or not any(map(kernel_cache.needs_numba, modules))
        )

    async def load(self, modules: Sequence[str]) -> None:
        with self.temporaries.loading():
            await self.ask(runner_process.load_job(modules), _UPKEEP_SECONDS)
        self.loaded.update(modules)

    async def trim(self) -> None:
        """Has the process give back its heap, and ends it if kernels have cached or leaked much there."""
        with suppress(Error):
            await self.ask(runner_process.TRIM_JOB, _UPKEEP_SECONDS)
            self.temporaries.release()
            if self.temporaries.size > _MOST_CACHED_BYTES:
                await self.end()

    async def ask(
        self, job: bytes, seconds: float, payer: ContextUsage | None = None, blocks: bool = False
    ) -> Result | None:
        """Has the process do a job within a time limit. None stands for an empty result.

        If it `blocks`, a tenant that is alone holds the device for up to a millisecond. So a short kernel costs
        no pass of the event loop, and its time is charged with the slice.
        """
        self.channel.send(job)
        if blocks and not self._slices.shared and self._backoff.allows_polling():
            self._backoff.polled(self.channel.poll())
        else:
            self._poller.begin()
        answer = await (self.channel.receive() if self.channel.untaken else self._wait(seconds, payer))
        self._poller.end()
        if not answer:
            return None
        if (result := Result.FromString(answer)).HasField("error"):
            raise Error.from_message(result.error)
        return result

    async def _wait(self, seconds: float, payer: ContextUsage | None) -> bytes:
        self._payer, self._seconds_left, self._since = payer, seconds, self._slices.clock.seconds()
        self._alarm = self._loop.call_later(seconds, self._check_time)
        try:
            answer = await self.channel.receive()
            if self._is_killed:  # It answered at its time limit. Its death must not fail the next job.
                self.channel.close()
        except EOFError:
            fate = processes.describe_exit(self.stop())
            reason = (
                f"the kernel passed its time limit of {seconds:g} s"
                if self._is_killed
                else f"the kernel's process {fate}"
            )
            log.warning("a runner was lost: %s", reason, extra=event("runner_lost"))
            raise Fault(reason) from None
        except asyncio.CancelledError:
            await self._abandon()
            raise
        finally:
            self._alarm.cancel()
            self.settle()
            self._payer = None
            self._slices.follow_kernel()
        return answer

    def settle(self) -> None:
        """Charges the job's time so far to its payer and its time limit."""
        if not self._paused:
            seconds = (
                self._payer.charge(self._since) if self._payer else self._slices.clock.seconds() - self._since
            )
            self._seconds_left -= seconds
            self._since += seconds

    def pause(self) -> None:
        self.settle()
        self._paused = True
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        if self._paused:
            self._paused, self._since = False, self._slices.clock.seconds()
            self._signal(signal.SIGCONT)

    async def end(self) -> None:
        """As `stop`, but the device goes on working while the process's memory is torn down."""
        self._signal(signal.SIGKILL)
        try:
            with suppress(EOFError):
                while True:
                    await self.channel.receive()
        finally:
            self.stop()

    def stop(self) -> int:
        """Ends the process, and returns its exit status."""
        if not self._pid:
            return 0
        self._signal(signal.SIGKILL)
        self.channel.close()
        status, self._pid = os.waitpid(self._pid, 0)[1], 0
        self.temporaries.close()
        return os.waitstatus_to_exitcode(status)

    async def _abandon(self) -> None:
        try:
            await asyncio.wait_for(self.channel.receive(), _GRACE_SECONDS)
        except BaseException:
            await self.end()

    def _check_time(self) -> None:
        self.settle()
        if self._seconds_left > 0:
            self._alarm = self._loop.call_later(max(self._seconds_left, 0.001), self._check_time)
        else:
            self._is_killed = True
            self._signal(signal.SIGKILL)

    def _signal(self, number: signal.Signals) -> None:
        if self._pid:
            os.kill(self._pid, number)
