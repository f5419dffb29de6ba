"""The memory that large one-shot calls leave warm is bounded, is one tenant's alone, and is given back."""

import asyncio
import mmap
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from mlupool_proto.types.limits import MIB
from mlupool_server.configuration.config import TenantConfig
from mlupool_server.programs import staging
from mlupool_server.programs.borrowed_contexts import Stock
from mlupool_server.tenancy.tenants import Tenant
from tests.support import raw
from tests.support.costs import staged_bytes, staging_buffers
from tests.support.servers import eventually, resident
from tests.support.tenants import Configured, bearer

X = np.arange(8 * MIB, dtype=np.float32)
SMALL = {"x": {"values": [-1]}}


@pytest.fixture
def server():
    with Configured(tenants={"a": {}, "b": {}}) as running:
        yield running


@pytest.fixture
def call(server):
    with raw.channel_to(server) as channel:
        yield raw.one_shot(channel, "Abs")


@pytest.mark.parametrize("goes_on", [False, True], ids=["idle", "with small calls"])
def test_a_large_calls_memory_is_given_back(server, call, goes_on):
    def is_given_back():
        assert not goes_on or call(SMALL, metadata=bearer("a")).y.values == [1]
        return staged_bytes(server) < MIB and resident(server.front) < before + 48 * MIB

    call(SMALL, metadata=bearer("a"))
    before = resident(server.front)
    for _ in range(2):
        assert call({"x": raw.packed(-X)}, metadata=bearer("a")).y.data == X.tobytes()
        eventually(is_given_back)


def test_no_more_stays_warm_than_the_tenants_limit():
    class Device:
        async def connect_for_one_shots(self, account, size):
            return 0, SimpleNamespace(take=lambda: None), mmap.mmap(-1, size)

    async def test():
        stock, device = Stock(Tenant("a", TenantConfig(queued_work="80 MiB"), None)), Device()
        queues = [await stock.borrow(device) for _ in range(4)]
        for queue in queues:
            await queue.claim(X.nbytes)
            queue.context.staging.memory[: X.nbytes] = X.tobytes()
        for queue in queues:
            stock.give_back(queue, is_abandoned=False)
        for queue in queues:
            await queue.claim(X.nbytes)
        return [queue.context.staging.memory[: X.nbytes] == X.tobytes() for queue in queues]

    with mock.patch.object(staging, "_WARM_SECONDS", 1000):
        assert asyncio.run(test()) == [False, False, True, True]


def test_tenants_share_no_staging_buffer(server, call):
    for tenant in "a", "b", "a", "b":
        call(SMALL, metadata=bearer(tenant))
    assert len(staging_buffers(server)) == 2
