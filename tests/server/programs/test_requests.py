"""A request means what protobuf says that it means, though its elements are never parsed."""

import struct
import tracemalloc

import numpy as np
import pytest
from google.protobuf.message import DecodeError
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mlupool_proto.encoding import wire
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Error, Malformed
from mlupool_proto.types.limits import MAX_FIELDS, MIB
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.mluop_service_pb2 import AbsRequest, AbsResponse
from mlupool_proto.v1.tensor_pb2 import Tensor
from mlupool_server.programs import elements, requests, responses

ABS = catalog.operators("mluop")["abs"]
X, VALUES, DATA = AbsRequest.X_FIELD_NUMBER, Tensor.VALUES_FIELD_NUMBER, Tensor.DATA_FIELD_NUMBER


def unpacked(value):
    return struct.pack("<Bd", VALUES << 3 | 1, value)


def check(request):
    return requests.read(ABS, memoryview(request))[0].check(MLU590, (), ())


def stored(request):
    """The shape and bytes of `x` as the device would get them, or why it would not."""
    try:
        shot = check(request)
        staging = memoryview(bytearray(shot.carried_bytes))
        elements.copy(shot.carried.values(), memoryview(request), staging)
    except DecodeError:
        return "invalid"
    except Error as error:
        return error.reason
    return shot.plan.call.specs["x"].dims, staging.tobytes()


NUMBERS = st.integers(-9, 9)
TENSOR_FIELDS = st.one_of(
    st.lists(NUMBERS, max_size=2).map(lambda values: wire.field(VALUES, np.float64(values).tobytes())),
    st.lists(NUMBERS, max_size=2).map(lambda values: wire.field(DATA, np.float32(values).tobytes())),
    NUMBERS.map(unpacked),
    st.sampled_from(
        [Tensor(dims=[2]).SerializeToString(), wire.field(VALUES, bytes(9)), wire.field(9, b"?")]
    ),
)
TENSORS = st.lists(TENSOR_FIELDS, max_size=3).map(lambda fields: wire.field(X, b"".join(fields)))


@settings(max_examples=500)
@given(st.lists(TENSORS | st.just(wire.field(99, b"?")), max_size=3), st.sampled_from([None] * 5 + [-1]))
@example([wire.field(X, wire.opening(DATA, 4)), wire.field(99, b"?")], None)
def test_fields_that_are_repeated_unpacked_or_cut_mean_what_protobuf_says(fields, length):
    request = b"".join(fields)[:length]
    try:
        parsed = AbsRequest.FromString(request)
    except DecodeError:
        assert stored(request) == "invalid"
        return
    found = stored(request)
    assert found == stored(parsed.SerializeToString())
    if isinstance(found, tuple):
        assert found[1] == (parsed.x.data or np.float32(parsed.x.values).tobytes())


def test_a_request_with_too_many_fields_is_refused():
    with pytest.raises(Malformed, match="AbsRequest has more than 16384 fields"):
        check(wire.field(X, unpacked(1) * MAX_FIELDS))


@pytest.mark.parametrize("field", ["data", "values"])
def test_a_large_tensor_is_copied_only_to_the_staging_buffer_and_from_there_to_the_response(field):
    x = np.arange(2 * MIB + 3, dtype=np.float32)
    tensor = {"dtype": "MLUOP_DTYPE_FLOAT", "dims": x.shape, field: x.tobytes() if field == "data" else x}
    request, staging = AbsRequest(x=tensor).SerializeToString(), memoryview(bytearray(x.nbytes))
    tracemalloc.start()
    try:
        elements.copy(check(request).carried.values(), memoryview(request), staging)
        assert tracemalloc.get_traced_memory()[1] < MIB
        head = responses.head(AbsResponse.Y_FIELD_NUMBER, dtypes.FLOAT, x.shape, field == "data")
        response = responses.join([(head, dtypes.FLOAT, staging)], field == "data", 2 * x.nbytes)
        assert tracemalloc.get_traced_memory()[1] < len(response) + MIB
    finally:
        tracemalloc.stop()
    assert AbsResponse.FromString(response) == AbsResponse(y=tensor)
