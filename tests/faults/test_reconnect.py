"""With `reconnect=True`, a pool of either kind outlives its context."""

import asyncio
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest

import mlupool
from mlupool.transport import local
from tests.support.loops import misses_deadline, on_a_loop
from tests.support.servers import CARRIERS, STREAM_CARRIERS, Server, eventually, frozen, use_carrier
from tests.support.tenants import Configured

LOST = "the device array is lost"


@pytest.fixture
def start(tmp_path):
    """Starts a server, each time at the same address."""
    with ExitStack() as stack:
        address = f"unix:{tmp_path}/pool"
        yield lambda kind=Server, **keys: stack.enter_context(kind("--no-warm-up", listen=address, **keys))


@pytest.fixture(params=CARRIERS)
def each_carrier(request, monkeypatch):
    use_carrier(monkeypatch, request.param)


def is_connecting():
    return any(thread.name == "mlupool-connect" for thread in threading.enumerate())


@pytest.mark.usefixtures("each_carrier")
def test_a_pool_outlives_a_restart_and_a_lost_device(start):
    server = start()
    with mlupool.connect(server.address, reconnect=True) as pool, ThreadPoolExecutor() as threads:
        ops, x = pool.ops, np.float32([-4])
        old, restored = pool.to_device(x), pool.to_device(x, restore=True)
        x[:] = 0
        with frozen(server.front, server.device()):
            calls = [threads.submit(ops.abs, [-number]) for number in range(4)]
            calls.append(threads.submit(pool.run, lambda pool, y: pool.ops.div(restored, y).numpy(), [-1]))
            server.kill()
        server = start()
        assert [call.result() for call in calls] == [0, 1, 2, 3, 4]
        assert len(server.contexts()) == 1
        for use in (
            old.numpy,
            lambda: ops.abs(old),
            lambda: pool.run(lambda pool: pool.to_host(restored, old)),
        ):
            with pytest.raises(mlupool.Unavailable, match=LOST):
                use()

        server.device().kill()
        assert ops.abs([-5]) == 5 and restored.numpy() == -4
        assert restored.reshape(1, 1).tolist() == [[-4]]
        eventually(lambda: len(server.contexts()) == 1)


@pytest.mark.usefixtures("each_carrier")
@on_a_loop
async def test_an_asyncio_pool_outlives_a_restart_and_a_lost_device(start):
    server = start()
    async with mlupool.aio.connect(server.address, reconnect=True) as pool:
        old, restored = pool.to_device([-4.0]), pool.to_device([-4.0], restore=True)
        await pool.sync()
        server.kill()
        with pytest.raises(mlupool.Unavailable):
            await old
        during = pool.ops.abs(restored)
        await misses_deadline(during)
        server = await asyncio.to_thread(start)
        assert await during == 4 and await pool.ops.abs([-1]) == 1
        with pytest.raises(mlupool.Unavailable, match=LOST):
            await old
        with pytest.raises(mlupool.Unavailable, match=LOST):
            pool.ops.abs(old)

        with frozen(server.device()):
            cut_short = asyncio.ensure_future(pool.run(lambda pool: pool.ops.abs(restored)))
            await asyncio.sleep(0)
            server.device().kill()
        assert await cut_short == 4
        await asyncio.to_thread(eventually, lambda: len(server.contexts()) == 1)


@pytest.mark.parametrize("carrier", STREAM_CARRIERS)
@on_a_loop
async def test_a_client_on_another_host_learns_of_a_restart_when_it_is_over(start, carrier, monkeypatch):
    use_carrier(monkeypatch, carrier)
    monkeypatch.setattr(local, "lifeline", lambda _: None)
    server = start()
    with mlupool.connect(server.address, reconnect=True) as pool:
        async with mlupool.aio.connect(server.address, reconnect=True) as other:
            server.await_carrier(carrier, count=2)
            server.kill()
            results = asyncio.gather(
                asyncio.to_thread(pool.ops.abs, [-1]), other.run(lambda pool: pool.ops.abs([-2]))
            )
            await asyncio.to_thread(start)
            assert await results == [1, 2]


def test_a_pool_outlives_its_lease(start):
    server = start(Configured, idle_seconds=0.2)
    with mlupool.connect(server.address, reconnect=True) as pool:
        old = pool.to_device([1])
        eventually(lambda: not server.contexts())
        assert pool.ops.abs([-1]) == 1
        with pytest.raises(mlupool.Unavailable, match=LOST):
            old.numpy()


@on_a_loop
async def test_the_wait_for_a_server_ends(start):
    server = start()
    pool = mlupool.connect(server.address, reconnect=True, wait=0.2)
    hasty, closed, dropped = [
        await mlupool.aio.connect(server.address, reconnect=True, wait=n) for n in (0.2, 600, 600)
    ]
    server.kill()
    with pytest.raises(mlupool.Unavailable, match="cannot attach"):
        pool.ops.abs([-1])
    with pytest.raises(mlupool.Unavailable, match="cannot attach"):
        await hasty.run(lambda pool: pool.ops.abs([-1]))

    for other in (closed, dropped):
        await misses_deadline(other.memory_info())
    assert is_connecting()
    await closed.close()
    alive = weakref.ref(dropped._memory)
    del dropped, other
    await asyncio.to_thread(eventually, lambda: not alive() and not is_connecting())

    start()
    assert pool.ops.abs([-1]) == 1 and await hasty.ops.abs([-1]) == 1
    pool.close()
    with pytest.raises(mlupool.Unavailable, match="closed"):
        pool.ops.abs([-1])
    with pytest.raises(mlupool.Unavailable, match="closed"):
        closed.ops.abs([-1])


@on_a_loop
async def test_a_refused_token_is_not_tried_again(start):
    server = start()
    pool = mlupool.connect(server.address, reconnect=True, wait=600)
    async with mlupool.aio.connect(server.address, reconnect=True, wait=600) as other:
        server.kill()
        start(Configured, tenants={"a": {}})
        with pytest.raises(mlupool.Denied):
            pool.ops.abs([-1])
        with pytest.raises(mlupool.Denied):
            await other.run(lambda pool: pool.ops.abs([-1]))


def test_work_that_loses_every_context_is_given_up(start):
    server, runs = start(), []

    def work(pool):
        runs.append(array := pool.to_device([-1.0]))
        return pool.ops.abs(array).numpy()

    with mlupool.connect(server.address, reconnect=True) as pool:
        with mlupool.inject("device-loss", address=server.address), pytest.raises(mlupool.Unavailable):
            pool.run(work)
        assert len(runs) == 3
        assert pool.run(work) == 1


FORKING = """
import os, sys
import mlupool

with mlupool.connect(sys.argv[1], reconnect=True) as pool:
    if not os.fork():
        try:
            pool.ops.abs([-1])
        except mlupool.Unavailable as error:
            print(error.reason.split(",")[0], flush=True)
        os._exit(0)
    os.wait()
    print(pool.ops.abs([-1]))
"""


def test_a_forked_child_does_not_take_its_parents_pool_over(server):
    printed = subprocess.check_output([sys.executable, "-c", FORKING, server.address], text=True)
    assert printed == "this process was forked\n[1]\n"
