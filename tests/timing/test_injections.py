import os
import subprocess
import sys
import time

import grpc
import numpy as np
import pytest

import mlupool
from mlupool import cnrt, mluop
from mlupool.injecting import Injections
from mlupool.transport.channels import Target
from mlupool_proto.protocol import injections
from mlupool_proto.types.enums import Status
from mlupool_proto.v1.injection_pb2 import InjectRequest
from tests.support import raw
from tests.support.c_style import download, fails, handle_and_queue, ok, placed, tensor
from tests.support.counted_chains import BOXES, KEPT, kept_boxes, missed_deadline
from tests.support.servers import CARRIERS, Server
from tests.support.tenants import Configured, token_of

X = np.array([-1, 4], np.float32)


@pytest.fixture(scope="module")
def victim():
    with Server("--devices", "2", "--no-warm-up") as running:
        yield running


@pytest.fixture(params=CARRIERS)
def pool(victim, request):
    """It has repeated its calls, so they take the shortest ways."""
    with victim.as_default(request.param), mlupool.connect(device=0) as connected:
        for _ in range(3):
            connected.ops.abs(X)
        yield connected


def failures(call, count):
    """The numbers, from 1, of the calls that fail."""
    failed = []
    for number in range(1, count + 1):
        try:
            call()
        except mlupool.Error as error:
            assert "injected" in error.reason
            failed.append(number)
    return failed


def repeated_launch():
    (handle, queue), (desc, x) = handle_and_queue(), tensor(X)

    def launch():
        ok(mluop.mluOpAbs(handle, desc, x, desc, x))
        return cnrt.cnrtQueueSync(queue)

    for _ in range(4):
        ok(launch())
    return launch, queue, x


def test_the_nth_call_fails_and_no_other(pool):
    with mlupool.inject("failed-launch", nth=3):
        assert failures(lambda: pool.ops.abs(X), 6) == [3]


def test_a_seed_strikes_the_same_calls_at_about_the_rate(pool):
    def struck(**settings):
        with mlupool.inject("failed-launch", rate=0.25, **settings):
            return failures(lambda: pool.ops.abs(X), 200)

    first = struck(seed=1)
    assert 30 < len(first) < 70
    assert first == struck(seed=1) != struck(seed=2)
    assert min(struck(nth=100)) >= 100
    assert failures(lambda: pool.ops.abs(X), 50) == []


def test_only_the_named_operator_and_device_are_struck(pool):
    with mlupool.inject("failed-launch", operator="sqrt"), mlupool.inject("out-of-memory", device=1):
        assert pool.ops.abs(X).tolist() == [1, 4]
        with pytest.raises(mlupool.Fault, match="mluOpSqrt: the launch failed, as injected"):
            pool.ops.sqrt(X)
        with mlupool.connect(device=1) as other, pytest.raises(mlupool.OutOfMemory, match="injected"):
            other.ops.abs(X)


@pytest.mark.parametrize("fault", ["out-of-memory", "failed-launch"])
def test_a_failure_reaches_only_the_arrays_that_depend_on_it(pool, fault):
    x = pool.to_device(X)
    pool.sync()
    with mlupool.inject(fault, nth=1):
        poisoned, sound = pool.ops.abs(pool.ops.abs(x)), pool.ops.abs(x)
        assert sound.numpy().tolist() == [1, 4]
    with pytest.raises(mlupool.Error, match="injected"):
        poisoned.numpy()
    del poisoned
    pool.sync()


@pytest.mark.usefixtures("pool")
def test_malloc_fails_and_recovers():
    with mlupool.inject("out-of-memory", nth=2):
        ok(cnrt.cnrtMalloc(8))
        fails(cnrt.cnrtMalloc(8), cnrt.cnrtErrorNoMem, "injected")
        ok(cnrt.cnrtMalloc(8))


@pytest.mark.usefixtures("pool")
@pytest.mark.parametrize(
    ("fault", "status"), [("failed-launch", cnrt.cnrtErrorQueue), ("device-loss", cnrt.cnrtErrorNoDevice)]
)
def test_a_repeated_launch_fails_until_a_reset(fault, status):
    launch, queue, _ = repeated_launch()
    with mlupool.inject(fault, nth=2):
        ok(launch())
        fails(launch(), status, "injected")
    fails(cnrt.cnrtQueueSync(queue), status, "injected")
    ok(cnrt.cnrtDeviceReset())
    repeated_launch()


@pytest.mark.usefixtures("pool")
def test_latency_holds_the_queue_and_changes_no_result():
    launch, queue, x = repeated_launch()
    with mlupool.inject("latency", seconds=0.05):
        start = placed(queue)
        ok(launch())
        end = placed(queue)
        ok(cnrt.cnrtQueueSync(queue))
    assert ok(cnrt.cnrtNotifierElapsedTime(start, end)) >= 50
    assert download(x, 2).tolist() == [1, 4]


def test_latency_adds_to_modelled_time(timed_server):
    with timed_server.as_default(), mlupool.inject("latency", seconds=0.01):
        (handle, queue), (desc, x) = handle_and_queue(), tensor(X)
        start = placed(queue)
        ok(mluop.mluOpAbs(handle, desc, x, desc, x))
        end = placed(queue)
        ok(cnrt.cnrtQueueSync(queue))
        assert ok(cnrt.cnrtNotifierDuration(start, end)) == pytest.approx(12_000.016)


