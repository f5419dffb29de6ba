"""Pools of device contexts that one-shot calls borrow, one RPC at a time, so that an RPC costs no set-up."""

import asyncio
import time
from collections import defaultdict
from functools import lru_cache

from mlupool_devices.ipc.channel import Channel
from mlupool_devices.pool import Device
from mlupool_proto.encoding import wire
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types.errors import Error, Unavailable
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Call, Result
from mlupool_server.one_shots.requests import KEPT_PLAN_BYTES
from mlupool_server.one_shots.staging import Staging
from mlupool_server.tenancy.tenants import Tenant

_CONTEXTS = 16
_PLANS = 64
_IDLE_SECONDS = 30
_CALL, _PREPARE = 1, 2  # Tickets.


class Borrowed:
    """A context on one device, with the plans that it has prepared there."""

    def __init__(self, device: Device, key: int, channel: Channel, staging: Staging) -> None:
        self.channel = channel
        self.staging = staging
        self.used_at = time.monotonic()
        self.device = device
        self._key = key
        self._prepared: dict[Plan, int] = {}
        self._free_ids = list(range(1, _PLANS + 1))
        self._is_large = False
        """Whether the latest plan is too large to stay prepared once another is needed."""

    async def run(self, plan: Plan, timed: bool, shapes_only: bool) -> Result:
        """Runs a plan on the inputs in the staging buffer, and leaves its outputs there. Raises the device's error."""
        preparation = b"" if plan in self._prepared else self._prepare(plan)
        self.channel.send(preparation, _call(self._prepared[plan], len(plan.operands), timed, shapes_only))
        results: dict[int, Result] = {}
        while _CALL not in results:
            try:
                response = AttachResponse.FromString(await self.channel.receive())
            except EOFError:
                raise Unavailable(f"device {self.device.ordinal} was lost during the call") from None
            if response.HasField("lost"):
                self.close()
                raise Error.from_message(response.lost)
            for result in response.results[:]:
                results[result.ticket] = result
        result = results[_CALL]
        if _PREPARE in results and results[_PREPARE].HasField("error"):
            self._free_ids.append(self._prepared.pop(plan))
            result = results[_PREPARE]
        if result.HasField("error"):
            error = Error.from_message(result.error)
            error.function = plan.call.c_name  # The reason already starts with the name.
            raise error
        return result

    def _prepare(self, plan: Plan) -> bytes:
        """The encoded commands that prepare a plan, after forgetting old plans to make room.

        `prepare` has a ticket, or its failure would become the context's sticky fault and fail later borrowers.
        """
        batch = AttachRequest()
        while self._prepared and (not self._free_ids or self._is_large):
            self._free_ids.append(id := self._prepared.pop(next(iter(self._prepared))))
            batch.commands.add(forget=id)
        self._prepared[plan] = id = self._free_ids.pop()
        launch = plan.call.to_launch()
        batch.commands.add(ticket=_PREPARE, prepare={"id": id, "launch": launch, "isolated": True})
        self._is_large = launch.ByteSize() > KEPT_PLAN_BYTES
        return batch.SerializeToString()

    def close(self) -> None:
        self.channel.close()
        self.device.evict(self._key)
        self.staging.release()


@lru_cache(maxsize=1024)
def _call(id: int, operands: int, timed: bool, shapes_only: bool) -> bytes:
    """A batch with one `call` command. Its ticket comes first, so that the device need not parse a repeat."""
    call = Call(id=id, operands=[{}] * operands, staged_at=0)
    return wire.entry(wire.command(ticket=_CALL, call=call, timed=timed, shapes_only=shapes_only))


class _Stock:
    """One tenant's contexts. Tenants share none, as a context's new memory may hold its old data."""

    def __init__(self) -> None:
        self.all: set[Borrowed] = set()
        self.idle: defaultdict[Device, list[Borrowed]] = defaultdict(list)
        self.room: defaultdict[Device, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_CONTEXTS))

    def close(self, context: Borrowed) -> None:
        self.all.discard(context)
        context.close()


class BorrowedContexts:
    def __init__(self) -> None:
        self._stocks: defaultdict[Tenant, _Stock] = defaultdict(_Stock)

    @property
    def has_large_calls(self) -> bool:
        """Whether any tenant has made one lately, so that the next is likely to need the same memory."""
        return any(one.staging.warm_bytes for stock in self._stocks.values() for one in stock.all)

    async def borrow(self, tenant: Tenant, device: Device) -> Borrowed:
        """Waits while the tenant has too many on the device. However its call ends, the caller must `give_back`."""
        stock = self._stocks[tenant]
        idle, room = stock.idle[device], stock.room[device]
        await room.acquire()
        try:
            while idle:
                if not (context := idle.pop()).channel.closed:
                    return context
                stock.close(context)
            key, channel, mapping = await device.connect_for_one_shots(tenant.account, MAX_ONE_SHOT_BYTES)
        except BaseException:
            room.release()
            raise
        stock.all.add(context := Borrowed(device, key, channel, Staging(mapping, tenant.pacer)))
        return context

    def give_back(self, tenant: Tenant, context: Borrowed, *, is_abandoned: bool) -> None:
        """If the call `is_abandoned`, its kernel or a copy may still be running, so the context is closed."""
        if not (stock := self._stocks.get(tenant)):  # The tenant was removed.
            return context.close()
        stock.room[context.device].release()
        if is_abandoned:
            return stock.close(context)
        context.used_at = time.monotonic()
        stock.idle[context.device].append(context)
        if context.staging.warm_bytes and (
            context.staging.is_stale
            or sum(one.staging.warm_bytes for one in stock.all) > tenant.limits.queued_work
        ):
            context.staging.release()
        return None

    def close_idle(self) -> None:
        """Closes the contexts that have long been idle, and releases the others' stale pages."""
        stale = time.monotonic() - _IDLE_SECONDS
        for stock in self._stocks.values():
            for idle in stock.idle.values():
                while idle and idle[0].used_at < stale:
                    stock.close(idle.pop(0))
                for context in idle:
                    if context.staging.is_stale:
                        context.staging.release()

    def close_all(self, tenant: Tenant) -> None:
        for context in self._stocks.pop(tenant, _Stock()).all:
            context.close()
