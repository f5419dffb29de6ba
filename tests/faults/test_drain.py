"""SIGTERM lets running work end, and takes no more."""

import signal

import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc

import mlupool
from tests.support import raw
from tests.support.relay import Network
from tests.support.servers import STREAM_CARRIERS, eventually, use_carrier
from tests.support.tenants import Configured


def start_draining(server):
    server.process.terminate()
    with raw.channel_to(server) as channel:
        check = health_pb2_grpc.HealthStub(channel).Check
        eventually(
            lambda: (
                check(health_pb2.HealthCheckRequest()).status == health_pb2.HealthCheckResponse.NOT_SERVING
            )
        )


@pytest.mark.parametrize("carrier", STREAM_CARRIERS)
def test_running_contexts_finish_and_new_ones_are_refused(monkeypatch, carrier):
    use_carrier(monkeypatch, carrier)
    with Configured(drain_seconds=1000, contexts=1) as server, Network(server) as network:
        with mlupool.connect(network.address) as pool, raw.channel_to(server) as channel:
            kept = pool.to_device([-7.0])
            server.await_carrier(carrier)
            with raw.Context(channel, welcomed=False, wait_seconds=1000) as in_line:
                start_draining(server)
                draining = (StatusCode.UNAVAILABLE, "the server is draining")
                assert raw.refusal(next, in_line.responses) == draining
            assert raw.refusal(raw.one_shot(channel, "Abs"), {"x": {"values": [1]}}) == draining
            with pytest.raises(mlupool.Unavailable, match="the server is draining"):
                mlupool.connect(server.address)
            with raw.attach_channel(server, carrier) as own:
                assert raw.refusal(raw.Context, own) == draining
            network.cut()
            assert pool.ops.abs(kept).numpy() == 7
        assert server.process.wait(10) == 0


@pytest.mark.parametrize(
    ("seconds", "second_signal", "carrier"),
    [(1, False, "local"), (1000, True, "local"), (1, False, "direct")],
)
def test_the_grace_period_ends(monkeypatch, seconds, second_signal, carrier):
    use_carrier(monkeypatch, carrier)
    with Configured(drain_seconds=seconds) as server, mlupool.connect(server.address) as pool:
        pool.sync()
        if second_signal:
            start_draining(server)
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(10) == 0
        with pytest.raises(mlupool.Unavailable, match="the context is gone: the server was shut down"):
            pool.sync()
