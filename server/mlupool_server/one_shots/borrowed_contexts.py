"""Contexts that one-shot calls borrow, one call at a time, so that a call costs no set-up."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mlupool_devices.ipc.channel import Channel
from mlupool_devices.pool import Device
from mlupool_proto.encoding import wire
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types.errors import Error, Unavailable
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Call, Command, Operand, Result
from mlupool_server.one_shots.messages import KEPT_PLAN_BYTES
from mlupool_server.receiving.pace import Pace
from mlupool_server.tenancy.tenants import Tenant

_CONTEXTS = 16
_PLANS = 64
_IDLE_SECONDS = 30
_CALL, _PREPARE = 1, 2  # Tickets.
# The elements of a request can be no larger as bytes than as numbers, but the rest needs room too.
_BATCH_BYTES = 2 * MAX_ONE_SHOT_BYTES


class _Borrowed:
    def __init__(self, device: Device, key: int, channel: Channel) -> None:
        self.channel = channel
        self.used_at = time.monotonic()
        self._device = device
        self._key = key
        self._prepared: dict[Plan, int] = {}
        self._free_ids = list(range(1, _PLANS + 1))
        self._is_heavy = False
        """Whether the latest plan is too large to keep when another comes."""

    async def call(
        self, plan: Plan, inputs: dict[str, bytes], flags: Mapping[str, Any], pace: Pace
    ) -> Result:
        """Takes the inputs out of their dictionary, as they may be large and the kernel long."""
        async with pace:
            parts = [] if plan in self._prepared else [self._prepare(plan)]
            self.channel.send(*parts, *_call(self._prepared[plan], plan, inputs, flags))
            inputs.clear()
        results: dict[int, Result] = {}
        while _CALL not in results:
            encoded = await self.channel.receive()
            pace.spend_copying(len(encoded))
            async with pace:
                response = AttachResponse.FromString(encoded)
                del encoded
            if response.HasField("lost"):
                raise Error.from_message(response.lost)
            results.update((result.ticket, result) for result in response.results)
        self.used_at = time.monotonic()
        if _PREPARE in results and results[_PREPARE].HasField("error"):
            self._free_ids.append(self._prepared.pop(plan))
            return results[_PREPARE]
        return results[_CALL]

    def _prepare(self, plan: Plan) -> bytes:
        """It has a ticket, or its failure would stick to the context, and fail the calls that borrow it later."""
        batch = AttachRequest()
        while self._prepared and (not self._free_ids or self._is_heavy):
            self._free_ids.append(id := self._prepared.pop(next(iter(self._prepared))))
            batch.commands.add(forget=id)
        self._prepared[plan] = id = self._free_ids.pop()
        launch = plan.call.to_launch()
        batch.commands.add(ticket=_PREPARE, prepare={"id": id, "launch": launch, "isolated": True})
        self._is_heavy = launch.ByteSize() > KEPT_PLAN_BYTES
        return batch.SerializeToString()

    def close(self) -> None:
        self.channel.close()
        self._device.evict(self._key)


def _call(id: int, plan: Plan, inputs: Mapping[str, bytes], flags: Mapping[str, Any]) -> list[bytes]:
    """The parts of a `call` command's entry in a batch. As a message, it would copy the inputs twice."""
    call = [Call(id=id).SerializeToString()]
    for name in plan.operands:
        data = _nested(Operand.DATA_FIELD_NUMBER, [inputs[name]]) if name in inputs else []
        call += _nested(Call.OPERANDS_FIELD_NUMBER, data)
    command = [wire.command(ticket=_CALL, **flags), *_nested(Command.CALL_FIELD_NUMBER, call)]
    return _nested(AttachRequest.COMMANDS_FIELD_NUMBER, command)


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
        inputs: dict[str, bytes],
        flags: Mapping[str, Any],
    ) -> Result:
        """`flags` are fields of the Command."""
        shelf = self._shelves[tenant, device]
        async with shelf.room:
            context = await _borrow(shelf, tenant, device)
            shelf.lent.add(context)
            try:
                result = await context.call(plan, inputs, flags, tenant.pace)
            except EOFError:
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
    return _Borrowed(device, *await device.connect(tenant.account, 0, _BATCH_BYTES))


def _nested(number: int, parts: list[bytes]) -> list[bytes]:
    """The parts of a field, given those of its value."""
    return [wire.opening(number, sum(map(len, parts))), *parts]
