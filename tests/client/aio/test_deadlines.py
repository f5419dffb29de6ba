"""The loop goes on whatever the server does, and work that nobody waits for is dropped."""

import asyncio
import gc
import time

import numpy as np
import pytest

import mlupool
from mlupool.transport import async_link
from mlupool.transport.link import INSPECT
from mlupool_proto.types.limits import MIB
from tests.support.long_kernels import BOX, ENDLESS, MAP
from tests.support.loops import misses_deadline, on_a_loop
from tests.support.servers import eventually, frozen


def in_the_runner(pool, boxes=BOX):
    return pool.ops.roi_align_forward(MAP, boxes, **{**ENDLESS, "sampling_ratio": 256})


@on_a_loop
async def test_after_missed_deadlines_the_next_request_waits_for_one_kernel(freezable):
    async with mlupool.aio.connect() as pool:
        expected = (await in_the_runner(pool)).output
        with frozen(*freezable.runners()):
            await asyncio.gather(*(misses_deadline(in_the_runner(pool)) for _ in range(24)))
            tasks = [asyncio.ensure_future(in_the_runner(pool)) for _ in range(24)]
            patient, late = asyncio.ensure_future(in_the_runner(pool)), in_the_runner(pool)
            await misses_deadline(asyncio.gather(*tasks, late))
            await pool._memory.ask(INSPECT)  # The device has heard of them all.
        assert (await patient).output == (await in_the_runner(pool)).output == expected
        # The first, the one that had begun, the patient one and the next.
        assert freezable.contexts()[0].launches == 4
        assert (await late).output == expected
        assert freezable.contexts()[0].launches == 5


@on_a_loop
async def test_missed_deadlines_drop_results_that_another_task_read_ahead(freezable):
    async with mlupool.aio.connect() as pool:
        boxes = pool.to_device(BOX)[[True]]
        expected = await in_the_runner(pool, boxes).output
        before = freezable.contexts()[0].launches
        with frozen(*freezable.runners()):
            first, *late = (in_the_runner(pool, boxes).output for _ in range(6))
            patient = asyncio.ensure_future(first)
            await asyncio.gather(*map(misses_deadline, late))
            await pool._memory.ask(INSPECT)
        assert await patient == expected
        await pool.sync()
        assert freezable.contexts()[0].launches == before + 1


@pytest.mark.parametrize("size", [MIB // 2, 2 * MIB])
@on_a_loop
async def test_missed_deadlines_drop_calls_that_are_not_yet_sent(freezable, size):
    def request():
        return pool.ops.roi_align_forward(features, BOX, **{**ENDLESS, "sampling_ratio": 256}).output

    features = np.ones((1, size // 4096, 1024, 1), np.float32)
    async with mlupool.aio.connect() as pool:
        assert await request() == 1
        with frozen(*freezable.runners()):
            late = [request() for _ in range(48)]
            await asyncio.gather(*map(misses_deadline, late))
            link = pool._memory.link
            await asyncio.to_thread(eventually, lambda: not link._withdrawals)
            await link.result(
                link.post_chunk(INSPECT)
            )  # It too overtakes, and shows that the device has heard.
        assert await request() == 1
        assert freezable.contexts()[0].launches == 3
        assert await late[0] == await late[-1] == 1


@on_a_loop
async def test_more_traffic_both_ways_than_the_server_buffers(freezable):
    x = -np.arange(MIB, dtype=np.float32)
    async with mlupool.aio.connect() as pool:

        async def request():
            assert np.array_equal(await pool.ops.abs(x), -x)

        await asyncio.gather(*(request() for _ in range(40)))


@on_a_loop
async def test_nothing_waits_for_a_frozen_server(freezable):
    x = -np.arange(4 * MIB, dtype=np.float32)
    async with mlupool.aio.connect() as pool:
        await pool.sync()
        with frozen(freezable.front, freezable.device()):
            results = [pool.ops.abs(x), *(pool.ops.abs(x[:1000]) for _ in range(2000))]
            waits = results[0], results[-1], pool.upload(x), pool.drain(), pool.sync(), mlupool.aio.connect()
            await asyncio.gather(*map(misses_deadline, waits))
        assert np.array_equal(await results[0], -x) and np.array_equal(await results[-1], -x[:1000])
    await asyncio.to_thread(eventually, lambda: not freezable.contexts())


@on_a_loop
async def test_closing_fails_the_tasks_that_wait(freezable):
    pool = await mlupool.aio.connect(reconnect=True)
    with frozen(freezable.front, freezable.device()):
        waiting = asyncio.ensure_future(pool.run(lambda pool: pool.ops.abs([-1])))
        await asyncio.sleep(0)
        await pool.close()
        with pytest.raises(mlupool.Unavailable, match="closed"):
            await waiting


@on_a_loop
async def test_a_producer_that_outruns_the_device_is_refused_unless_it_drains(freezable, monkeypatch):
    monkeypatch.setattr(async_link, "MAX_BACKLOG_BYTES", 16 * MIB)
    x = np.ones(MIB // 16, np.float32)
    async with mlupool.aio.connect() as pool:
        with frozen(freezable.device()):
            for _ in range(60):
                pool.ops.abs(x)
            with pytest.raises(mlupool.OutOfMemory, match=r"over 16 MiB .* pool\.drain"):
                for _ in range(6):
                    pool.ops.abs(x)
        for _ in range(200):
            await pool.drain()
            last = pool.ops.abs(x)
        assert np.array_equal(await last, x)


@pytest.mark.wall_clock
@on_a_loop
async def test_the_loop_has_its_turns_during_large_copies(freezable, request):
    """By the loop's own CPU time, which a busy machine does not stretch."""
    gc.disable()  # A full collection of the tests' own objects would count.
    request.addfinalizer(gc.enable)
    x, longest = np.ones(256 * MIB, np.uint8), 0

    async def copy():
        return await (await pool.upload(x))

    async with mlupool.aio.connect() as pool:
        copying = asyncio.ensure_future(copy())
        while not copying.done():
            start = time.thread_time()
            await asyncio.sleep(0.001)
            longest = max(longest, time.thread_time() - start)
    start = time.thread_time()
    assert np.array_equal(copying.result().copy(), x)
    assert longest < (time.thread_time() - start) / 3
