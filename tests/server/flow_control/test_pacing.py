"""A tenant's long steps on the front's event loop are followed by pauses, in which others' RPCs get through."""

import asyncio
import time
from threading import get_ident

import numpy as np
import pytest

from mlupool_proto.encoding import wire
from mlupool_proto.protocol.one_shot_metadata import SHAPES_ONLY
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.mluop_service_pb2 import AbsResponse
from mlupool_proto.v1.tensor_pb2 import Tensor
from mlupool_server.flow_control.pacing import Pacer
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
        before = sum(shared.front.cpu_times()[:2])
        call = channel.unary_unary("/mlupool.v1.MluOpService/Abs").future(
            request, metadata=[*bearer("a"), (SHAPES_ONLY, "1")]
        )
        costs = []
        while not call.done():
            with cost_to(shared.front) as cost:
                other.do(mark={})
            costs.append(cost.seconds)
    assert not AbsResponse.FromString(call.result()).reason
    assert max(costs) < (sum(shared.front.cpu_times()[:2]) - before) / 3


@pytest.mark.parametrize(("size", "is_on_loop"), [(1, True), (MIB // 4, True), (MIB, False)])
def test_only_small_copies_run_on_the_loop(size, is_on_loop):
    assert (asyncio.run(Pacer().move(size, get_ident)) == get_ident()) == is_on_loop
