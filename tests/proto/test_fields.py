from google.protobuf.message import DecodeError
from hypothesis import given
from hypothesis import strategies as st

from mlupool_proto.encoding import fields, wire
from mlupool_proto.v1.pool_pb2 import AttachRequest, Command, Write

PATH = AttachRequest.COMMANDS_FIELD_NUMBER, Command.WRITE_FIELD_NUMBER, Write.DATA_FIELD_NUMBER


def joined(*pieces):
    return st.lists(st.one_of(*pieces, st.binary(max_size=3)), max_size=4).map(b"".join)


def encoded(kind, **values):
    return st.just(kind(**values).SerializeToString())


WRITES = joined(encoded(Write, region={"size": 3}), encoded(Write, data=b"abc"), encoded(Write, data=b"de"))
COMMANDS = joined(encoded(Command, ticket=7), WRITES.map(lambda write: wire.field(PATH[1], write)))
REQUESTS = joined(encoded(AttachRequest, device=300), COMMANDS.map(wire.entry))


def parsed(message):
    try:
        return AttachRequest.FromString(message)
    except DecodeError:
        return None


def test_the_data_of_a_write_is_not_copied():
    message = wire.entry(wire.command(at_once=True, write={"region": {"size": 3}, "data": b"abc"}))
    rest, data = fields.detach(memoryview(message), *PATH)
    assert (data, data.obj) == (b"abc", message)
    assert rest == wire.entry(wire.command(at_once=True, write={"region": {"size": 3}}))


def test_a_field_after_many_others_is_left():
    assert fields.detach(memoryview(100 * wire.entry(wire.command(write={"data": b"abc"}))), *PATH) is None


@given(REQUESTS)
def test_the_two_parts_mean_what_the_whole_does(message):
    if found := fields.detach(memoryview(message), *PATH):
        if (request := parsed(found[0])) is not None:
            request.commands[-1].write.data = bytes(found[1])
        assert request == parsed(message)
