"""RPCs with no token can exhaust neither the front's memory nor its limit on concurrent RPCs."""

import pytest
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from mlupool_proto.protocol.resending import TELL_HEADER
from mlupool_proto.types.limits import MIB
from tests.support import http2, raw
from tests.support.costs import cost_to
from tests.support.servers import Server
from tests.support.tenants import bearer

CHECK, WATCH = "/grpc.health.v1.Health/Check", "/grpc.health.v1.Health/Watch"


def serves(channel):
    with raw.Context(channel, bearer("b")) as context:
        context.do(mark={})
    return HealthStub(channel).Check(HealthCheckRequest(), timeout=20).status == HealthCheckResponse.SERVING


@pytest.mark.parametrize("path", [CHECK, WATCH])
def test_huge_names_are_cut_off_on_their_way(shared, channel, path):
    with http2.Connection(shared.address) as connection, cost_to(shared.front) as cost:
        for _ in range(6):
            connection.send(connection.start(path), http2.prefix(60 * MIB) + bytes(59 * MIB))
        assert connection.wait(lambda: len(connection.ended) == 6)
    assert cost.memory < 128 * MIB and serves(channel)


def test_a_health_check_does_not_answer_for_the_uploads_beside_it(shared):
    with http2.Connection(shared.address) as connection:
        check = connection.start(CHECK)
        upload = connection.start("/mlupool.v1.MluOpService/Abs", bearer("b"))
        connection.send(upload, http2.prefix(60 * MIB) + bytes(50 * MIB))
        assert not connection.wait(lambda: check in connection.ended, 0.3)


def test_huge_metadata_is_refused(channel):
    call = HealthStub(channel).Check.future(HealthCheckRequest(), metadata=[("name", "x" * 20_000)])
    assert call.code() == StatusCode.RESOURCE_EXHAUSTED


def flood(connection, begin, count):
    """Begins RPCs no faster than the server takes them up, which it shows by refusing the last of each batch."""
    for _ in range(count // 200):
        for _ in range(200):
            begin()
        last = connection.start("/no/Method")
        if not connection.wait(lambda last=last: last in connection.ended):
            return


def test_the_oldest_silent_calls_make_way(shared, channel):
    with http2.Connection(shared.address) as connection:
        first = connection.start(CHECK)
        flood(connection, lambda: connection.start(CHECK), 2200)
        assert connection.wait(lambda: first in connection.ended) and serves(channel)
    assert not shared.complaints()


@pytest.mark.parametrize(
    ("path", "metadata"),
    [(CHECK, ()), pytest.param(raw.ATTACH, [(TELL_HEADER, "1")], marks=pytest.mark.acceptance)],
)
def test_a_connection_that_leaves_thousands_of_answers_unread_is_closed(shared, channel, path, metadata):
    with http2.Connection(shared.address, window=0) as connection:
        flood(connection, lambda: connection.call(path, b"", metadata), 4000)
        assert connection.is_closed and serves(channel)
    assert not shared.complaints()


def test_a_watcher_hears_of_a_drain():
    with Server("--no-warm-up") as server, raw.channel_to(server) as channel, raw.Context(channel):
        watch = HealthStub(channel).Watch
        known, unknown = (watch(HealthCheckRequest(service=name), timeout=20) for name in ("", "no.Such"))
        assert next(known).status == HealthCheckResponse.SERVING
        assert next(unknown).status == HealthCheckResponse.SERVICE_UNKNOWN
        server.process.terminate()
        assert next(known).status == HealthCheckResponse.NOT_SERVING
