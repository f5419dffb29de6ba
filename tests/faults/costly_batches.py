"""Batches of every kind of command, with huge counts, sizes and strides."""

import struct
from functools import cache

from mlupool_proto.declare.examples import Example
from mlupool_proto.encoding import wire
from mlupool_proto.libraries import catalog
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.limits import FIRST_ADDRESS, KIB, MAX_BATCH_BYTES, MAX_READ_BYTES, MIB
from mlupool_proto.v1.launch_pb2 import Launch
from mlupool_proto.v1.pool_pb2 import AttachRequest, Command
from tests.faults.wild_calls import binding_sources, wild_call
from tests.support.inflation import enlarge, inflate
from tests.support.raw import A, B, C, abs_launch, deduced, floats, read_array

ROOM = 1024 * MIB
"""The size of each of the two allocations that a batch begins with."""

_SIZE = MAX_BATCH_BYTES - 64 * KIB
_ARRAY = B + 2 * ROOM


def costly_batch(rng):
    opening = [
        {"allocate": {"address": A, "size": ROOM}},
        {"allocate": {"address": B, "size": ROOM, "data": binding_sources()}},
        {"prepare": {"id": 1, "launch": abs_launch(A, B)}},
        {"prepare": {"id": 2, "launch": _strided_abs(rng)}},
        *({"create_queue": {}, "queue": queue} for queue in range(3, 3 + rng.choice([1, 1000]))),
    ]
    if rng.random() < 0.2:
        opening += [{"hold": {}, "queue": one["queue"], "ticket": one["queue"]} for one in opening[4:]]
    is_postponed = rng.random() < 0.2
    opening += [deduced("abs", [_ARRAY], x=(A, FLOAT, [1024])), *[{"hold": {}, "ticket": 2}] * is_postponed]
    tail = AttachRequest(
        commands=[{"cancel": 1}, {"postpone": {}}, {"release": 2}] * is_postponed
    ).SerializeToString()
    head = AttachRequest(commands=opening).SerializeToString()

    command = Command(**rng.choice(_KINDS)(rng), ticket=rng.choice([0, 1]), timed=rng.random() < 0.1)
    command.queue, command.at_once = rng.choice([0, 3]), rng.random() < 0.2
    encoded = command.SerializeToString()
    if rng.random() < 0.5:
        encoded = inflate(encoded, Command.DESCRIPTOR, rng, _SIZE - len(encoded))
    times = rng.choice([1, _SIZE // (len(encoded) + 32) or 1])
    return head + _repeated(command, encoded, times) + tail


def _repeated(command, encoded, times):
    """Each has an id or an address of its own, if its kind needs that. A later field replaces an earlier."""
    if command.HasField("prepare"):
        own = (wire.command(prepare={"id": 3 + index}) for index in range(min(times, 10_000)))
    elif command.HasField("allocate"):
        addresses = range(FIRST_ADDRESS << 1, FIRST_ADDRESS << 2, ROOM)[: min(times, 50_000)]
        own = (wire.command(allocate={"address": address}) for address in addresses)
    else:
        return wire.entry(encoded) * times
    return b"".join(wire.entry(encoded + one) for one in own)


def _shape(rng):
    size, pitch = rng.choice([(1, 2), (1, 4096), (1, 4096), (4, 8200), (4096, 8192), (1, 2 * MIB)])
    return {"size": size, "pitch": pitch, "rows": min(ROOM // pitch, MAX_READ_BYTES // size)}


def _read(rng):
    return {"read": {"region": {"address": A, **_shape(rng)}}}


def _write(rng):
    shape = _shape(rng)
    return {"write": {"region": {"address": A, **shape}, "data": bytes(shape["size"] * shape["rows"])}}


def _copy(rng):
    shape = _shape(rng)
    ends = [{"address": A, **shape}, {"address": B, **shape, "pitch": shape["size"]}]
    return {"copy": dict(zip(("destination", "source"), rng.sample(ends, 2), strict=True))}


def _strided_abs(rng):
    length, stride = rng.choice([(50_000, 1024), (ROOM // 4096, 1024), (500, MIB // 2), (1 << 24, 16)])
    desc = {**floats(length), "strides": [stride]}
    return {"abs": {"x_desc": desc, "x": A, "y_desc": desc, "y": rng.choice([A, B])}}


def _launch(rng):
    relaunch = struct.pack("<4Q", 2, 0, A, rng.choice([A, B]))
    return rng.choice(
        [{"launch": _strided_abs(rng)}, {"relaunch": relaunch}, {"watch": {"relaunch": relaunch}}]
    )


def _call(rng):
    operands = [rng.choice([{"address": A}, {"data": bytes(16)}]), rng.choice([{"address": C}, {}])]
    return {"call": {"id": 1, "operands": operands}}


def _deduced(rng):
    return {"call": wild_call(rng)}


def _read_array(rng):
    command = read_array(rng.choice([_ARRAY, A]), rng.choice([0, MAX_READ_BYTES, 2**64 - 1]))
    command["read"]["array"]["offset"] = rng.choice([0, 1, 2**64 - 1])
    return command


def _prepare(rng):
    launch = Launch.FromString(_example(rng.choice(sorted(catalog.every_operator()))))
    for _ in range(rng.randrange(3)):
        enlarge(launch, rng)
    return {"prepare": {"launch": launch}}


def _other(rng):
    return rng.choice(
        [
            {},
            {"allocate": {"size": rng.choice([0, 1])}},
            {"fill": {"address": A, "size": ROOM}},
            {"free": A},
            {"fail": "."},
            {"wait_for": 3},
            {"cancel": 1},
            *({action: {}} for action in ("mark", "join", "inspect", "pace", "create_handle", "postpone")),
        ]
    )


@cache
def _example(name):
    return Example(catalog.find(name)).checked().encode_launch()


_KINDS = [_read, _write, _copy, _launch, _call, _read_array, *[_deduced, _prepare, _other] * 3]
