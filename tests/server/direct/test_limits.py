"""A tenant has the same limits on the direct socket as on gRPC, and a move is no event and leaves nothing behind."""

import gc
import socket
import statistics
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest
from grpc import StatusCode

from mlupool_proto.encoding.frames import header
from mlupool_proto.types.limits import MAX_BATCH_BYTES, MIB
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse
from tests.support import raw, raw_direct
from tests.support.raw_direct import PING, framed, read_message
from tests.support.scraping import Scrape
from tests.support.servers import eventually, resident, use_carrier
from tests.support.tenants import bearer, token_of

MOST_OF_A_FRAME = header(MAX_BATCH_BYTES) + bytes(MAX_BATCH_BYTES - 1)


@pytest.fixture
def channel(guarded):
    return raw.attach_channel(guarded, "direct")


def upgraded(server, tenant, *, opens=True):
    connection = raw_direct.dial(server)
    connection.sendall(raw_direct.upgrade_request(bearer(tenant)) + framed(raw.OPEN) * opens)
    assert raw_direct.read_answer(connection)[0] == 101
    assert not opens or AttachResponse.FromString(read_message(connection)).HasField("welcome")
    return connection


def test_contexts_and_their_rate_are_limited(guarded, channel):
    with raw.Context(channel, bearer("few")), raw.Context(channel, bearer("few")):
        code, reason = raw.refusal(raw.Context, channel, bearer("few"))
        assert code == StatusCode.RESOURCE_EXHAUSTED and "its limit `contexts` is 2" in reason
    with raw.Context(channel, bearer("slow")):
        assert "`calls_per_second`" in raw.refusal(raw.Context, channel, bearer("slow"))[1]


def test_upgrades_that_open_nothing_are_bounded_and_do_not_block_their_tenant(guarded, channel):
    def opens():
        with suppress(raw_direct.Ended), raw.Context(channel, bearer("few")) as context:
            return context.do(mark={})

    with ExitStack() as stack:
        connections = [stack.enter_context(raw_direct.dial(guarded)) for _ in range(100)]
        for connection in connections:
            connection.sendall(raw_direct.upgrade_request(bearer("few")))
        states = {psutil.CONN_CLOSE_WAIT}  # The server has said its last on these.
        ports = {connection.getsockname() for connection in connections}

        def ended():
            return sum(
                one.laddr in ports and one.status in states for one in psutil.Process().net_connections()
            )

        eventually(lambda: ended() >= 100 - 66)
        eventually(opens)


@pytest.mark.parametrize(
    "opens", [True, pytest.param(False, marks=pytest.mark.acceptance)], ids=["a batch", "the opening"]
)
def test_half_sent_frames_count_as_queued_work(guarded, channel, opens):
    def refused():
        return Scrape(guarded)("refusals_total", tenant="a", reason="queued_work")

    before = refused()
    with ExitStack() as stack, raw.Context(channel, bearer("b")) as other:
        for _ in range(60):  # 32 fit in the least budget, of 128 MiB.
            with suppress(ConnectionError):
                stack.enter_context(upgraded(guarded, "a", opens=opens)).sendall(MOST_OF_A_FRAME)
        eventually(lambda: refused() >= before + 27)
        assert other.do(mark={}).time


def test_a_context_whose_socket_is_broken_to_make_room_can_resume(guarded, channel):
    opening = AttachRequest(open={"protocol_version": 1, "resumable": True}).SerializeToString()
    with ExitStack() as stack:
        welcomes = {}
        for _ in range(40):
            connection = stack.enter_context(upgraded(guarded, "a", opens=False))
            connection.sendall(framed(opening))
            welcomes[connection] = AttachResponse.FromString(read_message(connection)).welcome
        for connection in welcomes:
            with suppress(ConnectionError):
                connection.sendall(MOST_OF_A_FRAME)
        broken = eventually(lambda: {one.id for one in guarded.contexts(token_of("a")) if not one.connected})
        for connection, welcome in welcomes.items():
            if welcome.context in broken:
                refusal = AttachResponse.FromString(read_message(connection)).refusal
                assert refusal.code == StatusCode.UNAVAILABLE.value[0] and "`queued_work`" in refusal.reason
            with raw.Context(
                channel, bearer("a"), resume={"secret": welcome.secret, "epoch": welcome.epoch}
            ) as again:
                assert again.welcome.received == 0 and again.do(mark={}).time
                again.send(close=True)
                list(again.responses)


