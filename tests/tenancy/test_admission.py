"""Who gets a context, on which devices, and after what wait."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from queue import SimpleQueue

import numpy as np
import pytest
from grpc import StatusCode

import mlupool
from mlupool import admin, cnrt
from mlupool.transport.channels import Target
from mlupool_proto.types.limits import MIB
from tests.support import long_kernels, raw
from tests.support.c_style import fails, ok
from tests.support.servers import eventually
from tests.support.tenants import Configured, bearer, token_of

X = {"x": {"values": [-1]}}
TENANTS = {
    "a": {"exclusive_devices": 3},
    "b": {},
    "few": {"contexts": 2},
    "slow": {"calls_per_second": 0.01},
    "thin": {"queued_work": "16 MiB"},
}
DEVICES = [{"count": 2}, {"model": "MLU370-X4"}]


@pytest.fixture(scope="module")
def shared():
    with Configured(tenants=TENANTS, devices=DEVICES, contexts=8) as server:
        yield server


@pytest.fixture
def channel(shared):
    with raw.channel_to(shared) as opened:
        yield opened


@pytest.fixture
def attach(channel):
    """Opens a context, and gives it `devices`, as the pool's ordinals. Each test starts with an empty pool."""
    with raw.Context(channel, bearer("a"), devices=3, exclusive=True, wait_seconds=20) as everything:
        uuids = [device.uuid for device in everything.welcome.devices]
        everything.finish()

    def attach(tenant="a", **wish):
        context = stack.enter_context(raw.Context(channel, bearer(tenant), **wish))
        context.devices = [uuids.index(device.uuid) for device in context.welcome.devices]
        return context

    with ExitStack() as stack:
        yield attach


def reason(code, call, *arguments, **keywords):
    found, sentence = raw.refusal(lambda: call(*arguments, **keywords))
    assert found == code, sentence
    return sentence


def test_contexts_go_to_the_least_loaded_of_their_model(attach):
    for _ in range(3):
        attach(ordinal=0)
    assert attach(devices=1, model="mlu590").devices == [1]
    assert attach(devices=2).devices == [1, 2]
    assert attach(model="MLU370-X4").devices == [2]
    assert attach().devices == [0, 1, 2]


def test_a_context_numbers_its_devices_from_zero(attach):
    context = attach(ordinal=2)
    context.send({"mark": {}, "ticket": 1})
    assert next(context.responses).device == 0
    context.send({"mark": {}}, device=1)
    assert "the context has 1" in reason(StatusCode.INVALID_ARGUMENT, next, context.responses)


@pytest.mark.parametrize(
    ("wish", "sentence"),
    [
        ({"devices": 4}, "asks for 4 devices, but the pool has 3"),
        ({"devices": 2, "model": "MLU370-X4"}, "the pool has 1 that match"),
        ({"model": "MLU1"}, "no device of model 'MLU1', but only MLU370-X4, MLU590"),
        ({"ordinal": 3}, "devices 0 to 2"),
        ({"wait_seconds": float("nan")}, "the wait is nan"),
    ],
)
def test_what_no_wait_could_give_is_refused_at_once(attach, wish, sentence):
    assert sentence in reason(StatusCode.OUT_OF_RANGE, attach, **{"wait_seconds": 100, **wish})


def test_an_exclusive_device_takes_nobody_else(attach, channel):
    early, alone = attach("b"), attach(exclusive=True, model="MLU370-X4")
    assert attach("b").devices == [0, 1]
    early.send({"mark": {}}, device=2)
    assert next(early.responses).lost.reason == "another context has device 2 to itself"
    lack = reason(StatusCode.RESOURCE_EXHAUSTED, attach, "b", ordinal=2, wait_seconds=0.05)
    assert lack.endswith("held exclusively, after a wait of 0.05 s")
    metadata = [*bearer("b"), ("mlupool-model", "MLU370-X4")]
    assert "held exclusively" in reason(
        StatusCode.UNAVAILABLE, raw.one_shot(channel, "Abs"), X, metadata=metadata
    )
    assert "`exclusive_devices` is 0" in reason(StatusCode.RESOURCE_EXHAUSTED, attach, "b", exclusive=True)
    alone.finish()
    assert raw.one_shot(channel, "Abs")(X, metadata=metadata).y.values == [1]


def test_the_line_is_served_in_order(attach, channel):
    def join(**wish):
        return raw.Context(channel, bearer("a"), welcomed=False, ordinal=0, wait_seconds=60, **wish)

    holder = attach("b", ordinal=0)
    with join(exclusive=True) as first:
        eventually(lambda: attach("b").devices == [1, 2])  # Others keep off the device that it waits for.
        with join(exclusive=True) as second:
            holder.finish()
            assert next(first.responses).welcome.devices
            first.finish()
            assert next(second.responses).welcome.devices


