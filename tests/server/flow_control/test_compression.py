"""Compressed requests work, and are inflated no further than their method's limit."""

import asyncio
import zlib

import numpy as np
import pytest
from grpc import Compression, StatusCode

from mlupool_proto.encoding import wire
from mlupool_proto.types.limits import MAX_BATCH_BYTES, MAX_ONE_SHOT_BYTES, MIB
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse
from mlupool_server.flow_control.compression import Inflater
from tests.support import raw
from tests.support.costs import cost_to
from tests.support.tenants import bearer

A = bearer("a")


@pytest.mark.parametrize("compression", [Compression.Gzip, Compression.Deflate])
@pytest.mark.parametrize("count", [1000, 300_000])
def test_a_stock_client_may_compress(channel, compression, count):
    x = np.arange(count, dtype=np.float32) % 7
    response = raw.one_shot(channel, "Abs")({"x": raw.packed(-x)}, metadata=A, compression=compression)
    assert response.y.data == x.tobytes()

    commands = [{"allocate": {"address": raw.A, "size": x.nbytes, "data": x.tobytes()}}]
    batch = AttachRequest(commands=[*commands, {"read": raw.region(raw.A, x.nbytes), "ticket": 1}])
    attach = channel.stream_stream(raw.ATTACH, response_deserializer=AttachResponse.FromString)
    *_, last = attach(iter([raw.OPEN, batch.SerializeToString()]), metadata=A, compression=compression)
    assert last.results[0].data[0] == x.tobytes()


@pytest.mark.parametrize(
    ("path", "before", "limit"),
    [
        ("/grpc.health.v1.Health/Check", [], 1024),
        ("/grpc.health.v1.Health/Watch", [], 1024),
        ("/mlupool.v1.AdminService/GetStatus", [], 32768),
        ("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", [], 32768),
        (raw.ATTACH, [], 32768),
        (raw.ATTACH, [raw.OPEN], MAX_BATCH_BYTES),
    ],
)
def test_a_request_is_inflated_only_to_its_methods_limit(shared, channel, path, before, limit):
    bomb = zlib.compress(wire.field(1, b"x" * 60 * MIB))  # The server goes by a message's first bytes.
    with cost_to(shared.front) as cost:
        call = channel.stream_stream(path)(iter([*before, bomb]), metadata=A, timeout=20)
        assert raw.ending(call) == StatusCode.RESOURCE_EXHAUSTED
    assert f"above the limit of {limit} bytes" in call.details() and cost.memory < 32 * MIB


def test_a_concat_of_millions_of_empty_tensors_is_refused_unparsed(shared, channel):
    concat = channel.unary_unary("/mlupool.megdnn.v1.MegDnnService/Concat")
    concat(b"", metadata=A)
    with cost_to(shared.front) as cost:
        call = concat.future(wire.field(1, b"") * (63 * MIB // 2), metadata=A, compression=Compression.Gzip)
        assert call.code() == StatusCode.INVALID_ARGUMENT and "more than 16384 fields" in call.details()
    assert cost.seconds < 0.1 and cost.memory < 2.2 * MAX_ONE_SHOT_BYTES


@pytest.mark.parametrize(
    "message", [b"\x78\x01", b"\x78\x9c\x01", zlib.compress(b"cut")[:-1], zlib.compress(b"more") + b"\0"]
)
def test_a_message_that_only_starts_like_a_compressed_one_is_kept(message):
    assert asyncio.run(Inflater().inflate(message, MIB)) == message
