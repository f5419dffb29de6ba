"""What the front holds for a tenant's contexts stays within the tenant's limits."""

import time
from contextlib import ExitStack, suppress

import grpc
import pytest
from grpc import StatusCode

from mlupool_proto.types.limits import MIB
from mlupool_server.flow_control.outbox import _STALL_SECONDS
from tests.support import raw
from tests.support.servers import STREAM_CARRIERS, eventually, resident
from tests.support.tenants import Configured, bearer

READS = [{"read": raw.region(raw.A, 2 * MIB), "ticket": ticket} for ticket in range(1, 41)]


@pytest.fixture
def small():
    with Configured(tenants={"a": {"queued_work": "64 MiB"}, "b": {}}) as server:
        yield server


@pytest.fixture(params=STREAM_CARRIERS)
def attach(small, request):
    def attach(tenant="a", **opening):
        return stack.enter_context(raw.Context(channel, bearer(tenant), resumable=True, **opening))

    # With probes, gRPC may widen its window until it takes in replies that nobody reads.
    with (
        raw.attach_channel(small, request.param, ("grpc.http2.bdp_probe", 0)) as channel,
        ExitStack() as stack,
    ):
        yield attach


def holding(context):
    context.do(allocate={"address": raw.A, "size": 2 * MIB})
    return context


def downloaded(context, count):
    holding(context).send(*READS[:count])
    for ticket in range(1, count + 1):
        assert len(context.result(ticket).data[0]) == 2 * MIB
    return context


def resumption(context, received):
    return {"secret": context.welcome.secret, "epoch": context.welcome.epoch, "received": received}


@pytest.mark.parametrize("resends", [False, True], ids=["kept", "to be sent again"])
def test_responses_that_are_never_reported_are_not_all_kept(small, attach, resends):
    before = resident(small.front)
    for context in [attach() for _ in range(12)]:  # Once responses have lain unread, no more may open.
        downloaded(context, 15)
        if resends:
            with suppress(grpc.RpcError):  # Its copies are gone.
                attach(resume=resumption(context, 1))
    assert resident(small.front) - before < 300 * MIB  # 360 MiB were sent, and each context has buffers too.


def test_only_a_resume_that_needs_a_dropped_copy_fails(attach):
    other_tenant, light = downloaded(attach("b"), 15), downloaded(attach(), 1)
    first, second, *_ = [downloaded(attach(), 15) for _ in range(4)]
    for context in (other_tenant, light):
        assert len(
            attach("b" if context is other_tenant else "a", resume=resumption(context, 0)).result(1).data
        )
    assert attach(resume=resumption(first, 16)).do(mark={}).time
    code, reason = raw.refusal(lambda: attach(resume=resumption(second, 0)))
    assert code == StatusCode.NOT_FOUND and "`queued_work`" in reason


def test_a_move_that_needs_a_dropped_copy_leaves_the_context_where_it_is(small, attach):
    first, *_ = [downloaded(attach(), 15) for _ in range(4)]
    code, reason = raw.refusal(lambda: attach(resume={**resumption(first, 0), "voluntary": True}))
    assert code == StatusCode.ABORTED and "`queued_work`" in reason
    assert first.read(raw.A, 4) == bytes(4)
    assert attach(resume={**resumption(first, 17), "voluntary": True}).do(mark={}).time
    assert not any(map(small.events, ("refused", "context_resumed", "context_ended")))


def test_a_tenant_whose_contexts_do_not_read_gets_no_more_of_them(attach):
    def refusal():
        try:
            attach().send(close=True)
        except grpc.RpcError as error:
            return error.details()

    # The front holds at least 6 MiB for each: one response unsent, and one being written, which counts twice.
    stalled = [holding(attach()) for _ in range(12)]
    for context in stalled:
        context.send(*READS[:10])
    assert "unread, and its limit `queued_work`" in eventually(refusal)
    assert attach("b").do(mark={}).time
    for context in stalled[:9]:
        assert all(len(context.result(ticket).data[0]) == 2 * MIB for ticket in range(1, 11))
    assert refusal() is None


def test_a_device_that_dies_behind_unread_responses_is_reported(small, attach):
    context = holding(attach())
    # These use up what may be unconfirmed. Two more fill the outbox, and then the device's channel closes.
    context.send(*READS[:16])
    context.result(16)
    for ticket in range(100, 102):
        context.send({"mark": {}, "ticket": ticket})
        time.sleep(0.2)  # Nothing shows that a response has reached the front.
    small.device().kill()
    eventually(lambda: "device 0 was killed" in small.log())
    context.send(received=17)
    assert any(response.HasField("lost") for response in context.responses)


def test_contexts_that_leave_little_unread_keep_out_no_other(attach):
    for _ in range(8):
        holding(attach()).send(*({"read": raw.region(raw.A, 200_000), "ticket": one} for one in range(1, 9)))
    time.sleep(_STALL_SECONDS + 0.5)  # Nothing shows that they count as stalled.
    assert attach().do(mark={}).time


def test_resuming_gets_no_batch_past_a_device_that_takes_none(attach):
    write = {"write": {**raw.region(raw.A, 2 * MIB), "data": bytes(2 * MIB)}, "queue": 3}
    first = holding(attach())
    first.send({"create_queue": {}, "queue": 3}, {"hold": {}, "queue": 3, "ticket": 1})
    first.result(1)  # Or the first resume could overtake the hold.
    counts, context = [], first
    # A resume may overtake the write before it, many times in a row, so a low count that stands still proves nothing.
    while len(counts) < 20 or len(set(counts[-20:])) > 1 or counts[-1] <= 4:
        assert len(counts) < 2000, "the server takes no batches"
        assert max(counts, default=0) < 60, "the server keeps taking batches"
        context.send(write)
        context = attach(resume=resumption(first, 0))
        counts.append(context.welcome.received)
