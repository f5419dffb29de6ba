"""The times that a modelled device reports are exact, however busy the host is."""

import asyncio
import time
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import mlupool
from mlupool import cnrt, mluop
from mlupool_devices.device_process import first_process
from mlupool_devices.pool import running_devices
from mlupool_devices.settings import Settings
from mlupool_devices.sharing.accounts import Quota
from mlupool_proto.protocol import one_shot_metadata
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.model_pb2 import TIMING_ONLY
from mlupool_proto.v1.pool_pb2 import AttachRequest
from tests.support import raw
from tests.support.c_style import describe, handle_and_queue, ok, placed
from tests.support.raw import A, B, C, abs_launch, deduced, read_array, region
from tests.support.servers import CARRIERS
from tests.support.tenants import Configured, bearer

MS = 10**6
SIZE = 10**6
DEDUCED = deduced("abs", [C], x=(A, FLOAT, [SIZE // 4]))


def prepared(channel, device=0, **options):
    context = raw.Context(channel, **options)
    context.send(*({"allocate": {"address": one, "size": SIZE}} for one in (A, B)), device=device)
    return context


def timed(commands, first=1):
    return [{**command, "ticket": ticket, "timed": True} for ticket, command in enumerate(commands, first)]


def times(context, count):
    return [context.result(ticket).times for ticket in range(1, count + 1)]


@pytest.fixture
def channel(timed_server):
    with raw.channel_to(timed_server) as opened:
        yield opened


@pytest.mark.parametrize(
    ("command", "nanoseconds"),
    [
        ({"launch": abs_launch(A, B, SIZE // 4)}, 2 * MS + 2 * SIZE),
        (DEDUCED, 2 * MS + 2 * SIZE),
        ({"fill": {"address": A, "size": SIZE}}, 2 * MS + SIZE),
        ({"copy": {"source": region(A, SIZE)["region"], "destination": region(B, SIZE)["region"]}}, 4 * MS),
        ({"write": {**region(A, SIZE), "data": bytes(SIZE)}}, 2 * MS + 10 * SIZE),
        ({"read": region(A, SIZE), "shapes_only": True}, 2 * MS + 10 * SIZE),
    ],
    ids=["launch", "deduced call", "fill", "copy", "write", "read"],
)
def test_work_holds_its_queue_for_the_modelled_time(channel, command, nanoseconds):
    with prepared(channel) as context:
        span = context.do(**command, timed=True).times
        assert time.monotonic_ns() >= span.ended
        assert span.ended - span.started == nanoseconds


def test_a_read_of_an_array_takes_the_time_of_its_real_bytes(channel):
    with prepared(channel) as context:
        context.send(DEDUCED)
        span = context.do(**read_array(C, 2 * SIZE), shapes_only=True, timed=True).times
        assert span.ended - span.started == 2 * MS + 10 * SIZE


def test_a_postponed_call_takes_its_time_when_it_is_needed_and_not_before(channel):
    with prepared(channel) as context:
        observed = {**DEDUCED, "ticket": 1, "unasked": True, "timed": True}
        context.send({"hold": {}, "ticket": 2}, observed, {"postpone": {}}, {"release": 2})
        assert context.do(mark={}).work_time == 0
        read = context.do(read=region(C, 0), timed=True).times
        call = context.result(1).times
    assert (call.started, call.ended) == (read.arrived, read.started)
    assert call.ended - call.started == 2 * MS + 2 * SIZE


def test_late_timers_do_not_add_up(channel):
    with prepared(channel, 1) as context:
        launches = timed([{"launch": abs_launch(A, B)}] * 500)
        context.send({"hold": {}, "ticket": 1000}, *launches, {"release": 1000}, device=1)
        spans = times(context, 500)
    assert spans[-1].ended - spans[0].started == 500 * 200_000


def test_contexts_take_turns_at_the_cores_but_a_copy_runs_beside_them(channel):
    with prepared(channel) as one, prepared(channel) as other:
        launches = timed([{"launch": abs_launch(A, B)}] * 10)
        copy = {"queue": 3, "write": {**region(A, 1000), "data": bytes(1000)}}
        one.send({"queue": 3, "create_queue": {}}, *launches, *timed([copy], 11))
        other.send(*launches)
        *spans, copied = times(one, 11)
        spans = sorted(spans + times(other, 10), key=lambda span: span.started)
    assert all(first.ended <= second.started for first, second in pairwise(spans))
    assert copied.started == copied.arrived


@pytest.mark.wall_clock
def test_poisson_arrivals_wait_as_in_a_single_server_queue(timed_server):
    """Lindley's recursion on the arrivals is the exact answer, of which M/D/1 is the mean."""
    with raw.channel_to(timed_server) as channel, prepared(channel, 1) as context:
        gaps = np.random.default_rng(0).exponential(0.0003, 500)
        for command, gap in zip(timed([{"launch": abs_launch(A, B)}] * 500), gaps, strict=True):
            context.send(command, device=1)
            time.sleep(gap)
        free_at, waited = 0, 0
        for span in times(context, 500):
            assert span.started == max(span.arrived, free_at)
            free_at, waited = span.started + 200_000, waited + (span.started > span.arrived)
    assert waited


def test_a_queue_that_waits_for_another_starts_where_it_ended(channel):
    with prepared(channel) as context:
        first, second = timed([{"launch": abs_launch(A, B), "queue": queue} for queue in (0, 3)])
        context.send(
            {"queue": 3, "create_queue": {}},
            {"hold": {}, "ticket": 9},
            first,
            {"queue": 3, "wait_for": 1},
            {"queue": 3, "mark": {}, "ticket": 3},
            second,
            {"release": 9},
        )
        before, after = times(context, 2)
        assert before.ended == context.result(3).time == after.started


@pytest.mark.parametrize("carrier", CARRIERS)
def test_notifiers_report_the_modelled_time(timed_server, carrier):
    with timed_server.as_default(carrier):
        (handle, queue), desc = handle_and_queue(), describe([1000])
        x = ok(cnrt.cnrtMalloc(4000))
        start = placed(queue)
        for _ in range(5):
            ok(mluop.mluOpAbs(handle, desc, x, desc, x))
        end = placed(queue)
        ok(cnrt.cnrtQueueSync(queue))
        assert ok(cnrt.cnrtNotifierDuration(start, end)) == 5 * 2008
        assert ok(cnrt.cnrtNotifierElapsedTime(start, end)) >= 5 * 2.008


def test_a_client_learns_a_model_from_the_server(timed_server):
    with timed_server.as_default():
        properties = ok(cnrt.cnrtGetDeviceProperties(0))
        assert (properties.name, properties.totalMem, properties.ISAVersion) == ("SLOW", 2048, 592)
        assert cnrt.cnrtMalloc(3 << 30)[0] == cnrt.cnrtErrorNoMem


def test_a_one_shot_call_pays_for_its_bytes_on_the_link(channel):
    asked = {one_shot_metadata.TIMED: "1", one_shot_metadata.SHAPES_ONLY: "1", "mlupool-model": "slow"}
    response, call = raw.one_shot(channel, "Abs").with_call(
        {"x": {"values": [1] * 10}}, metadata=list(asked.items())
    )
    span = one_shot_metadata.parse_times(dict(call.trailing_metadata())[one_shot_metadata.TIMES])
    assert span.ended - span.started == 2 * MS + 80 + 800
    assert (response.y.dims, response.y.values, response.y.data) == ([10], [], b"")


def test_modelled_timing_computes_and_keeps_the_time_limit():
    model = {"memory_bandwidth": 1e6}
    with (
        Configured(
            timing="modelled", models={"m": model}, devices=[{"model": "m"}], time_limit=0.05
        ) as server,
        mlupool.connect(server.address) as pool,
    ):
        assert pool.ops.abs([-1, 2]).tolist() == [1, 2]
        with pytest.raises(mlupool.Fault, match=r"modelled to take 0\.08 s, past the time limit"):
            pool.ops.abs(pool.to_device(np.ones(10_000, np.float32))).numpy()
        assert pool.ops.abs([-3]).tolist() == [3]


@pytest.mark.wall_clock
def test_tenants_share_a_modelled_device_by_weight():
    tenants = {"heavy": {"weight": 3}, "light": {}}
    model = {"launch_overhead": 0.004}
    with (
        Configured(timing="only", tenants=tenants, models={"m": model}, devices=[{"model": "m"}]) as server,
        raw.channel_to(server) as channel,
        prepared(channel, metadata=bearer("heavy")) as heavy,
        prepared(channel, metadata=bearer("light")) as light,
    ):
        heavy.do(mark={}), light.do(mark={})
        light.send(*timed([{"launch": abs_launch(A, B)}] * 100))
        heavy.send(*timed([{"launch": abs_launch(A, B)}] * 150))
        ours, theirs = times(heavy, 150), times(light, 100)
    between = [span for span in theirs if ours[30].started < span.started < ours[120].started]
    assert 28 <= len(between) <= 32


def test_a_context_that_ends_frees_the_device_at_once():
    model = {"memory_bandwidth": 4e4}
    with (
        Configured(timing="only", models={"m": model}, devices=[{"model": "m"}]) as server,
        raw.channel_to(server) as channel,
        prepared(channel) as other,
    ):
        with prepared(channel) as context:
            context.send({"launch": abs_launch(A, B, SIZE // 4)})  # 50 s
            context.do(at_once=True, inspect={})
        span = other.do(launch=abs_launch(A, B), timed=True).times
    assert span.started - span.arrived < 20_000 * MS


def test_a_device_is_busy_for_the_modelled_time_alone():
    async def busy_seconds(first):
        settings = Settings(replace(MLU590, launch_overhead=0.01), 1, 60, timing=TIMING_ONLY)
        async with running_devices(first, [settings], warm=False) as pool:
            account = pool.accounts.open(Quota())
            _, channel = await pool.devices[0].connect(account, 0)
            commands = [
                {"allocate": {"address": A, "size": 16}},
                *[{"launch": abs_launch(A, A)}] * 5,
                {"mark": {}, "ticket": 1},
            ]
            channel.send(AttachRequest(commands=commands).SerializeToString())
            await channel.receive()
            channel.close()
            return (await pool.devices[0].refresh()).busy_seconds, account.usage().device_seconds

    with first_process() as first:
        assert asyncio.run(busy_seconds(first)) == pytest.approx((0.05, 0.05))