def test_the_buffer_of_a_broken_connection_is_freed_at_once(guarded):
    size = resident(guarded.front)
    for ending in [b"", b"\xff"] * 40:  # With its last byte the frame is whole, and is refused.
        with upgraded(guarded, "b") as connection:
            connection.sendall(MOST_OF_A_FRAME + ending)
            connection.shutdown(socket.SHUT_WR)
            list(iter(lambda: read_message(connection), None))
    assert resident(guarded.front) < size + 40 * MIB


@pytest.mark.parametrize(
    "after",
    [
        framed(AttachRequest(commands=[{"allocate": {"address": raw.A, "size": MIB}}]).SerializeToString()),
        header(1 << 30),
    ],
    ids=["a batch", "a bad frame"],
)
def test_what_follows_the_close_of_a_context_is_ignored(guarded, after):
    close = AttachRequest(close=True).SerializeToString()
    with raw_direct.dial(guarded) as connection:
        connection.sendall(raw_direct.upgrade_request(bearer("b")) + framed(raw.OPEN) + framed(close) + after)
        assert raw_direct.read_answer(connection)[0] == 101
        list(iter(lambda: read_message(connection), None))
    with guarded.connect("b") as pool:
        pool.sync()
        eventually(lambda: len(set(pool.memory_info())) == 1)


@contextmanager
def flooding(server, frames, connections):
    def flood(connection):
        with connection:
            while not stop.is_set() and time.monotonic() < deadline:
                with suppress(TimeoutError):
                    sent[connection] += connection.send(burst[sent[connection] % len(burst) :])
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    stop, deadline, burst = threading.Event(), time.monotonic() + 20, memoryview(frames * 100_000)
    sent = dict.fromkeys((upgraded(server, "a") for _ in range(connections)), 0)
    with ThreadPoolExecutor(connections) as threads:
        for connection in sent:
            connection.settimeout(0.1)
        floods = [threads.submit(flood, connection) for connection in sent]
        try:
            eventually(lambda: all(sent.values()))
            yield
        finally:
            stop.set()
    for one in floods:
        one.result()


@pytest.mark.wall_clock
@pytest.mark.parametrize(
    "request_",
    [None, {"commands": [{"mark": {}}]}, {"reset": True}],
    ids=["pings", "tiny batches", "resets"],
)
def test_a_flood_of_tiny_frames_stalls_no_other_tenant(guarded, request_):
    frames = framed(AttachRequest(**request_).SerializeToString()) if request_ else PING
    with raw.channel_to(guarded) as channel, raw.Context(channel, bearer("b")) as other:
        other.do(mark={})
        waits = []
        with flooding(guarded, frames, connections=8):
            for _ in range(50):
                start = time.monotonic()
                other.do(mark={})
                waits.append(time.monotonic() - start)
    print(statistics.median(waits), max(waits))
    assert statistics.median(waits) < 0.05 and max(waits) < 1


def test_a_move_is_not_counted_and_leaves_nothing_behind(guarded, monkeypatch):
    def counts():
        scrape = Scrape(guarded)
        return (
            scrape("contexts_resumed_total"),
            scrape("refusals_total"),
            len(guarded.events("context_resumed")),
        )

    def use(count):
        for number in range(count):
            with guarded.connect("b") as pool:
                if number % 2:  # The others end at any moment of their move.
                    guarded.await_carrier("direct", token_of("b"))
                    assert pool.to_device([7]).numpy() == 7

    def held():
        gc.collect()
        return guarded.front.num_fds(), psutil.Process().num_fds(), threading.active_count()

    use_carrier(monkeypatch, "direct")
    use(10)
    counted, before, size = counts(), held(), resident(guarded.front)
    use(100)
    eventually(lambda: all(now <= then for now, then in zip(held(), before, strict=True)))
    assert counts() == counted and resident(guarded.front) < size + 4 * MIB
