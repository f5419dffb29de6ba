"""The Attach stream as pool.proto describes it, and the claims that the local socket accepts."""

import os
import socket
import struct

import numpy as np
import pytest
from grpc import StatusCode

from mlupool_proto.encoding import wire
from mlupool_proto.encoding.frames import FrameReader, frame, header
from mlupool_proto.types.limits import MAX_BATCH_BYTES, MIB, STAGING_BYTES
from mlupool_proto.v1.pool_pb2 import (
    CAUSE_FAULT,
    CAUSE_MALFORMED,
    CAUSE_UNAVAILABLE,
    AttachRequest,
    AttachResponse,
)
from tests.support import raw
from tests.support.raw import OPEN, A, B, abs_launch, region
from tests.support.servers import STREAM_CARRIERS, Server, eventually, frozen

X = np.array([-1, 2, -3, 4], np.float32)
INVALID = StatusCode.INVALID_ARGUMENT


def request(**fields):
    return AttachRequest(**fields).SerializeToString()


@pytest.fixture(params=STREAM_CARRIERS)
def channel(server, request):
    with raw.attach_channel(server, request.param) as opened:
        yield opened


def test_a_context_needs_only_launch_and_tickets(context):
    assert [device.model for device in context.welcome.devices] == ["MLU590"] * 2
    assert len({device.uuid for device in context.welcome.devices}) == 2
    context.do(device=1, allocate={"address": A, "size": 32, "data": X.tobytes()})
    context.do(device=1, launch=abs_launch(A, A + 16))
    assert context.read(A, 32, device=1) == X.tobytes() + abs(X).tobytes()
    assert context.ask(device=0, read=region(A, 1)).error.cause == CAUSE_FAULT


@pytest.mark.parametrize("channel", ["grpc"], indirect=True)  # A direct socket has no half-close.
def test_closing_the_clients_side_finishes_the_work_and_ends_the_holds(context):
    context.send(
        {"allocate": {"address": A, "size": 16, "data": X.tobytes()}},
        {"hold": {}, "ticket": 1},
        {"launch": abs_launch(A, A)},
        {"read": region(A, 16), "ticket": 2},
    )
    context.send({"mark": {}, "ticket": 3}, device=1)
    context.half_close()
    responses = list(context.responses)
    results = {result.ticket: result for response in responses for result in response.results}
    assert sorted(results) == [1, 2, 3] and results[2].data == [abs(X).tobytes()]
    assert context.responses.code() == StatusCode.OK
    assert not any(response.HasField("lost") for response in responses)


def test_a_device_that_dies_while_it_finishes_is_reported():
    with Server() as server, raw.channel_to(server) as channel, raw.Context(channel) as context:
        context.do(mark={})
        with frozen(device := server.device()):
            context.send({"mark": {}, "ticket": 1})
            context.half_close()
            eventually(lambda: context.requests.empty())
            raw.Context(channel).__exit__()  # A round trip on the same connection, behind the close.
            device.kill()
        assert [response.lost.cause for response in context.responses] == [CAUSE_UNAVAILABLE]


def test_a_reset_drops_memory_work_and_fault_on_one_device(context):
    for device in (0, 1):
        context.do(device=device, allocate={"address": A, "size": 4, "data": b"kept"})
    context.send({"free": B})
    assert context.ask(hold={}).error.cause == CAUSE_FAULT
    context.send({"inspect": {}, "ticket": 1})
    context.send({"mark": {}, "ticket": 2}, reset=True)
    assert next(context.responses).reset
    assert not context.result(2).HasField("error") and not context.results
    assert "none of this context's allocations" in context.ask(read=region(A, 4)).error.reason
    assert context.read(A, 4, device=1) == b"kept"


@pytest.mark.parametrize(
    ("requests", "code", "sentence"),
    [
        ([request(device=1)], INVALID, "must hold `open` alone"),
        ([OPEN + request(commands=[{"mark": {}}])], INVALID, "must hold `open` alone"),
        ([b"\xff"], INVALID, "not a valid AttachRequest"),
        ([request(open={"protocol_version": 2})], StatusCode.FAILED_PRECONDITION, "version 2"),
        ([OPEN, request(device=2)], INVALID, "for device 2, but the context has 2"),
        ([OPEN, b"\x22\x05\x01"], INVALID, "not a valid Envelope"),
        # Between the front and a device, these bytes would point into shared memory.
        ([OPEN, struct.pack("<xBI", 0, 0)], INVALID, "not a valid Envelope"),
        ([OPEN, bytes(MAX_BATCH_BYTES + 1)], StatusCode.RESOURCE_EXHAUSTED, "above the limit"),
    ],
)
def test_a_request_that_cannot_be_routed_ends_the_call(channel, requests, code, sentence):
    found, reason = raw.refusal(list, channel.stream_stream(raw.ATTACH)(iter(requests)))
    assert found == code and sentence in reason


