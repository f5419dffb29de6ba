"""The asyncio API gives the NumPy API's results."""

import asyncio
import gc
import subprocess
import sys
import threading
import weakref

import numpy as np
import psutil
import pytest
import uvloop

import mlupool
from mlupool_proto.types.limits import MIB
from tests.support.loops import on_a_loop
from tests.support.relay import Network
from tests.support.servers import STREAM_CARRIERS, eventually, frozen

BOXES = np.float32([[0, 0, 2, 2], [0, 0, 2, 2], [5, 5, 6, 6]])
SCORES = np.float32([0.1, 0.9, 0.5])


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
def test_many_tasks_share_a_pool_and_need_no_threads(freezable, run):
    async def task(pool, number):
        for size in (1, 1000, 100_000):
            x = np.full(size, -(number**2), np.float32)
            assert np.array_equal(await pool.ops.sqrt(pool.ops.abs(x)), np.full(size, number))
        return threading.active_count()

    async def main():
        async with mlupool.aio.connect() as pool:
            before = await task(pool, 0)
            assert max(await asyncio.gather(*(task(pool, number) for number in range(50)))) <= before + 3

    on_a_loop(main, run)()


@on_a_loop
async def test_results_that_come_together_are_awaited_together(carrier, pool):
    x = np.arange(8, dtype=np.float32).reshape(1, 4, 2, 1)
    async with mlupool.aio.connect() as remote:
        halves, expected = await remote.kneron.channel_split(x), pool.kneron.channel_split(x)
        assert type(halves) is type(expected) and np.array_equal(halves.y2, expected.y2)
        parts, kept = await asyncio.gather(
            remote.megdnn.split(x.ravel(), sizes=[1, 7]), remote.ops.nms(BOXES, SCORES)
        )
        assert [part.tolist() for part in parts] == [[0], [1, 2, 3, 4, 5, 6, 7]] and kept.tolist() == [1, 2]
        both = await remote.to_host(remote.ops.abs([-1]), remote.to_device([2]))
        assert [one.tolist() for one in both] == [[1], [2]]
        assert await remote.to_host() == []


@on_a_loop
async def test_a_chain_takes_one_round_trip(freezable):
    """All its commands are made while the device answers nothing."""
    async with mlupool.aio.connect() as pool:
        with frozen(freezable.device()):
            kept = pool.ops.nms(BOXES, SCORES)
            results = asyncio.ensure_future(pool.to_host(kept, pool.to_device(BOXES)[kept].mean(axis=1)))
            await asyncio.sleep(0)
            ticket = next(pool._memory.link.ids)
        assert [result.tolist() for result in await results] == [[1, 2], [1, 5.5]]
        assert next(pool._memory.link.ids) == ticket + 1


@on_a_loop
async def test_large_arrays(carrier):
    x = -np.arange(5 * MIB + 2, dtype=np.float32).reshape(2, -1).T
    async with mlupool.aio.connect() as pool:
        changed = x.copy()
        results = pool.ops.abs(changed), pool.ops.abs(await pool.upload(x))
        changed[:] = 0
        for result in await asyncio.gather(*results):
            assert np.array_equal(result, -x)


@on_a_loop
async def test_an_upload_that_finds_no_room_spoils_only_itself(server):
    async with mlupool.aio.connect(server.address) as pool:
        free, total = await pool.memory_info()
        assert 0 < free <= total
        held = await pool.upload(np.ones(MIB, np.uint8))
        with pytest.raises(mlupool.OutOfMemory):
            await pool.upload(np.broadcast_to(np.uint8(0), total))
        assert (await held).sum() == MIB


@pytest.mark.parametrize("wait", [np.asarray, float, bool, list, mlupool.DeviceArray.numpy])
@on_a_loop
async def test_what_would_block_says_what_to_await(server, wait):
    async with mlupool.aio.connect(server.address) as pool:
        with pytest.raises(mlupool.Refused, match="`await array`"):
            wait(pool.ops.abs([-1.0]))


