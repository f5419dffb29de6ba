"""A tenant's long steps on the front's event loop are followed by pauses, in which others' RPCs get through."""

import asyncio
import time
from contextlib import ExitStack

import numpy as np
import pytest

from mlupool_proto.encoding import wire
from mlupool_proto.protocol.one_shot_metadata import SHAPES_ONLY
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.mluop_service_pb2 import AbsResponse
from mlupool_proto.v1.tensor_pb2 import Tensor
from mlupool_server.flow_control import pacing
from mlupool_server.flow_control.pacing import OneShotGate, Pacer
from tests.support import raw
from tests.support.costs import cost_to
from tests.support.tenants import bearer


@pytest.fixture(autouse=True)
def _no_earlier_tenants(monkeypatch):
    monkeypatch.setattr(Pacer, "_latest", None)
    monkeypatch.setattr(Pacer, "_contended_until", 0.0)


def test_contention_takes_two_tenants():
    one, other = Pacer(), Pacer()
    assert [pacer.is_contended() for pacer in (one, one, other, other)] == [False, False, True, True]


def test_a_long_step_holds_back_its_own_tenants_next_and_no_other():
    order = []

    async def step(pacer, name, seconds):
        async with pacer:
            order.append(name)
            end = time.thread_time() + seconds
            while time.thread_time() < end:
                pass

    async def run():
        heavy, light = Pacer(), Pacer()
        light.is_contended()
        await asyncio.gather(step(heavy, "first", 0.05), step(heavy, "second", 0), step(light, "other", 0))

    asyncio.run(run())
    assert order == ["first", "other", "second"]


@pytest.mark.wall_clock
def test_values_that_are_slow_to_convert_hold_up_no_other_tenant(shared, channel):
    """Subnormal halves take NumPy twenty times as long as others. With `shapes_only`, the rest of the call is cheap."""
    values = wire.field(Tensor.VALUES_FIELD_NUMBER, np.full(7 * MIB, 1e-6).tobytes())
    request = wire.field(1, Tensor(dtype="MLUOP_DTYPE_HALF").SerializeToString() + values)
    with (
        raw.channel_to(shared, ("grpc.use_local_subchannel_pool", 1)) as own,
        raw.Context(own, bearer("b")) as other,
    ):
        other.do(mark={})
        call = channel.unary_unary("/mlupool.v1.MluOpService/Abs").future(
            request, metadata=[*bearer("a"), (SHAPES_ONLY, "1")]
        )
        costs = []
        while not call.done():
            with cost_to(shared.front) as cost:
                other.do(mark={})
            costs.append(cost.seconds)
    assert not AbsResponse.FromString(call.result()).reason
    assert max(costs) < sum(costs) / 3


def test_a_one_shot_call_waits_at_the_gate_for_the_one_before(monkeypatch):
    monkeypatch.setattr(pacing, "_GATE_SECONDS", 1000)

    async def done(tasks):
        for _ in range(10):
            await asyncio.sleep(0)
        return sum(task.done() for task in tasks)

    async def run():
        gate, stacks = OneShotGate(), [ExitStack() for _ in range(3)]
        calls = [asyncio.create_task(gate.enter(stack, 0)) for stack in stacks]
        assert await done(calls) == 1
        stacks[0].close()
        assert await done(calls) == 2

    asyncio.run(run())
