"""Runs a device in this process, and holds each message to a budget of time and memory.

`python -m tests.faults.budgets FIRST STOP` tries the costly batch of each seed in that range.
"""

import asyncio
import ctypes
import gc
import mmap
import os
import sys
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from time import monotonic, thread_time
from types import SimpleNamespace

import uvloop

from mlupool_devices import device
from mlupool_devices.compiling import cache_folders
from mlupool_devices.pool import Device, Pool
from mlupool_devices.settings import Settings
from mlupool_devices.sharing import ledger
from mlupool_devices.sharing.accounts import Accounts, Quota
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.models import MLU590
from tests.faults.costly_batches import ROOM, costly_batch
from tests.support.device_contexts import DeviceContext, until
from tests.support.raw import A, abs_launch

STALL_SECONDS = 0.1
"""Of CPU time on the event loop, in which nobody else is served. Other processes on the host do not add to it."""
GROWTH_BYTES = 160 * MIB
"""Of the heap: a full backlog, the least that any tenant has for records and caches, and some buffers."""
QUEUED_WORK = 8 * MIB

_BATCH_SECONDS = 0.05
_WAIT_SECONDS = 0.5
_HELD = set(ledger.HELD) - {ledger.TEMPORARIES}  # A runner keeps those for a moment.


@contextmanager
def device_process():
    """Sets this process up as a device's is."""
    dtypes.to_numpy(
        dtypes.BFLOAT16
    )  # The examples need a slow import for this, which is not the device's cost.
    with cache_folders.folder() as folder:
        os.environ[cache_folders.VARIABLE] = str(folder)
        device.prepare_process()
        catalog.every_operator()
        gc.collect()  # As it would have been, long before, on a device that has loaded this much.
        yield


def pool_in_this_process(settings):
    def assign(start, fds):
        task = asyncio.create_task(device.serve(start, *map(os.dup, fds)))
        return SimpleNamespace(pid=os.getpid(), task=task)

    accounts = Accounts(1)
    return Pool([Device(0, settings, accounts, SimpleNamespace(assign=assign))], accounts)


@dataclass
class Cost:
    stall: float = 0
    growth: int = 0
    unreserved: float = 0
    """The RAM behind the device's memory that the host's reservation did not cover."""

    def __str__(self):
        return f"a stall of {1000 * self.stall:.0f} ms and {self.growth // MIB} MiB more heap"


@asynccontextmanager
async def within_budget(pool, stall_seconds=STALL_SECONDS):
    loop, host = asyncio.get_running_loop(), pool.accounts.ledger.host_rows()[0]
    ctypes.CDLL(None).malloc_trim(0)  # Or what the last message freed would hide what this one takes.
    cost, heap_before, latest = Cost(), _heap(), thread_time()

    def measure():
        nonlocal latest, timer
        cost.stall = max(cost.stall, thread_time() - latest)
        cost.growth = max(cost.growth, _heap() - heap_before)
        if arena := int(host[ledger.ARENA_FD]):
            cost.unreserved = max(cost.unreserved, 512 * os.fstat(arena).st_blocks - host[ledger.MEMORY])
        timer.cancel()
        latest, timer = thread_time(), loop.call_later(0.001, measure)

    timer = loop.call_soon(measure)
    try:
        yield cost
    finally:
        measure()
        timer.cancel()
        assert cost.stall < stall_seconds and cost.growth < GROWTH_BYTES, str(cost)
    assert not cost.unreserved, f"{cost.unreserved:.0f} bytes of RAM were used but not reserved"


@contextmanager
def leaving_no_cycles():
    """A device never frees a cycle whose objects `collector` has frozen."""
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        yield
        gc.collect()
        ours = {type(one).__name__ for one in gc.garbage if str(type(one).__module__).startswith("mlupool")}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert not ours, f"cycles were left that hold {sorted(ours)}"


async def settled(pool, account):
    """Returns when the device has no context, and has cleared all its memory."""
    host = pool.accounts.ledger.host_rows()[0]
    while (await pool.devices[0].refresh()).contexts:
        await asyncio.sleep(0.001)
    await until(lambda: not host[ledger.MEMORY])
    held = {column: account.rows.total(column) for column in _HELD}
    assert not any(held.values()), f"the tenant is still charged: {held}"


async def try_batch(pool, account, batch, seconds):
    """Ends the context after that much CPU time, as work that takes its turns harms nobody by being slow."""
    key, channel = await pool.devices[0].connect(account, 0)
    channel.send(batch)
    channel.send()
    cpu_deadline, deadline = thread_time() + seconds, monotonic() + _WAIT_SECONDS
    with suppress(EOFError):
        while thread_time() < cpu_deadline and monotonic() < deadline:
            with suppress(TimeoutError):
                async with asyncio.timeout(0.005):
                    if not await channel.receive():
                        break
    channel.close()
    pool.devices[0].evict(key)
    await settled(pool, account)


def _heap():
    _, resident, shared = map(int, Path("/proc/self/statm").read_text().split()[:3])
    return (resident - shared) * mmap.PAGESIZE


async def _try_seeds(seeds):
    pool = pool_in_this_process(Settings(MLU590, threads=1, time_limit=5))
    account, failures = pool.accounts.open(Quota(memory=3 * ROOM, queued_work=QUEUED_WORK)), 0
    context = await DeviceContext.on(pool.devices[0], account)
    await context.do(allocate={"address": A, "size": 16})
    await context.do(launch=abs_launch(A, A))  # So that its kernel is loaded.
    context.close()
    for seed in seeds:
        batch = costly_batch(Random(seed))
        try:
            with leaving_no_cycles():
                async with within_budget(pool):
                    await try_batch(pool, account, batch, _BATCH_SECONDS)
        except AssertionError as failure:
            failures += 1
            print(f"seed {seed}: {failure}", flush=True)
    print(f"{len(seeds) - failures} of {len(seeds)} batches were within the budget", flush=True)
    os._exit(bool(failures))  # As a device does.


if __name__ == "__main__":
    with device_process():
        uvloop.run(_try_seeds(range(*map(int, sys.argv[1:]))))
