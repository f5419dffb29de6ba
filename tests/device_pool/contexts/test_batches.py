import pytest
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet
from hypothesis import given
from hypothesis import strategies as st

from mlupool_devices.contexts.batches import Batch, cut, parse
from mlupool_proto.v1.pool_pb2 import AttachRequest, Command

PIECES = [
    AttachRequest(commands=[{"free": 1}] * 3000).SerializeToString(),
    AttachRequest(commands=[{"write": {"data": bytes(70_000)}}], device=300, reset=True).SerializeToString(),
    b"\xf9\x01" + bytes(8) + b"\xfd\x01" + bytes(4),  # Unknown fields of fixed size.
]


def commands(parts):
    try:
        return [command for part in parts for command in AttachRequest.FromString(part).commands]
    except DecodeError:
        return None


def has_a_group(message):
    """Protobuf's parser skips this old kind of field, which the protocol does not use."""
    return any(field.wire_type == 3 for field in UnknownFieldSet(AttachRequest.FromString(message)))


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=12), max_size=6).map(b"".join))
def test_the_parts_mean_what_the_whole_does(message):
    try:
        parts = list(cut(memoryview(message)))
    except DecodeError:
        assert commands([message]) is None or has_a_group(message)
    else:
        assert b"".join(parts) == message
        assert commands(parts) == commands([message])


def test_a_batch_of_many_commands_is_cut_small():
    assert max(map(len, cut(memoryview(100 * PIECES[0])))) <= 32 << 10


@pytest.mark.parametrize("size", [1, 5000, 1 << 20])
def test_every_command_of_a_batch_parses_as_it_was_sent(size):
    plain, write = Command(relaunch=bytes(32)), Command(write={"data": b"\1" * size})
    sent = [write, plain, Command(relaunch=bytes(32), ticket=1), write]
    batch = Batch(memoryview(AttachRequest(commands=sent).SerializeToString()))
    assert batch.is_bulky == (size > 1)
    for expected, (command, refusal, data) in zip(sent, map(parse, batch.rest), strict=True):
        if data:
            command.write.data = bytes(data)
        assert (command, refusal) == (expected, None)
