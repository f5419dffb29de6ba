"""Fuzzes a real server's front with huge counts, extents and compression, and holds each message to a budget.

The budget grows with the bytes that are moved, at about what copying them costs, and with a stream's programs.
"""

import random
import zlib
from contextlib import suppress
from math import prod

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.examples import Example
from mlupool_proto.encoding import fields
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import KIB, MAX_BATCH_BYTES, MAX_ONE_SHOT_BYTES, MIB
from mlupool_proto.v1.admin_pb2 import EvictContextRequest, GetStatusRequest
from mlupool_proto.v1.injection_pb2 import InjectRequest
from mlupool_proto.v1.pool_pb2 import AttachRequest
from mlupool_proto.v1.program_pb2 import ReleaseRequest, RunRequest, RunStreamRequest, StoreRequest
from tests.support import inflation, raw
from tests.support.costs import cost_to
from tests.support.raw_programs import SERVICE, of
from tests.support.tenants import Configured, bearer

SECONDS, SECONDS_PER_BYTE = 0.15, 10e-9
SECONDS_PER_PROGRAM = 0.005
MEMORY, MEMORY_PER_BYTE = 32 * MIB, 6
SIZES = [30 * KIB, MIB, MAX_BATCH_BYTES - KIB, MAX_BATCH_BYTES - KIB, MAX_ONE_SHOT_BYTES - MIB]

PIECE = StoreRequest(tensor={"dims": [2], "values": [1]}, ttl_seconds=0.01)
OTHERS = [
    ("/grpc.health.v1.Health/Check", [], HealthCheckRequest()),
    ("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", [], ServerReflectionRequest(host="a")),
    ("/mlupool.v1.AdminService/GetStatus", [], GetStatusRequest()),
    ("/mlupool.v1.AdminService/EvictContext", [], EvictContextRequest(id="a")),
    ("/mlupool.v1.InjectionService/Inject", [], InjectRequest(injection={})),
    (SERVICE + "Store", [], PIECE),
    (SERVICE + "StoreInPieces", [PIECE.SerializeToString()], PIECE),
    (SERVICE + "Release", [], ReleaseRequest(stored=["a"])),
    (SERVICE + "Run", [], RunRequest(steps=[{"abs": {"x": {"stored": "a"}}}])),
    (raw.ATTACH, [], AttachRequest.FromString(raw.OPEN)),
    (raw.ATTACH, [raw.OPEN], AttachRequest(close=True, commands=[{"mark": {}}])),
]
"""A method, the requests that come first, and the one to inflate."""


def one_shot(operator, rng):
    """A small request, in which an extent may be huge. Beside an extent of 0, that needs no data."""
    shapes = Example(operator).shapes
    extents = {extent: min(extent, 8) for _, shape in shapes.values() for extent in shape}
    if len(extents) > 1 and rng.random() < 0.4:
        extents |= zip(rng.sample(sorted(extents), 2), (0, rng.choice(inflation.HUGE)), strict=True)
    tensors = {}
    for name, (dtype, shape) in shapes.items():
        dims = [extents[extent] for extent in shape]
        tensors[name] = {
            "dtype": dtype,
            "dims": dims,
            "data": bytes(min(prod(dims) * dtypes.size_of(dtype), MIB)),
        }
    kind = getattr(operator.library.one_shot_messages(), f"{operator.__name__}Request")
    return (
        f"/{operator.library.service}/{operator.__name__}",
        [],
        kind(**array_form(operator).gather(tensors)),
    )


def program(operator, rng):
    """The same request as several steps of a program, which is sent alone or in a stream."""
    _, _, request = one_shot(operator, rng)
    steps = [
        {"name": f"s{n}", operator.full_name.replace(".", "_"): request}
        for n in range(rng.choice([1, 3, 32]))
    ]
    steps.append({"abs": {"x": of("s0")}, "name": "last"})
    run = RunRequest(steps=steps, outputs=["last"], keep=["s0"] * rng.randrange(2), ttl_seconds=0.01)
    return rng.choice(
        [(SERVICE + "Run", [], run), (SERVICE + "RunStream", [], RunStreamRequest(requests=[run]))]
    )


