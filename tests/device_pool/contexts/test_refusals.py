"""A refused call poisons only its own results, and a limit on what a device remembers costs a program nothing."""

import struct

import numpy as np
import pytest

from mlupool_devices.sharing import ledger
from mlupool_devices.sharing.accounts import Quota
from mlupool_proto.types.limits import MAX_FIELDS, MAX_PREPARED, MIB
from tests.support.device_contexts import DeviceContext
from tests.support.raw import A, B, C, abs_launch, region

OLD = struct.pack("<4f", -1, 2, -3, 4)


@pytest.fixture
def account(pool):
    opened = pool.accounts.open(Quota(memory=16 * MIB))
    yield opened
    opened.close()


@pytest.fixture
def context(run, pool, account):
    """It has an array at A, and `abs` prepared as 1."""
    opened = run(DeviceContext.on(pool.devices[0], account))
    run(opened.do(allocate={"address": A, "size": 16, "data": OLD}))
    run(opened.do(prepare={"id": 1, "launch": abs_launch(A, B)}))
    yield opened
    opened.close()


def call(id, *addresses, **fields):
    return {"call": {"id": id, "operands": [{"address": address} for address in addresses]}, **fields}


def prepare(id, length):
    return {"prepare": {"id": id, "launch": abs_launch(A, B, length)}}


@pytest.mark.parametrize(
    ("commands", "reason"),
    [
        ([call(2, A, B)], "launch 2 is not prepared"),
        ([call(1, A, B, 0)], "2 operands"),
        ([call(1, A, B, queue=9)], "queue 9"),
        ([prepare(2, -1), call(2, A, B)], "mluOpAbs"),
        ([prepare(2, 8 * MIB), {**call(2, A, 0)}, call(2, 0, B)], "bytes"),
        (
            [*(prepare(id, 4) for id in range(2, MAX_PREPARED + 2)), call(MAX_PREPARED + 1, A, B)],
            "8192 already",
        ),
    ],
    ids=["unprepared", "operands", "queue", "refused prepare", "inline", "too many prepared"],
)
def test_a_refused_call_poisons_only_its_outputs(run, context, commands, reason):
    async def test():
        context.send(*commands)
        assert reason in (await context.ask(read=region(B, 16))).error.reason
        context.send({"free": B}, call(1, A, C))
        assert (await context.do(read=region(A, 16))).data == [OLD]
        assert (await context.do(read=region(C, 16))).data == [struct.pack("<4f", 1, 2, 3, 4)]

    run(test())


@pytest.mark.parametrize("command", [call(1, A, A), call(1, *[0] * 2 * MAX_FIELDS)], ids=["in use", "fields"])
def test_a_refused_call_leaves_older_arrays_alone(run, context, command):
    async def test():
        context.send(command)
        assert (await context.do(read=region(A, 16))).data == [OLD]

    run(test())


def test_a_launch_whose_signature_was_evicted_still_runs(run, context, account):
    async def test():
        context.send(*(prepare(id, 4) for id in range(2, MAX_PREPARED)))
        await context.do(inspect={})
        assert account.rows.total(ledger.CACHED) <= account.rows.limits[ledger.CACHED] < 16 * MIB
        result = await context.do(call={"id": 1, "operands": [{"data": OLD}, {}]})
        assert result.data == [struct.pack("<4f", 1, 2, 3, 4)]

    run(test())


def test_cached_launches_are_not_charged_for_their_tensors(run, context, account):
    """Or a model of a thousand small layers would miss the cache at every launch."""

    async def test():
        await context.do(allocate={"address": B, "size": MIB})
        await context.do(**prepare(2, MIB // 16))
        await context.do(relaunch=struct.pack("<4Q", 2, 0, B, B))
        before = account.rows.total(ledger.CACHED)
        await context.do(relaunch=struct.pack("<4Q", 2, 0, B, B + MIB // 2))
        assert before < account.rows.total(ledger.CACHED) < MIB // 16

    run(test())


@pytest.mark.parametrize(("source", "destination"), [(4096, 8192), (8192, 4096)])
def test_a_copy_in_steps_may_change_the_pitch_in_place(run, context, source, destination):
    async def test():
        rows = {"address": B, "size": 4, "rows": 2000}
        data = np.arange(2000, dtype=np.int32).tobytes()
        await context.do(allocate={"address": B, "size": 2000 * 8192})
        context.send({"write": {"region": {**rows, "pitch": source}, "data": data}, "at_once": True})
        context.send(
            {"copy": {"source": {**rows, "pitch": source}, "destination": {**rows, "pitch": destination}}}
        )
        assert (await context.do(read={"region": {**rows, "pitch": destination}})).data == [data]

    run(test())