@on_a_loop
async def test_a_call_that_suits_no_stand_in_says_why(server):
    async with mlupool.aio.connect(server.address) as pool:
        kept = pool.to_device(BOXES)[pool.ops.nms(BOXES, SCORES)]
        with pytest.raises(mlupool.Refused, match=r"mluOpRoiAlignForward_v2: boxes .*await pool.shape"):
            pool.ops.roi_align_forward(np.ones((1, 8, 8, 2), np.float32), kept)
        # The stand-ins make each row seem one wide.
        assert (await kept.ravel().reshape(kept.length, -1)[:, 3]).tolist() == [2, 6]


@on_a_loop
async def test_a_shape_that_depends_on_data_is_awaited(carrier):
    async with mlupool.aio.connect() as pool:
        kept = pool.ops.nms(BOXES, SCORES)
        for wait in (len, bool, lambda array: array.shape):
            with pytest.raises(mlupool.Refused, match=r"await pool.shape\(array\)"):
                wait(kept)
        assert await pool.shape(kept) == kept.shape == (2,)
        assert (await kept).tolist() == [1, 2]


@on_a_loop
async def test_errors(server, pool):
    with pytest.raises(mlupool.Refused, match=r"call this one's \.numpy"):
        await pool.to_device([1])
    async with mlupool.aio.connect(server.address) as remote:
        with pytest.raises(mlupool.Refused, match="mluOpDiv"):
            remote.ops.div([1, 2], [1, 2, 3])
        with mlupool.inject("failed-launch", address=server.address), pytest.raises(mlupool.Fault):
            await remote.ops.abs([-1])
        array = remote.ops.abs([-1])
        with (
            frozen(server.device(0), server.device(1)),
            pytest.raises(mlupool.Refused, match="another event loop"),
        ):
            await asyncio.to_thread(asyncio.run, remote.to_host(array))
        assert await array == 1
    with pytest.raises(mlupool.Unavailable, match="closed"):
        await array


@pytest.mark.parametrize("carrier", STREAM_CARRIERS)
@on_a_loop
async def test_tasks_go_on_through_broken_connections(server, carrier):
    with Network(server) as network, server.as_default(carrier, network):
        async with mlupool.aio.connect() as pool:
            for number in range(4):
                await asyncio.to_thread(server.await_carrier, carrier)
                results = asyncio.gather(*(pool.ops.abs([-number]) for _ in range(20)))
                await asyncio.sleep(0)
                network.cut()
                assert await results == [number] * 20


@pytest.mark.parametrize("reconnect", [False, True])
@on_a_loop
async def test_a_pool_ends_with_its_last_reference(freezable, reconnect):
    eventually(lambda: not freezable.contexts())
    gc.disable()
    try:
        pool = await mlupool.aio.connect(reconnect=reconnect)
        assert (await pool.ops.abs(np.ones(3 * MIB, np.float32))).all()
        alive = weakref.ref(pool._memory)
        del pool
        await asyncio.to_thread(eventually, lambda: not alive() and not freezable.contexts())
    finally:
        gc.enable()


def test_a_pool_may_outlast_its_loop(freezable):
    async def connect():
        pool = await mlupool.aio.connect()
        await pool.sync()
        return pool

    before = psutil.Process().num_fds()
    for _ in range(10):
        asyncio.run(asyncio.run(connect()).close())
    # gRPC keeps a few of its own.
    eventually(lambda: psutil.Process().num_fds() < before + 10)


PROGRAM = """
import asyncio, sys
import mlupool

def note(event, arguments):
    if event in ("import", "subprocess.Popen", "socket.connect") and asyncio._get_running_loop():
        print(event, arguments[0])

async def main():
    sys.addaudithook(note)
    async with mlupool.aio.connect() as pool:
        await (pool.ops.nms([[0, 0, 1, 1]], [1]) + 1).astype('bfloat16')[None].sum()
        await pool.megdnn.split([1.0, 2.0], sizes=[1, 1])
        print(await pool.kneron.roll([1.0, 2.0], axes=0, shifts=1))

asyncio.run(main())
"""


@pytest.mark.usefixtures("no_address")
def test_the_loop_neither_imports_nor_starts_the_embedded_server():
    done = subprocess.run([sys.executable, "-W", "error", "-c", PROGRAM], text=True, capture_output=True)
    assert (done.stdout, done.stderr) == ("[2. 1.]\n", "")
