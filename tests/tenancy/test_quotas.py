"""A tenant's limits hold over all its contexts and devices, and a refusal costs it nothing else."""

import os
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest

import mlupool
from mlupool import cnrt, mluop
from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import KIB, MIB
from tests.support import raw
from tests.support.c_style import download, fails, held, ok, tensor, upload
from tests.support.servers import CARRIERS, eventually
from tests.support.tenants import Configured, bearer, token_of

QUOTA = 64 * MIB
TENANTS = {"small": {"memory": QUOTA, "queues": 3, "handles": 2, "queued_work": 4 * KIB}, "other": {}}


@pytest.fixture(scope="module")
def server():
    with Configured(tenants=TENANTS, devices=[{"count": 2}], threads=1) as running:
        yield running


@contextmanager
def as_small(server, carrier="local"):
    with server.connect("small") as pool:
        eventually(lambda: pool.memory_info()[0] == QUOTA)
    with mock.patch.dict(os.environ, MLUPOOL_TOKEN=token_of("small")), server.as_default(carrier):
        yield
        for device in (0, 1):
            ok(cnrt.cnrtSetDevice(device))
            ok(cnrt.cnrtDeviceReset())


@pytest.fixture(params=CARRIERS)
def small(request, server):
    """Makes both APIs the tenant that has limits, by each carrier in turn."""
    with as_small(server, request.param):
        yield


def test_memory_is_counted_over_devices_and_contexts(small):
    first = ok(cnrt.cnrtMalloc(40 * MIB))
    ok(cnrt.cnrtSetDevice(1))
    assert ok(cnrt.cnrtMemGetInfo())[0] == 24 * MIB
    fails(cnrt.cnrtMalloc(24 * MIB + 1), cnrt.cnrtErrorNoMem, f"{24 * MIB} are left of .* quota of {QUOTA}")
    ok(cnrt.cnrtMalloc(24 * MIB))
    with mlupool.connect() as pool:
        with pytest.raises(OutOfMemory, match="memory quota"):
            pool.to_device([1.0]).numpy()
        ok(cnrt.cnrtFree(first))
        assert pool.to_device([1.0]).numpy() == 1


@pytest.mark.parametrize("count", [4, MIB], ids=["tiny", "for the runner"])
def test_one_shot_calls_count(server, count):
    request = {"x": raw.packed(np.full(count, -1, np.float32))}
    with as_small(server), raw.channel_to(server) as channel:
        call = raw.one_shot(channel, "Abs")
        assert not any(call(request, metadata=bearer("small")).status for _ in range(4))
        pointer = ok(cnrt.cnrtMalloc(QUOTA - 4 * count))
        refused = call(request, metadata=bearer("small"))
        assert refused.status == mluop.MLUOP_STATUS_ALLOC_FAILED
        assert "memory quota" in refused.reason
        ok(cnrt.cnrtFree(pointer))
        assert call(request, metadata=bearer("small")).y.data == np.ones(count, np.float32).tobytes()


def test_free_memory_says_nothing_of_other_tenants(server):
    with as_small(server), raw.channel_to(server) as channel, raw.Context(channel, bearer("other")) as other:
        other.do(allocate={"address": raw.A, "size": 100 * MIB})
        assert ok(cnrt.cnrtMemGetInfo())[0] == QUOTA


def test_freed_blocks_are_kept_only_within_the_quota(server):
    with as_small(server):
        for size in (32 * MIB, 16 * MIB, 8 * MIB, 64 * MIB):
            pointer = ok(cnrt.cnrtMalloc(size))
            ok(cnrt.cnrtMemset(pointer, 1, size))
            assert server.device_ram() <= QUOTA + 8 * MIB  # A block is cleared a step at a time.
            ok(cnrt.cnrtFree(pointer))


def test_queues_are_refused_at_the_call_and_the_context_carries_on(small):
    queues = [ok(cnrt.cnrtQueueCreate()) for _ in range(2)]
    ok(cnrt.cnrtSetDevice(1))
    last = ok(cnrt.cnrtQueueCreate())
    fails(cnrt.cnrtQueueCreate(), cnrt.cnrtErrorNoMem, "limit of 3 `queues`")
    ok(cnrt.cnrtQueueSync(last))
    ok(cnrt.cnrtQueueDestroy(queues[0]))
    ok(cnrt.cnrtQueueSync(ok(cnrt.cnrtQueueCreate())))


def test_handles_are_refused_at_the_call_and_the_context_carries_on(small):
    first = ok(mluop.mluOpCreate())
    ok(cnrt.cnrtSetDevice(1))
    second = ok(mluop.mluOpCreate())
    fails(mluop.mluOpCreate(), mluop.MLUOP_STATUS_ALLOC_FAILED, "limit of 2 `handles`")
    ok(mluop.mluOpDestroy(first))
    ok(mluop.mluOpCreate())
    x = tensor(np.float32([-2]))
    ok(mluop.mluOpAbs(second, *x, *x))
    assert download(x[1], 1) == 2


def test_a_handle_that_outlives_a_reset_counts_again_once_it_is_used(small):
    old = ok(mluop.mluOpCreate())
    ok(cnrt.cnrtDeviceReset())
    x = tensor(np.float32([-2]))
    ok(mluop.mluOpAbs(old, *x, *x))
    ok(mluop.mluOpCreate())
    fails(mluop.mluOpCreate(), mluop.MLUOP_STATUS_ALLOC_FAILED, "limit of 2 `handles`")


def test_a_held_queue_is_released_though_its_work_is_past_the_limit(small):
    queue, pointer = ok(cnrt.cnrtQueueCreate()), upload(np.zeros(200, np.uint8))
    with held(queue):
        for value in range(200):
            ok(cnrt.cnrtMemsetAsync(pointer + value, value, 1, queue))
        assert cnrt.cnrtQueueQuery(queue) == cnrt.cnrtErrorNotReady
    ok(cnrt.cnrtQueueSync(queue))
    assert download(pointer, 200, np.uint8).tolist() == list(range(200))


def test_a_reload_binds_the_contexts_that_are_open(server):
    with as_small(server):
        pointer = upload(np.float32([7] * MIB))
        try:
            server.reload(tenants={**TENANTS, "small": {"memory": MIB}})
            fails(cnrt.cnrtMalloc(1), cnrt.cnrtErrorNoMem, f"0 are left of .* quota of {MIB}")
            assert download(pointer, 1) == 7
        finally:
            server.reload()
        ok(cnrt.cnrtMalloc(1))


def test_a_limit_that_a_reload_adds_fails_only_the_call(server):
    with mock.patch.dict(os.environ, MLUPOOL_TOKEN=token_of("other")), server.as_default():
        queue = ok(cnrt.cnrtQueueCreate())
        try:
            server.reload(tenants={**TENANTS, "other": {"queues": 1}})
            fails(cnrt.cnrtQueueCreate(), cnrt.cnrtErrorNoMem, "queues")
            ok(cnrt.cnrtQueueSync(queue))
        finally:
            server.reload()
