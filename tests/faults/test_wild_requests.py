"""Whatever reaches the front, it answers with one of its own codes, and keeps nothing."""

import numpy as np
import pytest
from google.protobuf import descriptor_pool, message_factory
from grpc import StatusCode
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import mlupool
from mlupool_proto.encoding import wire
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.pool_pb2 import AttachRequest, Envelope, Open
from mlupool_proto.v1.program_pb2 import RunRequest, RunStreamResponse, StoreRequest, StoreResponse
from tests.support import raw
from tests.support.messages import DAMAGE, damaged, messages
from tests.support.raw_programs import SERVICE, Programs, of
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


def wild_programs(stored):
    """Steps that mostly fit together, so that many run before one fails."""
    small = st.lists(st.integers(-1, 3), max_size=4)

    def step(index):
        earlier = st.sampled_from([f"s{number}" for number in range(max(index, 1))])
        tensor = st.builds(lambda values: {"values": values}, small) | st.just({"stored": stored.stored})
        if index:
            tensor |= earlier.map(of) | st.builds(of, earlier, st.integers(-1, 2))
        mask = st.builds(lambda flags: {"values": flags}, st.lists(st.booleans(), max_size=4))
        binding = st.builds(lambda kind, source: {"setting": "shape", kind: source}, SOURCES, earlier)
        steps = [
            {"abs": st.fixed_dictionaries({"x": tensor})},
            {
                "array_cast": st.fixed_dictionaries(
                    {"x": tensor, "result_dtype": st.just("MLUOP_DTYPE_INT32")}
                )
            },
            {"array_mask": st.fixed_dictionaries({"x": tensor, "mask": mask})},
            {"array_index": st.fixed_dictionaries({"x": tensor, "indices": st.lists(tensor, max_size=2)})},
            {"megdnn_split": st.fixed_dictionaries({"src": tensor, "sizes": small})},
            {"megdnn_fill": st.just({"value": 2}), "bindings": st.lists(binding, max_size=2)},
        ]
        return st.one_of([st.fixed_dictionaries({"name": st.just(f"s{index}"), **one}) for one in steps])

    def program(length):
        names = st.lists(st.sampled_from([f"s{number}" for number in range(length)]), max_size=2, unique=True)
        fields = {"steps": st.tuples(*map(step, range(length))), "outputs": names, "keep": names}
        return st.fixed_dictionaries(fields).map(lambda fields: RunRequest(**fields, ttl_seconds=0.01))

    return st.integers(1, 4).flatmap(program)


SOURCES = st.sampled_from(["length_of", "elements_of"])


@pytest.fixture(scope="module")
def stored(channel):
    yield (tensor := Programs(channel).store(np.float32([1, 0, 2])))
    assert Programs(channel).release(tensor)


@settings(max_examples=100, phases=[Phase.generate])
@given(st.data(), DAMAGE)
def test_any_stream_of_programs(channel, stored, data, damage):
    first, *others = data.draw(st.lists(wild_programs(stored), min_size=1, max_size=4))
    del first.keep[:]  # Damage could give its tensors a long life.
    programs = [damaged(first, damage), *(one.SerializeToString() for one in others)]
    message = b"".join(wire.field(1, one) for one in programs)
    call = channel.stream_stream(SERVICE + "RunStream", None, RunStreamResponse.FromString)
    responses = [one for answer in call(iter([message]), timeout=60) for one in answer.responses]
    assert len(responses) == len(programs)
    assert {one.code for one in responses} <= {0, *(code.value[0] for code in REFUSALS)}
    assert not any("internal error" in one.reason or "allocation" in one.reason for one in responses)


@settings(max_examples=200, phases=[Phase.generate])
@given(st.lists(messages(StoreRequest.DESCRIPTOR), max_size=3), st.booleans(), DAMAGE)
def test_any_upload(channel, pieces, is_plain, damage):
    if is_plain:
        pieces = [{"tensor": {"data": bytes(4), "dims": [2]}}, *pieces]
    encoded = [damaged(StoreRequest(**one), damage) for one in pieces]
    call = channel.stream_unary(SERVICE + "StoreInPieces").future(iter(encoded), timeout=60)
    assert call.code() in {StatusCode.OK, *REFUSALS}, call.details()
    if call.code() == StatusCode.OK:
        released = Programs(channel).release(StoreResponse.FromString(call.result()).tensor)
        may_have_expired = 0 < StoreRequest.FromString(encoded[0]).ttl_seconds < 60
        assert released == 1 or may_have_expired
