"""The device's hold on its runner: the disposable process in which every kernel but a tiny one runs."""

import asyncio
import logging
import socket
import subprocess
from collections.abc import Sequence
from time import perf_counter

from mlupool_devices.contexts import stopwatch
from mlupool_devices.ipc import processes
from mlupool_devices.ipc.channel import Channel
from mlupool_devices.ipc.polling import LoopPoller
from mlupool_devices.launching import runner_process
from mlupool_devices.launching.float_status import FloatStatus
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.logs import event
from mlupool_devices.memory.arena import Arena
from mlupool_devices.settings import Settings
from mlupool_devices.sharing.kernel_turns import KernelTurns
from mlupool_devices.sharing.slices import Slices
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.errors import Error, Fault
from mlupool_proto.v1.pool_pb2 import Result

log = logging.getLogger(__name__)

_LOAD_SECONDS = 120
_GRACE_SECONDS = 0.2


class Runner:
    def __init__(self, settings: Settings, arena: Arena, slices: Slices) -> None:
        self._settings = settings
        self._arena = arena
        self._slices = slices
        self._loop = asyncio.get_running_loop()
        self._poller = LoopPoller()
        self._turns = KernelTurns()
        self._process: subprocess.Popen[bytes] | None = None
        self._channel = Channel()
        self._loaded: set[str] = set()
        self._running: tuple[ContextUsage, float] | None = None
        """Whose kernel it is, and up to when it has been charged."""

    async def run(
        self, usage: ContextUsage, signature: Signature, offsets: Sequence[int], status: FloatStatus | None
    ) -> int | None:
        """Runs a kernel in its turn. However this ends, the kernel has stopped touching memory."""
        self.settle()
        await self._turns.acquire(usage.tenant)
        try:
            if self._process is None or self._process.poll() is not None:
                await self._start()
            if not self._loaded.issuperset(signature.modules):
                await self._ask(runner_process.load_job(signature.modules), _LOAD_SECONDS)
                self._loaded.update(signature.modules)
            stopwatch.restart()
            watches = status is not None and not status.is_set
            job = runner_process.run_job(
                signature.encoded, offsets, self._arena.host.for_temporaries(), watches
            )
            usage.count_launches()
            self._running = usage, perf_counter()
            result = await self._ask(job, self._settings.time_limit)
        finally:
            self.settle()
            self._running = None
            self._slices.follow_kernel()
            self._turns.release(usage.tenant)
        if result is None:
            return None
        if status and result.not_finite:
            status.is_set = True
        return result.counts[0] if result.counts else None

    def settle(self) -> None:
        """Charges the running kernel's time so far."""
        if self._running:
            usage, since = self._running
            seconds = usage.charge(since)
            self._turns.queue.charge(usage.tenant, seconds)
            self._running = usage, since + seconds

    def stop(self) -> int:
        """Ends the process, and returns its exit status."""
        process, self._process = self._process, None
        self._channel.close()
        self._loaded.clear()
        if process is None:
            return 0
        process.kill()
        return process.wait()

    async def _start(self) -> None:
        self.stop()
        ours, theirs = socket.socketpair()
        with theirs:
            self._channel = await Channel.on(ours)
            fds = [theirs.fileno(), self._arena.fd]
            self._process = processes.spawn(runner_process.__name__, self._settings.to_json(), fds=fds)

    async def _ask(self, job: bytes, seconds: float) -> Result | None:
        """None stands for an empty result."""
        self._channel.send(job)
        self._poller.begin()
        alarm = self._loop.call_later(seconds, self.stop)
        try:
            answer = await self._channel.receive()
        except EOFError:
            if self._process is None:
                raise _lost(f"the kernel passed its time limit of {seconds:g} s") from None
            raise _lost(f"the kernel's process {processes.describe_exit(self.stop())}") from None
        except asyncio.CancelledError:
            try:
                await asyncio.wait_for(self._channel.receive(), _GRACE_SECONDS)
            except BaseException:
                self.stop()
            raise
        finally:
            alarm.cancel()
        self._poller.end()
        if not answer:
            return None
        if (result := Result.FromString(answer)).HasField("error"):
            raise Error.from_message(result.error)
        return result


def _lost(reason: str) -> Fault:
    log.warning("a runner was lost: %s", reason, extra=event("runner_lost"))
    return Fault(reason)
