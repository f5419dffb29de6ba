import time

import pytest
from google.protobuf.message import DecodeError

from mlupool_proto.encoding import parsing, wire
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import MAX_FIELDS, MAX_RANK, MAX_TENSOR_LIST, MIB
from mlupool_proto.v1.megdnn_pb2 import Concat
from mlupool_proto.v1.megdnn_service_pb2 import ConcatRequest
from mlupool_proto.v1.pool_pb2 import Call, Command
from mlupool_proto.v1.tensor_pb2 import Tensor, TensorDescriptor


def list_field(kind):
    return next(field for field in kind.DESCRIPTOR.fields if field.is_repeated and field.message_type)


def tensors(encoded, times=1):
    return wire.field(list_field(ConcatRequest).number, encoded) * times


def operands(count):
    return wire.field(Command.CALL_FIELD_NUMBER, wire.field(Call.OPERANDS_FIELD_NUMBER, b"") * count)


COSTLY = {
    "empty operands": lambda: (Command, operands(2_000_000)),
    "empty tensors": lambda: (ConcatRequest, tensors(b"", 30 * MIB)),
    "packed dims": lambda: (ConcatRequest, tensors(wire.field(Tensor.DIMS_FIELD_NUMBER, bytes(60 * MIB)))),
    "dims of many": lambda: (
        ConcatRequest,
        tensors(wire.field(Tensor.DIMS_FIELD_NUMBER, bytes(60_000)), 1000),
    ),
    "unpacked dims": lambda: (ConcatRequest, tensors(b"\x10\x00" * MIB)),
    "one field again and again": lambda: (Command, wire.command(mark={}) * MIB),
    "unknown fields": lambda: (Command, wire.field(999, b"") * MIB),
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_message_of_too_many_fields_is_refused_before_it_is_parsed(name):
    kind, encoded = COSTLY[name]()
    start = time.thread_time()
    with pytest.raises(Malformed, match=f"more than {MAX_FIELDS} fields"):
        parsing.parse(kind, encoded)
    assert time.thread_time() - start < 0.1


def test_the_limit_is_exact():
    assert len(parsing.parse(Command, operands(MAX_FIELDS - 1)).call.operands) == MAX_FIELDS - 1
    with pytest.raises(Malformed):
        parsing.parse(Command, operands(MAX_FIELDS))


@pytest.mark.parametrize("number", [Tensor.DATA_FIELD_NUMBER, Tensor.VALUES_FIELD_NUMBER])
def test_bulk_data_is_not_counted(number):
    encoded = tensors(wire.field(number, b"\x0a\x00" * MIB), 4)
    assert parsing.parse(ConcatRequest, encoded) == ConcatRequest.FromString(encoded)


def test_the_longest_list_of_the_largest_descriptors_is_within_the_limit():
    one = TensorDescriptor(
        layout=1, dtype=1, onchip_dtype=1, dims=[1 << 30] * MAX_RANK, strides=[-1] * MAX_RANK
    )
    message = Concat(**{list_field(Concat).name: [one] * MAX_TENSOR_LIST})
    assert parsing.parse(Concat, message.SerializeToString()) == message


@pytest.mark.parametrize(
    "encoded",
    [b"\x0b" + b"\x08\x00" * MIB + b"\x0c", operands(MIB)[:9000] + b"\xff" * MIB],
    ids=["group", "junk"],
)
def test_a_large_message_that_cannot_be_counted_is_invalid(encoded):
    with pytest.raises(DecodeError):
        parsing.parse(Command, encoded)
