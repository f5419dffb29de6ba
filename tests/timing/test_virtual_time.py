"""The scheduler and the timing model run on whatever clock they are given."""

import asyncio
from operator import length_hint
from types import SimpleNamespace

import pytest

from mlupool_devices.contexts.batches import Batch
from mlupool_devices.hardware import Hardware
from mlupool_devices.injector import Injector
from mlupool_devices.settings import Settings
from mlupool_devices.sharing.accounts import Accounts, Quota
from mlupool_devices.timing.timing_only import TimingOnlyContext
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.model_pb2 import TIMING_ONLY
from mlupool_proto.v1.pool_pb2 import AttachRequest
from tests.support.raw import A, abs_launch
from tests.support.virtual_time import clock_of, virtual_loop

LAUNCHES, FLOATS = 2000, 2000 * MIB


async def last_results(weights):
    """Each tenant queues the same launches at once, and then a mark."""
    loop, accounts = asyncio.get_running_loop(), Accounts(1)
    settings = Settings(MLU590, threads=1, time_limit=60, timing=TIMING_ONLY)
    hardware = Hardware(settings, accounts.ledger, 0, Injector(0, print), clock_of(loop))
    commands = [
        {"allocate": {"address": A, "size": 4 * FLOATS}},
        *[{"launch": abs_launch(A, A, FLOATS)}] * LAUNCHES,
        {"mark": {}, "ticket": 1},
    ]
    results = [loop.create_future() for _ in weights]
    for key, (weight, result) in enumerate(zip(weights, results, strict=True)):
        rows = accounts.open(Quota(weight)).rows
        usage = hardware.usage.open(key, hardware.tenants.find(rows.slot, rows.serial))
        outlet = SimpleNamespace(writable=asyncio.Event(), reply=result.set_result, notify=print)
        outlet.writable.set()
        context = TimingOnlyContext(hardware, usage, outlet, None, MIB)
        batch = Batch(memoryview(AttachRequest(commands=commands).SerializeToString()))
        while length_hint(batch.rest):
            context.accept(batch)
    return await asyncio.gather(*results)


def test_a_device_shares_its_modelled_time_by_weight_while_only_virtual_time_passes():
    loop = virtual_loop()
    light, heavy = loop.run_until_complete(last_results([1, 3]))
    loop.close()
    alone = light.work_time
    assert alone == heavy.work_time > 10e9
    assert loop.time() == pytest.approx(2 * alone / 1e9, rel=0.01)
    assert [heavy.time, light.time] == pytest.approx([4 / 3 * alone, 2 * alone], rel=0.01)
