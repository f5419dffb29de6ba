"""Requests that never come or never end, and responses that are never read, stay within their tenant's limits."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import numpy as np
import pytest
from grpc import StatusCode

from mlupool.transport import transfers
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.admin_pb2 import EvictContextRequest, GetStatusResponse
from tests.support import http2, raw
from tests.support.costs import cost_to
from tests.support.servers import Server, eventually, frozen
from tests.support.tenants import Configured, bearer

ABS = "/mlupool.v1.MluOpService/Abs"
STATS = "/mlupool.v1.MluOpService/SyncBatchNormStats"
STATUS = "/mlupool.v1.AdminService/GetStatus"
EVICT = "/mlupool.v1.AdminService/EvictContext"
REFLECTION = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
EMPTY = {"x": {"dims": [0]}}
"""A request that needs no kernel."""
MOST_OF_A_MESSAGE = http2.prefix(60 * MIB) + bytes(50 * MIB)
OPENING = http2.prefix(len(raw.OPEN)) + raw.OPEN


def abs_code(channel, tenant):
    return raw.one_shot(channel, "Abs").future(EMPTY, metadata=bearer(tenant), timeout=20).code()


@pytest.mark.parametrize(
    ("path", "first"),
    [(ABS, b""), (STATUS, b""), (REFLECTION, b""), (raw.ATTACH, b""), (raw.ATTACH, OPENING)],
)
def test_half_sent_messages_count_as_queued_work(shared, channel, path, first):
    with raw.Context(channel, bearer("b")) as other, http2.Connection(shared.address) as connection:
        for _ in range(4):
            connection.send(stream := connection.start(path, bearer("a")), first)
            connection.send(stream, MOST_OF_A_MESSAGE)
        assert connection.wait(lambda: len(connection.ended) >= 2)  # Two fit in 128 MiB.
        assert abs_code(channel, "a") == StatusCode.OK
        other.do(mark={})
    assert "bytes of requests on their way, and its limit `queued_work`" in shared.log()
    assert not shared.complaints()


def test_half_sent_messages_are_bounded_on_a_unix_socket(tmp_path):
    with (
        Server("--no-warm-up", listen=f"unix:{tmp_path}/socket") as server,
        http2.Connection(server.address) as connection,
    ):
        for _ in range(3):
            connection.send(connection.start("/grpc.health.v1.Health/Check"), MOST_OF_A_MESSAGE)
        assert connection.wait(lambda: len(connection.ended) >= 2)


@pytest.mark.parametrize("pauses", [0, 4], ids=["steady front", "paused front"])
def test_small_calls_on_a_unix_socket_are_not_refused_for_another_tenants_bytes(tmp_path, pauses):
    tenants = {"a": {}, "b": {"queued_work": "64 MiB"}}
    large = raw.serializer("Abs")({"x": raw.packed(np.ones(8 * MIB, "f"))})
    with (
        Configured(listen=f"unix:{tmp_path}/socket", tenants=tenants) as server,
        raw.channel_to(server) as heavy,
        raw.channel_to(server, ("grpc.use_local_subchannel_pool", 1)) as light,
    ):
        flood = [heavy.unary_unary(ABS, None, len).future(large, metadata=bearer("a")) for _ in range(20)]
        small = partial(raw.one_shot(light, "Abs").future, {"x": {"values": [1]}}, metadata=bearer("b"))
        while not all(call.done() for call in flood):
            calls = [small() for _ in range(200)]
            for call in calls[::50][:pauses]:
                call.code()
                with frozen(server.front):  # As a busy host does to it.
                    time.sleep(0.3)
            assert {call.code() for call in calls} == {StatusCode.OK}


def test_waiting_rpcs_hold_only_their_windows_and_all_get_a_permit(shared, channel):
    request = raw.serializer("Abs")({"x": {"dims": [1], "data": bytes(40 * MIB)}})
    calls = [channel.unary_unary(ABS).future(request, metadata=bearer("a")) for _ in range(5)]
    assert all("has dims [1]" in call.details() for call in calls)


def test_a_call_can_upload_much_in_one_round_trip(shared):
    with http2.Connection(shared.address) as connection:
        assert connection.initial_window >= 16 * MIB


@pytest.mark.parametrize(
    ("path", "request_", "metadata"),
    [
        ("/grpc.health.v1.Health/Check", b"", ()),
        (STATUS, b"", bearer("a")),
        (ABS, raw.serializer("Abs")(EMPTY), bearer("a")),
    ],
)
def test_bytes_that_follow_a_request_whose_response_is_unread_count(shared, path, request_, metadata):
    with http2.Connection(shared.address, window=0) as connection:
        streams = [connection.start(path, metadata) for _ in range(12)]
        for stream in streams:
            connection.send(stream, http2.prefix(len(request_)) + request_)
        assert connection.wait(lambda: connection.answered.issuperset(streams))
        for stream in streams:
            connection.send(stream, MOST_OF_A_MESSAGE[: 15 * MIB])  # Each fits in its window.
        eventually(lambda: connection.is_closed)
    assert not shared.complaints()


def test_contexts_that_wait_for_their_device_with_full_windows_lose_nothing(shared, monkeypatch):
    monkeypatch.setenv("MLUPOOL_LOCAL", "0")
    monkeypatch.setenv("MLUPOOL_DIRECT", "0")  # Only gRPC has windows.
    monkeypatch.setattr(transfers, "_NEAR_WINDOW", transfers._FAR_WINDOW)
    rows = np.random.default_rng(0).integers(256, size=(1, 16 * MIB), dtype=np.uint8)
    with ExitStack() as stack, ThreadPoolExecutor(28) as threads:
        pools = [stack.enter_context(shared.connect("a")) for _ in range(28)]
        arrays = [pool.to_device(np.zeros_like(rows)) for pool in pools]
        with frozen(shared.device()):
            uploads = [
                threads.submit(transfers.upload, pool._memory.link, Region(array.address, rows.size), rows)
                for pool, array in zip(pools, arrays, strict=True)
            ]
            eventually(lambda: shared.events("context_resumed"))
        for upload, array in zip(uploads, arrays, strict=True):
            upload.result()
            assert np.array_equal(array.numpy(), rows)
    assert not shared.complaints()


@pytest.mark.parametrize("path", [ABS, STATUS, REFLECTION, raw.ATTACH])
@pytest.mark.parametrize(("tenant", "count"), [("b", 16), ("few", 100)])
def test_silent_calls_do_not_block_their_tenant(shared, channel, path, tenant, count):
    with http2.Connection(shared.address) as connection:
        for _ in range(count):
            connection.start(path, bearer(tenant))
        # They use up the tenant's RPCs for the few milliseconds that it takes to find them silent.
        assert connection.wait(lambda: len(connection.ended) >= count - 66)
        eventually(lambda: abs_code(channel, tenant) == StatusCode.OK)
        with raw.Context(channel, bearer(tenant)) as context:
            context.do(mark={})
    assert not shared.complaints()


def test_a_slow_request_is_not_refused_for_the_traffic_around_it(shared, channel):
    request = raw.serializer("Abs")({"x": raw.packed(np.ones((0, 2), "f"))})
    with http2.Connection(shared.address) as connection:
        slow = [connection.start(ABS, bearer("a")) for _ in range(4)]
        for _ in range(5):
            whole = connection.call(ABS, b"\xff" * 40 * MIB, bearer("a"))
            assert connection.wait(lambda whole=whole: whole in connection.ended)
        assert connection.ended.isdisjoint(slow)
        for stream in slow:
            connection.send(stream, http2.prefix(len(request)) + request)
        assert connection.wait(lambda: connection.ended.issuperset(slow))


def test_unread_blank_outputs_count_as_queued_work(shared, channel):
    request = raw.serializer("SyncBatchNormStats")({"x": {"dims": [0, 1, 1, 3 * MIB]}})
    with http2.Connection(shared.address, window=0) as connection, cost_to(shared.front) as cost:
        for _ in range(20):
            connection.call(STATS, request, bearer("a"))
        assert connection.wait(lambda: len(connection.answered) == 20)
        assert connection.wait(
            lambda: len(connection.ended) == 19
        )  # Each response is 48 MiB, and held twice.
        assert abs_code(channel, "b") == StatusCode.OK
    assert cost.memory < 160 * MIB
    eventually(lambda: abs_code(channel, "a") == StatusCode.OK)
    assert not shared.complaints()


@pytest.mark.parametrize(
    ("tenant", "extent", "count"), [("a", 4 * MIB, 1), ("few", 1, 4)], ids=["bytes", "calls"]
)
def test_unread_responses_give_way_to_another_client(shared, channel, tenant, extent, count):
    request = raw.serializer("SyncBatchNormStats")({"x": {"dims": [0, 1, 1, extent]}})
    with http2.Connection(shared.address, window=0) as connection:
        for _ in range(count):
            stream = connection.call(STATS, request, bearer(tenant))
            assert connection.wait(lambda stream=stream: stream in connection.answered)
        call = partial(channel.unary_unary(STATS).future, request, metadata=bearer(tenant), timeout=20)
        eventually(lambda: call().code() == StatusCode.OK)
        eventually(lambda: connection.is_closed)
    assert not shared.complaints()


def test_calls_wait_for_the_responses_that_are_being_read(channel):
    request = raw.serializer("SyncBatchNormStats")({"x": {"dims": [0, 1, 1, 5 * MIB // 2]}})
    calls = [channel.unary_unary(STATS).future(request, metadata=bearer("a")) for _ in range(3)]
    assert all(len(call.result()) > 40 * MIB for call in calls)


def test_a_stream_that_outlives_its_context_still_counts(shared, channel):
    """gRPC cannot end a stream whose client leaves a response unread, and keeps what it has of a request."""
    status = channel.unary_unary(STATUS, response_deserializer=GetStatusResponse.FromString)
    evict = channel.unary_unary(EVICT, EvictContextRequest.SerializeToString)
    with http2.Connection(shared.address, window=0) as connection:
        for _ in range(2):
            connection.send(stream := connection.start(raw.ATTACH, bearer("a")), OPENING)
            (context,) = eventually(lambda: status(b"", metadata=bearer("a")).contexts)
            connection.send(stream, MOST_OF_A_MESSAGE)
            evict(EvictContextRequest(id=context.id), metadata=bearer("a"))
        connection.send(stream := connection.start(raw.ATTACH, bearer("a")), OPENING + MOST_OF_A_MESSAGE)
        eventually(lambda: connection.is_closed)
    assert not shared.complaints()
