"""A command that is recognized by its template does what parsing it would have done."""

import numpy as np
import pytest

from mlupool_proto.encoding import wire
from mlupool_proto.v1.pool_pb2 import Call, Command, Operand
from tests.support.raw import A, Context, abs_launch, channel_to


@pytest.fixture
def context(server):
    with channel_to(server) as channel, Context(channel) as opened:
        opened.do(prepare={"id": 1, "launch": abs_launch(A, A)})
        yield opened


def floats(value, count=4):
    return np.full(count, value, np.float32).tobytes()


def call(value, count=4, **fields):
    return wire.command(call={"id": 1, "operands": [{"data": floats(value, count)}, {}]}, **fields)


def ask(context, *commands):
    """Sends them in one batch, each with its ticket first."""
    entries = [wire.entry_opening(len(one), ticket) + one for ticket, one in enumerate(commands, 1)]
    context.requests.put(b"".join(entries))
    return [context.result(ticket) for ticket in range(1, len(commands) + 1)]


def test_calls_that_wait_together_each_keep_their_own_data(context):
    context.send({"hold": {}, "ticket": 99})
    results = ask(context, call(-1), call(-2), call(-3), wire.command(release=99))
    assert [result.data for result in results[:3]] == [[floats(1)], [floats(2)], [floats(3)]]


def test_a_command_that_only_starts_alike_is_parsed(context):
    _, stripped, short, same = ask(context, call(-1), call(-2, shapes_only=True), call(-3, 3), call(-4))
    assert (stripped.data, same.data) == ([], [floats(4)])
    assert "16 bytes" in short.error.reason


def test_the_last_of_a_repeated_field_counts(context):
    def twice(first, last):
        data = b"".join(Operand(data=floats(value)).SerializeToString() for value in (first, last))
        operands = wire.field(Call.OPERANDS_FIELD_NUMBER, data) + wire.field(Call.OPERANDS_FIELD_NUMBER, b"")
        return wire.field(Command.CALL_FIELD_NUMBER, Call(id=1).SerializeToString() + operands)

    assert [result.data for result in ask(context, twice(-1, -1), twice(-2, -3))] == [
        [floats(1)],
        [floats(3)],
    ]


def test_a_template_ends_with_its_prepared_launch_and_with_its_queue(context):
    mark = wire.command(queue=3, mark={})
    context.do(queue=3, create_queue={})
    ends = wire.command(forget=1), wire.command(queue=3, destroy_queue={})
    *before, late_call, late_mark = ask(context, call(-1), mark, call(-1), mark, *ends, call(-1), mark)
    assert not any(result.HasField("error") for result in before)
    assert "not prepared" in late_call.error.reason
    assert "destroyed" in late_mark.error.reason


def test_the_last_of_a_repeated_ticket_counts(context):
    for first in (50, 2):
        context.requests.put(wire.entry(wire.command(ticket=first) + wire.command(ticket=50, mark={})))
        assert not context.result(50).HasField("error")
    assert not context.results