def draw(rng):
    operators = list(catalog.every_operator().values())
    with_lists = [one for one in operators if one.lists]
    pick = rng.random()
    if pick < 0.25:
        path, first, message = rng.choice(OTHERS)
    else:
        make = rng.choice([one_shot, program])
        path, first, message = make(rng.choice(with_lists if pick < 0.4 else operators), rng)
    request = message.SerializeToString()
    if rng.random() < 0.8:
        request = inflation.inflate(request, message.DESCRIPTOR, rng, rng.choice(SIZES))
    return path, first, request


@pytest.fixture(scope="module")
def front():
    """Its device runs no kernels, as only the front is measured."""
    with (
        Configured(timing="only", tenants={"a": {"admin": True}}) as server,
        raw.channel_to(server) as channel,
    ):
        rng = random.Random(0)
        for path, first, message in [
            *OTHERS,
            (SERVICE + "Store", [], StoreRequest(tensor={"dtype": dtypes.BFLOAT16, "values": [1]})),
            *(one_shot(one, rng) for one in catalog.every_operator().values()),
        ]:
            exchange(
                channel, path, [*first, message.SerializeToString()]
            )  # The first use of each loads code.
        yield server, channel


def count_programs(request):
    view, at, count = memoryview(request), 0, 0
    while at < len(view):
        at, count = fields.locate(view, at)[2], count + 1
    return count


def exchange(channel, path, requests):
    """The call's code, and the size of its responses."""
    call, size = channel.stream_stream(path)(iter(requests), metadata=bearer("a"), timeout=60), 0
    with suppress(grpc.RpcError):
        size = sum(map(len, call))
    return call.code(), size


@pytest.mark.parametrize(
    "seeds", [range(100), pytest.param(range(100, 3000), marks=pytest.mark.acceptance)], ids=["quick", "long"]
)
def test_no_message_costs_the_front_much_more_than_its_bytes(front, seeds):
    server, channel = front
    late = 0  # A request that was refused on its way may still be arriving during the next call.
    for seed in seeds:
        rng = random.Random(seed)
        path, first, request = draw(rng)
        sent = zlib.compress(request, 1) if rng.random() < 0.5 else request
        with cost_to(server.front) as cost:
            code, answered = exchange(channel, path, [*first, sent])
        size = len(request) + answered + late
        programs = count_programs(request) if path.endswith("RunStream") and code == StatusCode.OK else 0
        late = len(sent) if code == StatusCode.RESOURCE_EXHAUSTED else 0
        case = f"seed {seed}: {path}, {len(request)} bytes in and {answered} out, {code}, {cost}"
        assert code not in (StatusCode.UNKNOWN, StatusCode.INTERNAL, StatusCode.DEADLINE_EXCEEDED), case
        assert cost.seconds < SECONDS + SECONDS_PER_BYTE * size + SECONDS_PER_PROGRAM * programs, case
        assert cost.memory < MEMORY + MEMORY_PER_BYTE * size, case
    assert not server.complaints()


def test_nor_does_any_frame_on_the_direct_socket(front):
    server, _ = front
    channel, attaches = raw.attach_channel(server, "direct"), [one for one in OTHERS if one[0] == raw.ATTACH]
    for seed in range(30):
        rng = random.Random(seed)
        path, first, message = rng.choice(attaches)
        request = inflation.inflate(message.SerializeToString(), message.DESCRIPTOR, rng, rng.choice(SIZES))
        with cost_to(server.front) as cost:
            code, _ = exchange(channel, path, [*first, request])
        case = f"seed {seed}: {len(request)} bytes, {code}, {cost}"
        assert cost.seconds < SECONDS + SECONDS_PER_BYTE * len(request), case
        assert cost.memory < MEMORY + MEMORY_PER_BYTE * min(len(request), MAX_BATCH_BYTES), case
    assert not server.complaints()
