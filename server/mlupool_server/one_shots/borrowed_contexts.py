"""Pools of device contexts that one-shot calls borrow, one RPC at a time, so that an RPC costs no set-up."""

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
from mlupool_server.flow_control.pacing import Pacer
from mlupool_server.one_shots.messages import KEPT_PLAN_BYTES
from mlupool_server.tenancy.tenants import Tenant

_CONTEXTS = 16
_PLANS = 64
_IDLE_SECONDS = 30
_CALL, _PREPARE = 1, 2  # Tickets.
# A request's elements are no larger as bytes than as numbers. The factor leaves room for the rest of the batch.
_BATCH_BYTES = 2 * MAX_ONE_SHOT_BYTES


class _Borrowed:
    """A context on one device, with the plans that it has prepared there."""

    def __init__(self, device: Device, key: int, channel: Channel) -> None:
        self.channel = channel
        self.used_at = time.monotonic()
        self._device = device
        self._key = key
        self._prepared: dict[Plan, int] = {}
        self._free_ids = list(range(1, _PLANS + 1))
        self._is_large = False
        """Whether the latest plan is too large to stay prepared once another is needed."""

    async def run(
        self, plan: Plan, inputs: dict[str, bytes], flags: Mapping[str, Any], pacer: Pacer
    ) -> Result:
        """Empties `inputs` once they are sent, as they may be large and the kernel slow."""
        async with pacer:
            parts = [] if plan in self._prepared else [self._prepare(plan)]
            self.channel.send(*parts, *_call(self._prepared[plan], plan, inputs, flags))
            inputs.clear()
        results: dict[int, Result] = {}
        while _CALL not in results:
            encoded = await self.channel.receive()
            pacer.spend_copying(len(encoded))
            async with pacer:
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
        self._device.evict(self._key)


def _call(id: int, plan: Plan, inputs: Mapping[str, bytes], flags: Mapping[str, Any]) -> list[bytes]:
    """A batch with one `call` command, as parts to send. Building a protobuf message would copy the inputs twice."""
    call = [Call(id=id).SerializeToString()]
    for name in plan.operands:
        data = _nested(Operand.DATA_FIELD_NUMBER, [inputs[name]]) if name in inputs else []
        call += _nested(Call.OPERANDS_FIELD_NUMBER, data)
    command = [wire.command(ticket=_CALL, **flags), *_nested(Command.CALL_FIELD_NUMBER, call)]
    return _nested(AttachRequest.COMMANDS_FIELD_NUMBER, command)


@dataclass
class _ContextPool:
    """One tenant's contexts on one device. Tenants share none, as a context's new memory may hold its old data."""

    idle: list[_Borrowed] = field(default_factory=list)
    lent: set[_Borrowed] = field(default_factory=set)
    room: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_CONTEXTS))


class BorrowedContexts:
    def __init__(self) -> None:
        self._pools: defaultdict[tuple[Tenant, Device], _ContextPool] = defaultdict(_ContextPool)

    async def run(
        self,
        tenant: Tenant,
        device: Device,
        plan: Plan,
        inputs: dict[str, bytes],
        flags: Mapping[str, Any],
    ) -> Result:
        """Runs a plan on a borrowed context. `flags` are fields of the Command. Raises the device's error."""
        pool = self._pools[tenant, device]
        async with pool.room:
            context = await _borrow(pool, tenant, device)
            pool.lent.add(context)
            try:
                result = await context.run(plan, inputs, flags, tenant.pacer)
            except EOFError:
                raise Unavailable(f"device {device.ordinal} was lost during the call") from None
            except BaseException:  # The caller has gone, and its kernel should not run on.
                context.close()
                raise
            finally:
                pool.lent.remove(context)
            pool.idle.append(context)
        if result.HasField("error"):
            error = Error.from_message(result.error)
            error.function = plan.call.c_name  # The reason already starts with the name.
            raise error
        return result

    def close_idle(self) -> None:
        stale = time.monotonic() - _IDLE_SECONDS
        for pool in self._pools.values():
            while pool.idle and pool.idle[0].used_at < stale:
                pool.idle.pop(0).close()

    def close_all(self, tenant: Tenant) -> None:
        for key in [key for key in self._pools if key[0] is tenant]:
            pool = self._pools.pop(key)
            for context in [*pool.idle, *pool.lent]:
                context.close()


async def _borrow(pool: _ContextPool, tenant: Tenant, device: Device) -> _Borrowed:
    while pool.idle:
        if not (context := pool.idle.pop()).channel.closed:
            return context
    return _Borrowed(device, *await device.connect(tenant.account, 0, _BATCH_BYTES))


def _nested(number: int, parts: list[bytes]) -> list[bytes]:
    """The parts of a field, given those of its value."""
    return [wire.opening(number, sum(map(len, parts))), *parts]