def test_an_empty_message_is_a_request_on_grpc_and_a_ping_on_the_direct_socket(server):
    with raw.channel_to(server) as channel:
        assert raw.refusal(list, channel.stream_stream(raw.ATTACH)(iter([b"", OPEN])))[0] == INVALID
    assert len(list(raw.attach_channel(server, "direct").stream_stream(raw.ATTACH)(iter([b"", OPEN])))) == 1


def test_a_call_with_no_requests_or_empty_batches_ends_well(channel):
    attach = channel.stream_stream(raw.ATTACH)
    assert list(attach(iter([]))) == []
    assert len(list(attach(iter([OPEN, b"", request(device=1), b""])))) == 1


def test_a_batch_of_the_largest_size_is_taken(context):
    data = np.random.default_rng(0).bytes(MAX_BATCH_BYTES - 35)
    batch = request(commands=[{"allocate": {"address": A, "size": len(data), "data": data}}])
    batch += wire.field(15, bytes(MAX_BATCH_BYTES - len(batch) - 2))
    assert len(batch) == MAX_BATCH_BYTES
    context.requests.put(batch)
    assert context.read(A + MIB, 2 * MIB) == data[MIB : 3 * MIB]


def test_a_command_that_does_not_parse_loses_the_device_until_a_reset(context):
    context.requests.put(wire.entry(b"\xff"))
    lost = next(context.responses).lost
    assert (lost.cause, lost.reason) == (CAUSE_MALFORMED, "a batch is not a valid AttachRequest")
    context.send({"mark": {}, "ticket": 1})
    assert next(context.responses).HasField("lost")
    context.send(reset=True)
    assert all(response.HasField("lost") for response in iter(lambda: _unless_reset(context), None))
    assert context.do(mark={}).time


def _unless_reset(context):
    return None if (response := next(context.responses)).reset else response


def test_a_bad_claim_is_hung_up_on_and_takes_nothing(context):
    context.do(allocate={"address": A, "size": 4, "data": b"kept"})
    secret = context.welcome.secret
    for wrong, device in [(b"", 0), (bytes(16), 0), (secret[:-1], 0), (secret, 2), (bytes(1000), 0)]:
        with raw.claim(context.welcome, wrong, device) as connection:
            assert socket.recv_fds(connection, 1, 1)[:2] == (b"", [])
    assert context.read(A, 4) == b"kept"


def test_a_secret_ends_with_its_context(context):
    with raw.claim(context.welcome, context.welcome.secret) as connection:
        assert connection.recv(1) == b"\0"
        context.half_close()
        assert list(context.responses) == []
        assert connection.recv(1) == b""
    with raw.claim(context.welcome, context.welcome.secret) as connection:
        assert connection.recv(1) == b""


def test_a_claimed_device_takes_no_batches_from_the_stream(context):
    with raw.claim(context.welcome, context.welcome.secret) as connection:
        assert connection.recv(1) == b"\0"
        context.send({"mark": {}, "ticket": 1})
        assert "was claimed on the local socket" in next(context.responses).lost.reason


def staged_read(offset):
    allocate = {"allocate": {"address": A, "size": 8}}
    return frame(request(commands=[allocate, {"read": {**region(A, 8), "staged_at": offset}, "ticket": 1}]))


def staged_call(offset):
    call = {"id": 1, "operands": [{}, {}], "staged_at": offset}
    prepare = {"id": 1, "launch": raw.abs_launch(A, A)}
    return frame(request(commands=[{"prepare": prepare}, {"call": call, "ticket": 1}]))


@pytest.mark.parametrize(
    ("sent", "sentence"),
    [
        (header(MAX_BATCH_BYTES + 1), "above the limit"),
        (frame(b"\xff"), "not a valid AttachRequest"),
        (frame(bytes(6)), "not a valid AttachRequest"),
        (staged_read(STAGING_BYTES - 7), "not in a staging buffer"),
        (staged_read(2**64 - 1), "not in a staging buffer"),
        (staged_call(STAGING_BYTES - 15), "stages 16 bytes, but the staging buffer has 15"),
        (staged_call(2**64 - 1), "not in a staging buffer"),
    ],
    ids=range(7),
)
def test_bad_bytes_on_the_local_socket_get_a_reason(context, sent, sentence):
    with raw.claim(context.welcome, context.welcome.secret) as connection:
        (fd,) = socket.recv_fds(connection, 1, 1)[1]
        with os.fdopen(fd, "r+b") as staging, pytest.raises(PermissionError):
            staging.truncate(0)
        connection.sendall(sent)
        assert sentence in str(AttachResponse.FromString(FrameReader().receive(connection)))