def test_a_removed_tenant_leaves_the_line():
    with (
        Configured(tenants={"a": {"monitor": True}, "b": {}}, contexts=1) as server,
        server.connect("a"),
        ThreadPoolExecutor(1) as thread,
    ):
        waiting = thread.submit(server.connect, "b")
        target = Target.from_environment(server.address, token_of("a"))
        eventually(lambda: any(one.waited_seconds > 0.1 for one in admin.status(target).line))
        server.reload(tenants={"a": {"monitor": True}})
        assert "tenant b was removed" in str(waiting.exception(10))
        assert not admin.status(target).line


def test_a_full_server_makes_a_client_wait(shared, attach):
    contexts = [attach("b") for _ in range(8)]
    with pytest.raises(mlupool.Unavailable, match=r"8 contexts, its limit, after a wait of 0\.1 s"):
        shared.connect("a", wait=0.1)
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(shared.connect, "a")
        contexts[0].finish()
        with waiting.result() as pool:
            assert pool.to_device([7]).numpy() == 7


def test_a_program_asks_through_its_environment(shared, attach, monkeypatch):
    attach("b", ordinal=0).do(mark={})
    for name, value in {
        "TOKEN": token_of("a"),
        "DEVICES": "2",
        "EXCLUSIVE": "1",
        "MODEL": "MLU590",
        "WAIT": "0",
    }.items():
        monkeypatch.setenv(f"MLUPOOL_{name}", value)
    with shared.as_default():
        fails(cnrt.cnrtGetDeviceCount(), cnrt.cnrtErrorNoDevice, "too few devices are free")
        monkeypatch.delenv("MLUPOOL_MODEL")
        assert ok(cnrt.cnrtGetDeviceCount()) == 2
        assert attach("b").devices == [0]


def test_one_shot_calls_count_as_contexts(shared, attach, channel):
    call = raw.one_shot(channel, "RoiAlignForward")
    request = {
        "input": raw.packed(long_kernels.MAP),
        "boxes": raw.packed(long_kernels.BOX),
        **long_kernels.ENDLESS,
    }
    attach("few")
    on_one_device = [*bearer("few"), ("mlupool-model", "MLU370-X4")]
    assert not call({**request, "sampling_ratio": 256}, metadata=on_one_device).status
    endless = call.future(request, metadata=on_one_device)
    long_kernels.busy_runner(shared)
    assert "its limit `contexts` is 2" in reason(StatusCode.RESOURCE_EXHAUSTED, attach, "few")
    assert "`contexts`" in reason(StatusCode.RESOURCE_EXHAUSTED, call, request, metadata=bearer("few"))
    attach("b")
    endless.cancel()
    eventually(lambda: raw.one_shot(channel, "Abs").future(X, metadata=bearer("few")).code() == StatusCode.OK)


def test_the_rate_of_calls(attach, channel):
    attach("slow")
    sentence = reason(StatusCode.RESOURCE_EXHAUSTED, raw.one_shot(channel, "Abs"), X, metadata=bearer("slow"))
    assert "its limit `calls_per_second` is 0.01" in sentence


def test_unread_one_shot_replies_count_as_queued_work(shared, attach, channel):
    request = {"x": raw.packed(np.ones(4 * MIB, np.float32))}
    call = raw.one_shot(channel, "Abs")
    for _ in range(2):
        assert not call(request, metadata=bearer("thin")).status
    # With probes, gRPC may widen its window until it takes in a whole reply that nobody reads.
    with raw.channel_to(shared, ("grpc.http2.bdp_probe", 0)) as narrow:
        unread = narrow.unary_stream("/mlupool.v1.MluOpService/Abs", raw.serializer("Abs"))
        stalled = unread(request, metadata=bearer("thin"))
        stalled.initial_metadata()  # It comes with the start of the reply.
        assert "`queued_work`" in call.future(X, metadata=bearer("thin")).details()
        assert call(X, metadata=bearer("b")).y.values == [1]
        stalled.cancel()
        eventually(lambda: call.future(X, metadata=bearer("thin")).code() == StatusCode.OK)


def test_a_request_that_never_comes_holds_up_no_other_call(attach, channel):
    attach("a")
    silence = SimpleQueue()
    stalled = channel.stream_unary("/mlupool.v1.MluOpService/Abs").future(
        iter(silence.get, None), metadata=bearer("b")
    )
    for _ in range(3):
        assert raw.one_shot(channel, "Abs")(X, metadata=bearer("b"), timeout=20).y.values == [1]
    silence.put(raw.serializer("Abs")(X))
    assert stalled.code() == StatusCode.OK
    silence.put(None)
