"""Each tenant's stock of contexts for programs, so that an RPC costs no set-up.

An RPC that uses no stored tensor *borrows* a context, so that its kernel can be stopped if it is cancelled. Stored
tensors, and the programs of streams, are in the tenant's one *shared* context on the device.
"""

import asyncio
import time
from collections import defaultdict

from mlupool_devices.pool import Device
from mlupool_proto.types.errors import Unavailable
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES, MIB
from mlupool_server.programs.device_contexts import DeviceContext, Queue
from mlupool_server.programs.staging import Staging
from mlupool_server.tenancy.tenants import Tenant

_CONTEXTS = 16
_IDLE_SECONDS = 30
# The bytes of a staging buffer, and the launches that stay prepared. A buffer takes memory only where it is used.
_BORROWED = 2 * MAX_ONE_SHOT_BYTES + MIB, 64
_SHARED = 1024 * MIB, 1024


class Stock:
    """One tenant's contexts. Tenants share none, as a context's new memory may hold its old data."""

    def __init__(self, tenant: Tenant) -> None:
        self.all: set[DeviceContext] = set()
        self._tenant = tenant
        self._idle: defaultdict[Device, list[DeviceContext]] = defaultdict(list)
        self._room: defaultdict[Device, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_CONTEXTS))
        self._borrowed: set[DeviceContext] = set()
        self._shared: dict[Device, DeviceContext] = {}
        self._opening = asyncio.Lock()
        self._winding_down: set[asyncio.Task[None]] = set()

    async def borrow(self, device: Device) -> Queue:
        """Waits while the tenant has too many on the device. However its RPC ends, the caller must `give_back`."""
        idle, room = self._idle[device], self._room[device]
        await room.acquire()
        try:
            while idle and idle[-1].loss:
                idle.pop()
            context = idle.pop() if idle else await self._open(device, *_BORROWED)
        except BaseException:
            room.release()
            raise
        self._borrowed.add(context)
        return await context.take_queue()

    async def shared(self, device: Device) -> DeviceContext:
        if not (context := self._shared.get(device)) or context.loss:
            async with self._opening:
                if not (context := self._shared.get(device)) or context.loss:
                    context = self._shared[device] = await self._open(device, *_SHARED)
        return context

    def give_back(self, queue: Queue, *, is_abandoned: bool) -> None:
        """If its user `is_abandoned`, a kernel or a copy may still be running. What has not begun is dropped."""
        context = queue.context
        if not is_abandoned:
            context.give_back(queue)
        else:
            context.abandoned += 1
            if context.is_unwanted:
                context.close()
            queue.cancel()
            self._winding_down.add(task := asyncio.create_task(self._wind_down(queue)))
            task.add_done_callback(self._winding_down.discard)
        if context in self._borrowed:
            self._borrowed.remove(context)
            self._room[context.device].release()
            if not context.loss:
                self._idle[context.device].append(context)
        if context.loss:
            self.all.discard(context)
        elif context.staging.warm_bytes and (
            context.staging.is_stale
            or sum(one.staging.warm_bytes for one in self.all) > self._tenant.limits.queued_work
        ):
            context.staging.release()

    def close_idle(self) -> None:
        """Closes the contexts that are long idle or run only abandoned work, and releases the others' stale pages."""
        stale = time.monotonic() - _IDLE_SECONDS
        for context in list(self.all):
            if context.loss or (context.is_unwanted and (context.abandoned or context.used_at < stale)):
                context.close()
                self.all.remove(context)
            elif context.staging.is_stale:
                context.staging.release()
        for idle in self._idle.values():
            idle[:] = [context for context in idle if not context.loss]
        self._shared = {device: context for device, context in self._shared.items() if not context.loss}

    def close_all(self) -> None:
        while self.all:
            self.all.pop().close()

    async def _open(self, device: Device, staging_bytes: int, plans: int) -> DeviceContext:
        tenant = self._tenant
        key, channel, mapping = await device.connect_for_one_shots(tenant.account, staging_bytes)
        context = DeviceContext(device, key, channel, Staging(mapping, tenant.pacer), plans)
        if tenant.removed:
            context.close()
            raise Unavailable(f"tenant {tenant.name} was removed")
        self.all.add(context)
        return context

    async def _wind_down(self, queue: Queue) -> None:
        """Frees a queue once neither the device nor the tenant's thread can be using its staging ranges."""
        await queue.answered()
        if queue.ranges:
            await self._tenant.pacer.off_loop(int)
        queue.context.abandoned -= 1
        queue.context.give_back(queue)
