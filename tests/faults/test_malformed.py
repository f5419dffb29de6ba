"""Whatever a context sends, it gets answers in plain words, and the server and the others carry on."""

from collections import Counter
from threading import Event

import grpc
import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import mlupool
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Command
from tests.support import raw
from tests.support.messages import DAMAGE, damaged, messages
from tests.support.raw import A, B, abs_launch
from tests.support.servers import STREAM_CARRIERS, eventually

OPENING = AttachRequest(
    commands=[
        {"allocate": {"address": A, "size": 4096}},
        {"allocate": {"address": B, "size": 16}},
        {"create_queue": {}, "queue": 3},
        {"prepare": {"id": 1, "launch": abs_launch(A, B)}},
    ]
).SerializeToString()


@pytest.fixture(scope="module", params=STREAM_CARRIERS)
def stream_carrier(request):
    return request.param


@pytest.fixture(scope="module")
def send(victim, stream_carrier):
    """Runs a batch in a context of its own, and checks that it harmed nobody.

    The end of the requests breaks a direct socket, so there it comes only after that many `results`.
    """
    kept = np.arange(4096, dtype=np.float32)
    with (
        raw.attach_channel(victim, stream_carrier) as channel,
        mlupool.connect(victim.address, device=0) as pool,
    ):
        attach = channel.stream_stream(raw.ATTACH, response_deserializer=AttachResponse.FromString)
        on_device = pool.to_device(-kept)
        room, complaints = pool.memory_info(), victim.complaints()

        def send(batch, results=0):
            def requests():
                yield from (raw.OPEN, OPENING, batch)
                if results and stream_carrier == "direct":
                    answered.wait()

            answered, found = Event(), []
            try:
                for response in attach(requests(), timeout=60):
                    found += response.results
                    if len(found) >= results:
                        answered.set()
                return found
            finally:
                answered.set()
                assert np.array_equal(pool.ops.abs(on_device).numpy(), kept)
                assert victim.complaints() == complaints

        yield send
        eventually(lambda: pool.memory_info() == room)


@settings(max_examples=150, phases=[Phase.explicit, Phase.generate])
@given(st.lists(messages(Command.DESCRIPTOR), min_size=1, max_size=8))
@example([{"relaunch": b""}, {"fail": ""}, {}])
def test_every_command_gets_one_result(send, stream_carrier, commands):
    """With tickets no failure sticks, so each command is tried."""
    if stream_carrier == "direct":  # Only gRPC's half-close ends a hold that nobody releases.
        commands = [command for command in commands if "hold" not in command]
    commands = [{**command, "ticket": ticket} for ticket, command in enumerate(commands, 1)]
    results = send(AttachRequest(commands=commands).SerializeToString(), len(commands))
    assert Counter(result.ticket for result in results) == Counter(range(1, len(commands) + 1))
    assert all(result.error.cause and result.error.reason for result in results if result.HasField("error"))


@settings(max_examples=60, phases=[Phase.generate])
@given(
    st.lists(messages(Command.DESCRIPTOR), max_size=8),
    DAMAGE,
)
def test_repeated_tickets_and_damaged_bytes(send, commands, damage):
    try:
        send(damaged(AttachRequest(commands=commands), damage))
    except grpc.RpcError as error:
        assert error.code() == grpc.StatusCode.INVALID_ARGUMENT
