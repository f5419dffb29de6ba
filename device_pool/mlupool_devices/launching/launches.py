"""One context's launches: where each runs, and the cache that makes a repeat cheap."""

import math
import mmap
import struct
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from mlupool_devices.contexts import stopwatch
from mlupool_devices.contexts.queues import Outlet
from mlupool_devices.hardware import Hardware
from mlupool_devices.kernels import binding
from mlupool_devices.launching import float_status
from mlupool_devices.launching.caches import Cache, held_bytes
from mlupool_devices.launching.float_status import FloatStatus
from mlupool_devices.launching.prepared import PreparedLaunches
from mlupool_devices.launching.priority_lock import PriorityLock
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.memory import steps
from mlupool_devices.memory.allocations import Memory
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.types.errors import Error, Malformed
from mlupool_proto.v1.pool_pb2 import Result


class Relaunch(NamedTuple):
    signature: Signature
    queue: int
    pointers: Sequence[int]


class Launches:
    def __init__(self, hardware: Hardware, usage: ContextUsage, memory: Memory, outlet: Outlet) -> None:
        self.bound: Cache[bytes, binding.Bound] = Cache(usage.tenant)
        """Tiny kernels that have run, on their arrays, by the encoded command that named them.

        Emptied whenever one might be stale: when an allocation, a queue or a prepared launch ends.
        """
        self.on_rebind: list[Callable[[], None]] = [self.bound.clear]
        """Each drops kernels that were bound before the context had a float status."""
        self._status: FloatStatus | None = None
        """Begins with the first launch that uses it. Until then nothing is watched."""
        self.usage = usage
        self._hardware = hardware
        self._memory = memory
        self._outlet = outlet
        self.prepared = PreparedLaunches(usage.tenant, hardware.model)
        self.by_id = self.prepared.cache.entries
        """The prepared launches whose signatures are at hand."""
        self._turns = PriorityLock()

    def forget(self, id: int) -> None:
        self.prepared.forget(id)
        self.bound.clear()

    def close(self) -> Iterator[None]:
        """Yields after each thing that it drops."""
        self.bound.clear()
        yield from self.prepared.close()
        self.on_rebind.clear()

    def unpack(self, relaunch: bytes) -> Relaunch:
        signature = self.prepared.get(int.from_bytes(relaunch[:8], "little"))
        words = 2 + len(signature.call.pointers)
        if len(relaunch) != 8 * words:
            raise Malformed(
                f"a relaunch of {signature.call.c_name} has {len(relaunch)} bytes, not {8 * words}"
            )
        _, queue, *pointers = struct.unpack(f"<{words}Q", relaunch)
        return Relaunch(signature, queue, pointers)

    def launch(
        self, signature: Signature, pointers: Sequence[int], priority: int, key: bytes | None = None
    ) -> Awaitable[Result | None] | Result | None:
        """Runs a launch on the client's pointers, and keeps it under `key` if a repeat can run the same way."""
        if signature.call.idle:
            return None
        place = partial(signature.place, self._memory, pointers)
        if not self.runs_inline(signature):
            return self._launch_later(signature, place, priority)
        try:
            kernel = self.bind(signature, place())
            count = kernel()
        except Error as error:
            raise error.within(signature.call.c_name) from None
        if key and count is None:
            signature.bound_weight = signature.bound_weight or signature.weight + held_bytes(kernel)
            self.bound.put(key, kernel, signature.bound_weight)
        return _result(count)

    def blame(self, relaunch: bytes, error: Exception) -> Error:
        """Names the operator in an error that one of `bound` raised."""
        return Error.from_exception(error).within(self.unpack(relaunch).signature.call.c_name)

    def runs_inline(self, signature: Signature) -> bool:
        return signature.tiny and self._hardware.compiler.loaded.issuperset(signature.modules)

    def bind(self, signature: Signature, offsets: Sequence[int]) -> binding.Bound:
        """Counts as one launch."""
        self.usage.count_launches()
        return self.bind_in(self._memory.arena.mapping, signature, offsets)

    def bind_in(self, mapping: mmap.mmap, signature: Signature, offsets: Sequence[int]) -> binding.Bound:
        call = signature.call
        if self._status is None and not call.uses_float_status:
            return binding.bind(call, mapping, offsets)
        return float_status.bind(call, mapping, offsets, self._status_for(signature))

    async def run(
        self,
        signature: Signature,
        place: Callable[[], Sequence[int]],
        priority: int,
        before: Iterable[None] = (),
        after: Callable[[int | None], Iterable[None]] = lambda _: (),
    ) -> int | None:
        """Runs a kernel that has to wait: to be compiled or loaded, or for the runner.

        `place` is called when the context's turn has come, and its memory cannot be freed until the end.
        The steps `before` and `after` the kernel are taken within that time. A tiny kernel's must not yield.
        """
        compiler = self._hardware.compiler
        if not compiler.compiled.issuperset(signature.modules):
            notice = compiler.notice(signature.call.c_name)
            await compiler.compile(signature.modules, partial(self._outlet.notify, notice))
        if signature.tiny:
            await compiler.load(signature.modules)
            stopwatch.restart()
            offsets = place()
            await steps.take(before)
            await steps.take(after(count := self.bind(signature, offsets)()))
            return count
        await self._turns.acquire(priority)
        try:
            if self._memory.is_partly_backed:
                reach = sum(spec.reach[1] - spec.reach[0] for spec in signature.specs.values())
                await steps.take(self._memory.arena.make_room(reach))
            offsets = place()
            await steps.take(before)
            status = None if signature.isolated else self._status
            count = await self._hardware.runner.run(self.usage, signature, offsets, status)
            await steps.take(after(count))
            return count
        finally:
            self._turns.release()

    def free(self, address: int) -> Awaitable[None] | None:
        """Frees an allocation, once the runner holds none of this context's memory."""
        if self._turns.taken:
            return self._free_later(address)
        self.bound.clear()
        self._memory.free(address)
        return None

    def _status_for(self, signature: Signature) -> FloatStatus:
        if signature.isolated:
            return FloatStatus()
        if self._status is None:
            self._status = FloatStatus()
            for drop in self.on_rebind:
                drop()
        return self._status

    async def _free_later(self, address: int) -> None:
        await self._turns.acquire(-math.inf)
        try:
            self.bound.clear()
            self._memory.free(address)
        finally:
            self._turns.release()

    async def _launch_later(
        self, signature: Signature, place: Callable[[], list[int]], priority: int
    ) -> Result | None:
        try:
            return _result(await self.run(signature, place, priority))
        except Error as error:
            raise error.within(signature.call.c_name) from None


def _result(count: int | None) -> Result | None:
    return None if count is None else Result(counts=[count])
