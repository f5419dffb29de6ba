"""Whatever reaches the front, it answers with one of its own codes, and keeps nothing."""

import numpy as np
import pytest
from google.protobuf import descriptor_pool, message_factory
from grpc import StatusCode
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import mlupool
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.pool_pb2 import AttachRequest, Envelope, Open
from tests.support import raw
from tests.support.messages import DAMAGE, damaged, messages
from tests.support.servers import STREAM_CARRIERS, eventually, resident
from tests.support.tenants import Configured

REFUSALS = {
    StatusCode.INVALID_ARGUMENT,
    StatusCode.FAILED_PRECONDITION,
    StatusCode.OUT_OF_RANGE,
    StatusCode.NOT_FOUND,
    StatusCode.RESOURCE_EXHAUSTED,
}


@pytest.fixture(scope="module")
def target():
    with (
        Configured(devices=[{"count": 2}], lease_seconds=0.01, time_limit=2) as server,
        raw.channel_to(server) as opened,
    ):
        with mlupool.connect(server.address, device=0) as pool:
            kept = pool.to_device(np.arange(4096, dtype=np.int32))
            room, size = pool.memory_info(), resident(server.front)
            yield server, opened
            assert kept.numpy().tolist() == list(range(4096))
            eventually(lambda: pool.memory_info() == room)
        with raw.Context(opened, devices=2, exclusive=True, wait_seconds=10):  # So no context is left.
            assert resident(server.front) < size + 128 * MIB
        assert "Traceback" not in server.log() and "restarting" not in server.log()


@pytest.fixture(scope="module")
def channel(target):
    return target[1]


@pytest.fixture(scope="module")
def one_shots(channel):
    """Every method that has tensors in its request."""
    database = ProtoReflectionDescriptorDatabase(channel)
    pool = descriptor_pool.DescriptorPool(database)
    return [
        method
        for service in sorted(database.get_services())
        for method in pool.FindServiceByName(service).methods
        if "reason" in method.output_type.fields_by_name
    ]


@pytest.mark.parametrize("carrier", STREAM_CARRIERS)
@settings(max_examples=200, phases=[Phase.generate])
@given(messages(Open.DESCRIPTOR), st.lists(messages(Envelope.DESCRIPTOR), max_size=4), DAMAGE)
def test_any_opening_and_envelopes(target, carrier, opening, envelopes, damage):
    server, channel = target
    if carrier == "direct":
        channel = raw.attach_channel(server, carrier)
    first = AttachRequest(open={**opening, "protocol_version": 1, "wait_seconds": 0}).SerializeToString()
    rest = [damaged(Envelope(**envelope), damage) for envelope in envelopes]
    call = channel.stream_stream(raw.ATTACH)(iter([first, *rest]), timeout=30)
    unmoved = [StatusCode.ABORTED] if opening.get("resume", {}).get("voluntary") else []
    assert raw.ending(call) in {StatusCode.OK, *REFUSALS, *unmoved}, call.details()


@settings(max_examples=400, phases=[Phase.generate])
@given(st.data(), DAMAGE)
def test_any_one_shot_request(channel, one_shots, data, damage):
    method = data.draw(st.sampled_from(one_shots))
    request = message_factory.GetMessageClass(method.input_type)(**data.draw(messages(method.input_type)))
    path = f"/{method.containing_service.full_name}/{method.name}"
    call = channel.unary_unary(path).future(damaged(request, damage), timeout=60)
    assert call.code() in {StatusCode.OK, *REFUSALS}, call.details()
    assert call.code() != StatusCode.OK or b"internal error" not in call.result()
