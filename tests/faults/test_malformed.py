"""Whatever a context sends, it gets answers in plain words, and the server and the others carry on."""

from collections import Counter
from random import Random
from threading import Event

import grpc
import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

import mlupool
from mlupool_proto.types.dtypes import FLOAT, INT32
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Command
from tests.faults.wild_calls import binding_sources, wild_call
from tests.support import raw
from tests.support.messages import DAMAGE, damaged, messages
from tests.support.raw import A, B, C, abs_launch, deduced, read_array
from tests.support.servers import STREAM_CARRIERS, Server, eventually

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


@pytest.mark.parametrize(
    ("timing", "names", "count"),
    [("only", None, 2000), ("host", ["array.argsort", "array.reshape", "array.concat", "megdnn.tile"], 1000)],
)
def test_wild_deduced_calls_end_in_results_or_plain_errors(timing, names, count):
    """A timing-only device deduces every operator without its kernel. Only the other can read a binding's elements."""
    causes = Counter()
    with (
        Server("--timing", timing, "--time-limit", "5" if names else "0.001", "--no-warm-up") as server,
        raw.channel_to(server) as channel,
        raw.Context(channel) as context,
    ):
        context.do(allocate={"address": A, "size": 1 << 24, "zeroed": True})
        context.do(allocate={"address": B, "size": 1 << 24, "data": binding_sources(), "zeroed": True})
        room = context.do(inspect={}).free_memory
        for seed in range(count):
            call = wild_call(Random(seed), names)
            made = {operand.address for operand in call.operands if not A <= operand.address < C}
            reads = [{**read_array(address, 64), "ticket": 2, "shapes_only": True} for address in made]
            context.send(
                {"call": call, "ticket": 1}, *reads, *({"free": address, "ticket": 2} for address in made)
            )
            error = context.result(1).error
            assert "internal error" not in error.reason, seed
            causes[error.cause] += 1
        context.do(mark={})
        assert context.do(inspect={}).free_memory == room and not server.complaints()
    assert len(causes) >= 4 and causes[0] > count / 20


def with_bindings(command, *entries):
    call = command["call"]
    call["deduce"]["bindings"] = [
        {"array": {"name": "times", "dtype": INT32}, "entry": one} for one in entries
    ]
    call["operands"][1:1] = [{"address": A}] * len(entries)
    return command


X = A, FLOAT, [2]


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (deduced("array.arithmetic", [C], x=X, z=X), "'z' is no input of array.arithmetic"),
        (deduced("array.concat", [C], arrays=X), "arrays has 0 tensors"),
        (deduced("array.concat", [C], **{"arrays[0]": X, "arrays[2]": X}), "'arrays[2]' is no input"),
        (deduced("array.arithmetic", [C], [{"name": "mode", "text": "+" * 999}], x=X), "has 999 characters"),
        (
            with_bindings(deduced("megdnn.tile", [C], [{"name": "times", "integers": [2]}], src=X), None, 0),
            "both whole and by its entries",
        ),
        (
            deduced(
                "kneron.upsample_zero_fill",
                [C],
                [{"name": "upsample_scale", "integer": 2}],
                x=(A, FLOAT, [1, 0, 2**63 - 1, 1]),
            ),
            "would have an extent of",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_deduced_call_names_its_cause(send, command, reason):
    (result,) = send(AttachRequest(commands=[{**command, "ticket": 1}]).SerializeToString(), 1)
    assert reason in result.error.reason