def test_one_shot_calls_are_struck(victim):
    with victim.as_default(), raw.channel_to(victim) as channel:
        call, request = raw.one_shot(channel, "Abs"), {"x": {"values": [-1]}}
        with mlupool.inject("failed-launch"):
            assert call(request).status == Status.MLUOP_STATUS_EXECUTION_FAILED
        with mlupool.inject("out-of-memory"):
            assert call(request).status == Status.MLUOP_STATUS_ALLOC_FAILED
        with mlupool.inject("device-loss"):
            code, reason = raw.refusal(call, request)
            assert (code, "injected" in reason) == (grpc.StatusCode.UNAVAILABLE, True)
        with mlupool.inject("latency", seconds=0.05):
            start = time.monotonic()
            assert call(request).y.values == [1]
            assert time.monotonic() - start >= 0.05


def test_only_admins_inject_and_a_tenant_s_fault_spares_the_others():
    with (
        Configured(tenants={"boss": {"admin": True}, "a": {}, "b": {}}) as server,
        server.connect("a") as a,
        server.connect("b") as b,
    ):
        as_a = Injections(Target.from_environment(server.address, token_of("a")))
        for deed in (lambda: as_a.add("device-loss"), as_a.in_force, as_a.clear):
            with pytest.raises(mlupool.Refused, match="not an admin"):
                deed()
        as_boss = {"address": server.address, "token": token_of("boss")}
        with mlupool.inject("device-loss", tenant="a", **as_boss):
            kept = b.ops.abs(b.to_device(X))
            with pytest.raises(mlupool.Unavailable, match="injected"):
                a.ops.abs(X)
            assert kept.numpy().tolist() == [1, 4]
        with mlupool.inject("device-loss", nth=1, **as_boss), server.connect("a") as again:
            assert failures(lambda: again.ops.abs(X), 1) == [1]
            assert failures(kept.numpy, 1) == [1]


def test_an_injection_outlasts_its_device_s_process():
    with Server("--no-warm-up", "--inject", "out-of-memory") as server, raw.channel_to(server) as channel:
        with raw.Context(channel) as context:
            context.do(mark={})
            server.device().kill()
            assert next(context.responses).HasField("lost")
        with raw.Context(channel) as context:
            assert "injected" in context.ask(allocate={"address": raw.A, "size": 8}).error.reason


def test_the_command_adds_lists_and_clears(victim):
    def command(*words):
        env = {**os.environ, **victim.environment()}
        done = subprocess.run(
            [sys.executable, "-m", "mlupool", "inject", *words], env=env, capture_output=True, text=True
        )
        return done.stdout + done.stderr

    id, _, text = command("failed-launch", "nth=2", "device=0").partition(": ")
    assert text == "failed-launch nth=2 device=0\n"
    with mlupool.connect(victim.address, device=0) as pool:
        assert failures(lambda: pool.ops.abs(X), 3) == [2]
    assert command() == f"{id}: failed-launch nth=2 device=0 (struck 1 of 3 calls)\n"
    assert command("clear", id) == ""
    assert f"there is no injection {id}" in command("clear", id)


def test_the_embedded_server_takes_faults_from_the_environment(monkeypatch):
    monkeypatch.delenv("MLUPOOL_ADDRESS", raising=False)
    monkeypatch.setenv("MLUPOOL_INJECT", "out-of-memory nth=2; out-of-memory nth=3;")
    program = "from mlupool import cnrt; print([bool(cnrt.cnrtMalloc(8)[0]) for _ in range(4)])"
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
    assert output == "[False, True, True, False]\n"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "none of the faults"),
        ("latency", "needs seconds"),
        ("latency seconds=nan", "needs seconds"),
        ("device-loss seconds=1", "latency alone"),
        ("device-loss rate=1.5", "from 0 to 1"),
        ("device-loss rate=0", "above it"),
        ("device-loss nth=-1", "whole number"),
        ("device-loss often", "not KEY=VALUE"),
        ("device-loss operator=mluOpAbs", "a name such as"),
        ("device-loss device=2", "devices 0 to 1"),
        ("device-loss tenant=nobody", "none of that name"),
    ],
)
def test_a_bad_injection_is_refused(victim, text, reason):
    with pytest.raises(mlupool.Refused, match=reason):
        Injections(Target.from_environment(victim.address)).add(text)


def test_the_server_holds_the_rules_and_the_limit_itself(victim):
    pool = Injections(Target.from_environment(victim.address))
    with raw.channel_to(victim) as channel:
        inject = channel.unary_unary("/mlupool.v1.InjectionService/Inject", InjectRequest.SerializeToString)
        assert "names no fault" in raw.refusal(inject, InjectRequest())[1]
        request = InjectRequest(injection=injections.parse("latency seconds=1"))
        for _ in range(injections.MAX_INJECTIONS):
            inject(request)
        assert "the limit" in raw.refusal(inject, request)[1]
    pool.clear()
    assert pool.in_force() == []


@pytest.mark.parametrize(
    ("fault", "error"), [("out-of-memory", mlupool.OutOfMemory), ("failed-launch", mlupool.Fault)]
)
def test_a_deduced_call_is_struck_and_named_at_the_end_of_its_chain(pool, fault, error):
    with mlupool.inject(fault, operator="array.index", nth=2):
        good, bad, later = (pool.ops.abs(kept_boxes(pool)) for _ in range(3))
        with pytest.raises(error, match=r"Index: .*injected"):
            bad.numpy()
    assert good.numpy().tolist() == later.numpy().tolist() == BOXES[:KEPT].tolist()


def test_a_fault_drawn_for_a_postponed_call_strikes_when_that_runs(pool):
    with mlupool.inject("failed-launch", operator="sqrt", nth=1):
        struck, spared = missed_deadline(pool)
    with pytest.raises(mlupool.Fault, match="mluOpSqrt: the launch failed"):
        struck.numpy()
    assert spared.numpy().shape == (KEPT, 4)
