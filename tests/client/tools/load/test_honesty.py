"""The figures are what theory says of pools whose behaviour is known, and faults do not go unseen."""

import multiprocessing
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import grpc
import numpy as np
import pytest

from mlupool.tools.load import runs, scenario, traffic
from mlupool.tools.load.schedules import Load
from mlupool.tools.load.steps import Launch
from mlupool.tools.load.workers import Workers
from mlupool_proto.declare.examples import Example
from mlupool_proto.libraries import catalog
from mlupool_proto.v1.mluop_service_pb2 import AbsResponse
from mlupool_proto.v1.pool_pb2 import AttachResponse
from mlupool_proto.v1.program_pb2 import RunResponse
from tests.support.servers import Server, frozen

both_ways = pytest.mark.parametrize("one_shot", [False, True], ids=["contexts", "one-shot"])


class Meddler:
    """Does something to the pool, once, when a stage is under way."""

    def __init__(self, act):
        self._acts = [act]

    def advanced(self, tally, seconds):
        if seconds > 0.2 and self._acts:
            self._acts.pop()()

    def finished(self, stage):
        pass


def meddled(server, act, load, one_shot=False, **plan):
    found = scenario.find("abs", {"S": 8})
    workload = traffic.prepare(
        "abs", found, server.address, way=traffic.ONE_SHOTS if one_shot else None, check=False, seed=0
    )
    return runs.run(workload, runs.Plan([load], **plan), Meddler(act))


@pytest.fixture(scope="module")
def own_server():
    with Server("--no-warm-up") as running:
        yield running


@pytest.mark.wall_clock
@both_ways
def test_a_one_second_stall_shows_in_the_tail(own_server, one_shot):
    """A request due t into a stall of S waits S - t, so in D seconds a share (S - x) / D takes longer than x."""
    times = []

    def stall():
        with frozen(own_server.front, own_server.device()):
            times.append(time.monotonic())
            time.sleep(1)
            times.append(time.monotonic())

    report = meddled(own_server, stall, Load(2.5, rate=100), one_shot)
    (stage,) = report.stages
    seconds = times[1] - times[0]
    assert (stage.requests, stage.errors) == (250, 0)
    for share, found in [(0.1, stage.latency_ms.p90), (0.01, stage.latency_ms.p99)]:
        theory = seconds - share * 2.5
        assert theory - 0.02 < found / 1000 < theory + 0.4  # Working off the backlog can only add to it.
    assert stage.latency_ms.p50 < 400
    assert any("more devices would not help" in note for note in report.notes)


@pytest.mark.wall_clock
@both_ways
def test_a_frozen_pool_ends_the_run_on_time_with_every_request_counted(own_server, one_shot):
    with ExitStack() as stack:
        report = meddled(
            own_server,
            lambda: stack.enter_context(frozen(own_server.front, own_server.device())),
            Load(1, rate=8000),
            one_shot,
            timeout=0.3,
        )
    (stage,) = report.stages
    assert stage.requests == 8000 and stage.generator.held_back
    assert [(failure.kind, failure.count) for failure in stage.failures] == [("unanswered", stage.errors)]
    assert stage.throughput <= 8000 - stage.errors < 7000
    assert stage.latency_ms.p99 > 300 and report.problems


@pytest.mark.wall_clock
def test_a_lost_device_shows_as_errors_and_is_used_again(own_server):
    def lose():
        with frozen(device := own_server.device()):
            time.sleep(0.1)
            device.kill()

    (stage,) = meddled(own_server, lose, Load(3, rate=50), timeout=60).stages
    assert [failure.kind for failure in stage.failures] == ["MLUOP_STATUS_NOT_INITIALIZED"]
    assert stage.intervals[-1].latency_ms and 0 < stage.errors < 100


def test_a_worker_that_dies_leaves_what_was_measured(own_server):
    def kill():
        (worker,) = multiprocessing.active_children()
        worker.kill()

    report = meddled(own_server, kill, Load(60, rate=100))
    assert report.problems == ["a worker process has died"]
    assert report.headline.requests > 0 and report.headline.seconds < 60


def test_a_worker_ignores_interrupts_from_its_start():
    with Workers(None, 1):
        (worker,) = multiprocessing.active_children()
        ignored = re.search(r"SigIgn:\t(\w+)", Path(f"/proc/{worker.pid}/status").read_text())[1]
    assert int(ignored, 16) >> (signal.SIGINT - 1) & 1


@contextmanager
def corrupting(server):
    """Passes calls on, and flips the sign of a result's first float."""

    def flipped(data):
        return data[:3] + bytes([data[3] ^ 0x80]) + data[4:]

    def attach(requests, _):
        for data in channel.stream_stream("/mlupool.v1.PoolService/Attach")(requests):
            response = AttachResponse.FromString(data)
            for result in response.results:
                result.data[:] = map(flipped, result.data[:])
            yield response.SerializeToString()

    def absolute(request, _):
        response = AbsResponse.FromString(channel.unary_unary("/mlupool.v1.MluOpService/Abs")(request))
        response.y.data = flipped(response.y.data)
        return response.SerializeToString()

    def run(request, _):
        response = RunResponse.FromString(
            channel.unary_unary("/mlupool.program.v1.ProgramService/Run")(request)
        )
        response.outputs[0].data = flipped(response.outputs[0].data)
        return response.SerializeToString()

    proxy = grpc.server(ThreadPoolExecutor(8))
    proxy.add_registered_method_handlers(
        "mlupool.v1.PoolService", {"Attach": grpc.stream_stream_rpc_method_handler(attach)}
    )
    proxy.add_registered_method_handlers(
        "mlupool.v1.MluOpService", {"Abs": grpc.unary_unary_rpc_method_handler(absolute)}
    )
    proxy.add_registered_method_handlers(
        "mlupool.program.v1.ProgramService", {"Run": grpc.unary_unary_rpc_method_handler(run)}
    )
    port = proxy.add_insecure_port("127.0.0.1:0")
    with grpc.insecure_channel(server.address) as channel:
        proxy.start()
        try:
            yield SimpleNamespace(address=f"127.0.0.1:{port}")
        finally:
            proxy.stop(0).wait()


@pytest.mark.parametrize("what", ["abs", "abs --one-shot", "abs --programs", "bulk-copies --rate 10"])
def test_a_pool_that_is_always_wrong_is_caught(load, server, monkeypatch, what):
    monkeypatch.setenv("MLUPOOL_LOCAL", "0")
    monkeypatch.setenv("MLUPOOL_DIRECT", "0")  # Or a context would go round the proxy.
    with corrupting(server) as proxy:
        ran = load(f"{what} --check 0.7 --max-errors 100", proxy)
    assert ran.status == 3, ran.output
    assert ran.stage["wrong"] == ran.stage["checked"] == ran.stage["errors"] > 0
    assert ("y of abs has -" if what.startswith("abs") else "came back changed") in ran.output


@pytest.mark.parametrize(
    ("found", "wanted", "right"),
    [
        ([1.00001, np.nan, np.inf], [1.0, np.nan, np.inf], True),
        ([1.001, np.inf], [1.0, np.inf], False),
        ([np.nan], [1.0], False),
        ([1_000_001], [1_000_000], False),
        ([1.0, 1.0], [1.0], False),
    ],
)
def test_only_rounding_may_differ(found, wanted, right):
    launch = Launch(Example(catalog.operators()["abs"]), None, {"y": np.array(wanted)})
    assert (launch.verify({"y": np.array(found)}) is None) == right
