"""Contexts that one-shot calls borrow, one call at a time, so that a call costs no set-up."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mlupool_devices.ipc.channel import Channel
from mlupool_devices.pool import Device
from mlupool_proto.errors import Error, Unavailable
from mlupool_proto.limits import MAX_ONE_SHOT_BYTES
from mlupool_proto.plans import Plan
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Result
from mlupool_server.tenancy.tenants import Tenant

_CONTEXTS = 16
_PLANS = 64
_IDLE_SECONDS = 30
# The elements of a request can be no larger as bytes than as numbers, but the rest needs room too.
_BATCH_BYTES = 2 * MAX_ONE_SHOT_BYTES


class _Borrowed:
    def __init__(self, device: Device, key: int, channel: Channel) -> None:
        self.channel = channel
        self.used_at = time.monotonic()
        self._device = device
        self._key = key
        self._prepared: dict[Plan, int] = {}

    async def call(self, plan: Plan, inputs: Mapping[str, bytes], flags: Mapping[str, Any]) -> Result:
        batch = AttachRequest()
        if plan not in self._prepared:
            id = len(self._prepared) + 1
            if id > _PLANS:
                id = self._prepared.pop(next(iter(self._prepared)))
                batch.commands.add(forget=id)
            self._prepared[plan] = id
            batch.commands.add(prepare={"id": id, "launch": plan.call.to_launch(), "isolated": True})
        call = batch.commands.add(ticket=1, **flags).call
        call.id = self._prepared[plan]
        for name in plan.operands:
            call.operands.add(data=inputs.get(name))
        self.channel.send(batch.SerializeToString())
        while not (response := AttachResponse.FromString(await self.channel.receive())).results:
            if response.HasField("lost"):
                raise Error.from_message(response.lost)
        self.used_at = time.monotonic()
        return response.results[0]

    def close(self) -> None:
        self.channel.close()
        self._device.evict(self._key)


@dataclass
class _Shelf:
    """One tenant's on one device. Tenants share none, as a context's fresh memory may hold its own leftovers."""

    idle: list[_Borrowed] = field(default_factory=list)
    lent: set[_Borrowed] = field(default_factory=set)
    room: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_CONTEXTS))


class BorrowedContexts:
    def __init__(self) -> None:
        self._shelves: defaultdict[tuple[Tenant, Device], _Shelf] = defaultdict(_Shelf)

    async def call(
        self,
        tenant: Tenant,
        device: Device,
        plan: Plan,
        inputs: Mapping[str, bytes],
        flags: Mapping[str, Any],
    ) -> Result:
        """`flags` are fields of the Command."""
        tenant.check_known()
        shelf = self._shelves[tenant, device]
        async with shelf.room:
            context = await _borrow(shelf, tenant, device)
            shelf.lent.add(context)
            try:
                tenant.check_known()
                result = await context.call(plan, inputs, flags)
            except EOFError:
                tenant.check_known()
                raise Unavailable(f"device {device.ordinal} was lost during the call") from None
            except BaseException:  # The caller has gone, and its kernel should not run on.
                context.close()
                raise
            finally:
                shelf.lent.remove(context)
            shelf.idle.append(context)
        if result.HasField("error"):
            error = Error.from_message(result.error)
            error.function = plan.call.c_name  # The device has named it.
            raise error
        return result

    def close_idle(self) -> None:
        stale = time.monotonic() - _IDLE_SECONDS
        for shelf in self._shelves.values():
            while shelf.idle and shelf.idle[0].used_at < stale:
                shelf.idle.pop(0).close()

    def close_all(self, tenant: Tenant) -> None:
        for key in [key for key in self._shelves if key[0] is tenant]:
            shelf = self._shelves.pop(key)
            for context in [*shelf.idle, *shelf.lent]:
                context.close()


async def _borrow(shelf: _Shelf, tenant: Tenant, device: Device) -> _Borrowed:
    while shelf.idle:
        if not (context := shelf.idle.pop()).channel.closed:
            return context
    tenant.check_known()
    return _Borrowed(device, *await device.connect(tenant.account, 0, _BATCH_BYTES))
