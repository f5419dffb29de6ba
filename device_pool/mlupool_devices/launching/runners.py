"""A device's runners: one for each tenant that has launched lately.

So a tenant that crashes, abandons or loads a kernel, or fills its runner's memory, does that to itself alone.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from mlupool_devices.compiling import kernel_cache
from mlupool_devices.ipc.polling import LoopPoller
from mlupool_devices.kernels.binding import FloatStatus
from mlupool_devices.launching import runner_process, stopwatch
from mlupool_devices.launching.fork_server import ForkServer
from mlupool_devices.launching.runner import Runner
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.memory.arena import Arena
from mlupool_devices.memory.temporaries import Need
from mlupool_devices.settings import Settings
from mlupool_devices.sharing.kernel_turns import KernelTurns
from mlupool_devices.sharing.slices import Slices
from mlupool_devices.sharing.tenants import TenantUsage
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.declare import Operator
from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.pool_pb2 import Result

# After a whole tick without a kernel, a runner gives back its heap. After many ticks it counts as idle.
_TICK_SECONDS = 0.5
_TICKS_TO_IDLE = 20
# An idle runner takes about 20 MiB, and spares its tenant a tenth of a second of loading kernels.
MOST_IDLE_RUNNERS = 8


@dataclass(eq=False)
class _TenantRunner:
    """What the device keeps for a tenant from one runner to the next."""

    tenant: TenantUsage
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Puts the tenant's kernels in order of arrival."""
    runner: Runner | None = None
    forking: asyncio.Task[Runner] | None = None
    reaper: asyncio.Task[None] | None = None
    idle_ticks: int = 0


class Runners:
    """Forks a runner for each tenant as it is needed, and runs kernels there within the limits on time and memory."""

    def __init__(self, settings: Settings, arena: Arena, slices: Slices) -> None:
        self._time_limit = settings.time_limit
        self._host = arena.host
        self._slices = slices
        self._fork_server = ForkServer(settings, arena)
        self._poller = LoopPoller()
        self._turns = KernelTurns(slices.clock)
        self._slots: dict[TenantUsage, _TenantRunner] = {}

    async def run(
        self,
        usage: ContextUsage,
        signature: Signature,
        offsets: Sequence[int],
        status: FloatStatus | None,
        blocks: bool,
    ) -> int | None:
        """Runs a kernel in its turn. However this ends, the kernel has stopped touching memory."""
        if (slot := self._slots.get(usage.tenant)) is None:
            slot = self._slots[usage.tenant] = _TenantRunner(usage.tenant)
        slot.reaper = slot.reaper or asyncio.create_task(self._reap(slot))
        slot.idle_ticks = 0
        try:
            async with slot.lock:
                watches = status is not None and not status.is_set
                result = await self._run_with_enough_memory(slot, usage, signature, offsets, watches, blocks)
        finally:
            slot.idle_ticks = 0
        if result is None:
            return None
        if status and result.not_finite:
            status.is_set = True
        return result.counts[0] if result.counts else None

    def settle(self) -> None:
        """Charges the running kernel's time so far."""
        for slot in self._slots.values():
            if slot.runner:
                slot.runner.settle()

    def stop(self) -> None:
        self._fork_server.stop()
        for slot in self._slots.values():
            if slot.runner:
                slot.runner.stop()

    async def _run_with_enough_memory(
        self,
        slot: _TenantRunner,
        usage: ContextUsage,
        signature: Signature,
        offsets: Sequence[int],
        watches: bool,
        blocks: bool,
    ) -> Result | None:
        """A kernel that runs out of temporaries is tried again with more, if it safely can be."""
        too_few = 0
        while True:
            if slot.forking or not ((runner := slot.runner) and runner.can_load(signature.modules)):
                slot.forking = slot.forking or asyncio.create_task(self._fork(slot, signature.modules))
                runner = await asyncio.shield(slot.forking)
            temporaries = runner.temporaries
            if signature.outgrown or not temporaries.claim(signature.temporaries):
                repeatable = is_repeatable(signature.call, offsets)
                await temporaries.wait_to_reserve(
                    Need(signature.temporaries, repeatable, 2 * signature.outgrown)
                )
            try:
                try:
                    await self._turns.acquire(runner)
                    if not runner.loaded.issuperset(signature.modules):
                        await runner.load(signature.modules)
                    if runner.channel.closed:  # It died while it waited.
                        continue
                    if not too_few:
                        stopwatch.restart()
                        usage.launches += 1
                    job = runner_process.run_job(signature.encoded, offsets, temporaries.size, watches)
                    result = await runner.ask(job, self._time_limit, usage, blocks)
                finally:
                    self._turns.release(runner)
            except OutOfMemory:
                too_few = signature.outgrown = max(temporaries.size, too_few + MIB)
                await runner.trim()
                if not (is_repeatable(signature.call, offsets) and await temporaries.could_exceed(too_few)):
                    raise temporaries.refusal(too_few) from None
            else:
                if temporaries.is_scarce:
                    await runner.trim()
                return result

    async def _fork(self, slot: _TenantRunner, modules: Sequence[str]) -> Runner:
        try:
            if slot.runner:
                await slot.runner.end()
            has_numba = await self._fork_server.start(with_numba=any(map(kernel_cache.needs_numba, modules)))
            start = self._slices.clock.seconds()
            pid, channel = await self._fork_server.fork()
            self._turns.queue.debit(slot.tenant, self._slices.clock.seconds() - start)
            slot.runner = Runner(pid, channel, slot.tenant, self._host, self._poller, self._slices, has_numba)
            return slot.runner
        finally:
            slot.forking = None

    async def _reap(self, slot: _TenantRunner) -> None:
        """Trims a tenant's runner when it falls idle, and ends the oldest runners when too many are."""
        while slot.idle_ticks < _TICKS_TO_IDLE:
            await asyncio.sleep(_TICK_SECONDS)
            slot.idle_ticks = 0 if slot.lock.locked() or slot.forking else slot.idle_ticks + 1
            if runner := slot.runner:
                runner.temporaries.expire()
                if slot.idle_ticks == 2 and not runner.channel.closed:
                    async with slot.lock:
                        await runner.trim()
                elif slot.idle_ticks and runner.channel.closed:
                    runner.stop()
        slot.reaper = None
        self._slots[slot.tenant] = self._slots.pop(slot.tenant)  # So the idle ones are in order of age.
        for oldest in [one for one in self._slots.values() if not one.reaper][:-MOST_IDLE_RUNNERS]:
            await self._drop(oldest)

    async def _drop(self, slot: _TenantRunner) -> None:
        if not slot.reaper and self._slots.get(slot.tenant) is slot:
            async with slot.lock:
                if slot.runner:
                    await slot.runner.end()
            if not slot.reaper:
                self._slots.pop(slot.tenant, None)


def is_repeatable(call: Operator, offsets: Sequence[int]) -> bool:
    """Whether a launch that stopped halfway can start again: it does if it has changed nothing that it reads."""
    if any(output.partial for output in call.outputs.values()):
        return False
    spans = [
        (offset + spec.reach[0], offset + spec.reach[1], name in call.outputs)
        for (name, spec), offset in zip(call.specs.items(), offsets, strict=True)
        if spec.count
    ]
    read_until = written_until = 0
    for start, stop, is_written in sorted(spans):
        if start < (read_until if is_written else written_until):
            return False
        if is_written:
            written_until = max(written_until, stop)
        else:
            read_until = max(read_until, stop)
    return True
