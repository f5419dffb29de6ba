"""A large response is written in short steps, and is the message that protobuf would have encoded."""

from io import BytesIO

import numpy as np
import pytest

from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries import catalog
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.mluop_service_pb2 import AbsRequest, AbsResponse
from mlupool_proto.v1.pool_pb2 import Result
from mlupool_server.one_shots.messages import OneShot


@pytest.mark.parametrize("field", ["data", "values"])
def test_a_large_response_is_written_in_steps(field):
    x = np.arange(MIB + 3, dtype=np.float32)
    tensor = {"dtype": "MLUOP_DTYPE_FLOAT", "dims": x.shape, field: x.tobytes() if field == "data" else x}
    call = OneShot(array_form(catalog.operators("mluop")["abs"]), AbsRequest(x=tensor), MLU590)
    encoded = BytesIO()
    steps = call.respond(encoded, AbsResponse.DESCRIPTOR, Result(data=[x.tobytes()]), shapes_only=False)
    ends = [0, *(encoded.tell() for _ in steps), encoded.tell()]
    assert max(np.diff(ends)) <= MIB
    assert AbsResponse.FromString(encoded.getvalue()) == AbsResponse(y=tensor)
