import threading
from urllib.error import URLError

import numpy as np
import pytest

from mlupool import cnrt, mluop
from mlupool_proto.types.limits import MAX_QUEUES
from tests.support.c_style import (
    describe,
    download,
    fails,
    handle_and_queue,
    held,
    in_thread,
    in_threads,
    ok,
    pattern,
    placed,
    queue_on,
    tensor,
    upload,
)
from tests.support.servers import eventually

pytestmark = pytest.mark.usefixtures("runtime")

NOT_READY, DEAD = cnrt.cnrtErrorNotReady, cnrt.cnrtErrorInvalidResourceHandle
OWN = cnrt.cnrtQueuePerThread


def test_a_queue_runs_in_order():
    queue, pointer = queue_on(0), ok(cnrt.cnrtMalloc(200))
    with held(queue):
        for value in range(200):
            ok(cnrt.cnrtMemsetAsync(pointer + value, value, 200 - value, queue))
    ok(cnrt.cnrtQueueSync(queue))
    assert download(pointer, 200, np.uint8).tolist() == list(range(200))


def test_a_held_queue_is_not_ready_and_others_pass_it():
    slow, fast, pointer = queue_on(0), queue_on(0), upload(np.uint8([0, 0]))
    ok(cnrt.cnrtQueueQuery(slow))
    with held(slow):
        ok(cnrt.cnrtMemsetAsync(pointer, 1, 1, slow))
        ok(cnrt.cnrtMemsetAsync(pointer + 1, 2, 1, fast))
        ok(cnrt.cnrtQueueSync(fast))
        ok(cnrt.cnrtQueueQuery(fast))
        assert cnrt.cnrtQueueQuery(slow) == NOT_READY
        assert download(pointer, 2, np.uint8).tolist() == [0, 2]
    eventually(lambda: cnrt.cnrtQueueQuery(slow) == cnrt.cnrtSuccess)
    assert download(pointer, 2, np.uint8).tolist() == [1, 2]


def test_a_successful_query_means_that_a_download_is_there():
    queue, host = queue_on(0), np.zeros(8, np.uint8)
    ok(cnrt.cnrtMemcpyAsync(host, upload(pattern(8)), 8, queue, cnrt.cnrtMemcpyDevToHost))
    eventually(lambda: cnrt.cnrtQueueQuery(queue) == cnrt.cnrtSuccess)
    assert np.array_equal(host, pattern(8))


def test_work_starts_with_no_sync():
    (handle, queue), (desc, pointer) = handle_and_queue(), tensor(np.float32([-3]))
    host, done = np.zeros(1, np.float32), threading.Event()
    ok(mluop.mluOpAbs(handle, desc, pointer, desc, pointer))
    ok(cnrt.cnrtMemcpyAsync(host, pointer, 4, queue, cnrt.cnrtMemcpyDevToHost))
    ok(cnrt.cnrtInvokeHostFunc(queue, lambda _: done.set(), None))
    assert done.wait(120)
    assert host == 3


def test_destroying_a_queue_returns_at_once_and_its_work_finishes():
    queue, pointer, host = queue_on(0), upload(np.uint8([0])), np.zeros(1, np.uint8)
    with held(queue):
        ok(cnrt.cnrtMemsetAsync(pointer, 7, 1, queue))
        ok(cnrt.cnrtMemcpyAsync(host, pointer, 1, queue, cnrt.cnrtMemcpyDevToHost))
        ok(cnrt.cnrtQueueDestroy(queue))
    ok(cnrt.cnrtSyncDevice())
    assert host == 7


def test_a_dead_queue_is_refused_everywhere_and_harms_nothing():
    queue, pointer, notifier = queue_on(0), ok(cnrt.cnrtMalloc(4)), placed(None)
    ok(cnrt.cnrtQueueDestroy(queue))
    for call in (
        cnrt.cnrtQueueDestroy,
        cnrt.cnrtQueueSync,
        cnrt.cnrtQueueQuery,
        cnrt.cnrtQueueGetPriority,
        lambda dead: cnrt.cnrtMemsetAsync(pointer, 0, 4, dead),
        lambda dead: cnrt.cnrtMemcpyAsync(pointer, b"abcd", 4, dead, cnrt.cnrtMemcpyHostToDev),
        lambda dead: cnrt.cnrtPlaceNotifier(notifier, dead),
        lambda dead: cnrt.cnrtQueueWaitNotifier(notifier, dead, 0),
        lambda dead: cnrt.cnrtInvokeHostFunc(dead, print, None),
    ):
        fails(call(queue), DEAD, "queue was destroyed")
    fails(cnrt.cnrtQueueSync(3), DEAD, "queue is 3")
    ok(cnrt.cnrtSyncDevice())


@pytest.mark.parametrize("queue", [None, 0, OWN, cnrt.cnrtQueueLegacy])
def test_the_special_queues_work_and_cannot_be_destroyed(queue):
    fails(cnrt.cnrtQueueDestroy(queue), cnrt.cnrtErrorArgsInvalid, "only a created queue")
    ran = []
    ok(cnrt.cnrtInvokeHostFunc(queue, ran.append, "data"))
    ok(cnrt.cnrtQueueSync(queue))
    assert ran == ["data"]


def test_null_and_legacy_are_one_queue_for_each_device():
    with held(None):
        assert in_thread(lambda: cnrt.cnrtQueueQuery(cnrt.cnrtQueueLegacy)) == NOT_READY
        ok(cnrt.cnrtQueueSync(OWN))
        ok(cnrt.cnrtSetDevice(1))
        ok(cnrt.cnrtQueueSync(None))


def test_each_thread_has_a_queue_of_its_own():
    with held(OWN):
        assert cnrt.cnrtQueueQuery(OWN) == NOT_READY
        ok(in_thread(lambda: cnrt.cnrtQueueSync(OWN)))
        ok(cnrt.cnrtQueueSync(None))


def test_queues_are_limited_and_a_threads_own_ends_with_it():
    ok(in_thread(lambda: cnrt.cnrtQueueSync(OWN)))
    assert ok(cnrt.cnrtDeviceGetAttribute(cnrt.cnrtAttrQueueSize, 0)) == MAX_QUEUES
    queues = [ok(cnrt.cnrtQueueCreate()) for _ in range(MAX_QUEUES)]
    fails(cnrt.cnrtQueueCreate(), cnrt.cnrtErrorNoMem, f"{MAX_QUEUES} queues")
    ok(cnrt.cnrtQueueDestroy(queues[0]))
    ok(cnrt.cnrtQueueSync(ok(cnrt.cnrtQueueCreate())))


def test_priorities_are_clamped_to_the_range():
    least, most = ok(cnrt.cnrtDeviceGetQueuePriorityRange())
    for asked, given in [(most - 9, most), (most + 1, most + 1), (least + 9, least)]:
        assert ok(cnrt.cnrtQueueGetPriority(ok(cnrt.cnrtQueueCreateWithPriority(0, asked)))) == given
    fails(cnrt.cnrtQueueCreateWithPriority(1, 0), cnrt.cnrtErrorArgsInvalid, "flags is 1")


@pytest.mark.parametrize(("priorities", "last"), [((3, 6, 1), 6), ((3, 1, 6), 6)])
def test_of_waiting_launches_the_least_urgent_runs_last(priorities, last):
    count = 1 << 20  # Too many to run on arrival.
    (handle, gate), desc, output = handle_and_queue(), describe([count]), ok(cnrt.cnrtMalloc(4 * count))
    inputs = [upload(np.full(count, -priority, np.float32)) for priority in priorities]
    ok(mluop.mluOpAbs(handle, desc, inputs[0], desc, output))
    with held(gate):
        opened = placed(gate)
        for priority, pointer in zip(priorities, inputs, strict=True):
            queue = ok(cnrt.cnrtQueueCreateWithPriority(0, priority))
            ok(cnrt.cnrtQueueWaitNotifier(opened, queue, 0))
            ok(mluop.mluOpSetQueue(handle, queue))
            ok(mluop.mluOpAbs(handle, desc, pointer, desc, output))
    ok(cnrt.cnrtSyncDevice())
    assert (download(output, count) == last).all()


def test_a_host_function_may_not_call_the_runtime():
    statuses = []
    ok(cnrt.cnrtInvokeHostFunc(None, lambda _: statuses.append(cnrt.cnrtQueueSync(None)), None))
    ok(cnrt.cnrtQueueSync(None))
    assert statuses == [cnrt.cnrtErrorOpsNotPermitted]
    fails(cnrt.cnrtInvokeHostFunc(None, None, None), cnrt.cnrtErrorArgsInvalid, "fn is None")


@pytest.mark.parametrize(
    "error",
    [
        KeyError("k"),
        SystemExit(1),
        URLError(OSError("a reason that is no text")),
        ValueError("x" * 5_000_000),
    ],
    ids=lambda error: type(error).__name__,
)
def test_a_host_function_that_raises_is_a_fault_and_later_ones_do_not_run(error):
    def fail(_):
        raise error

    queue, ran = queue_on(0), []
    ok(cnrt.cnrtInvokeHostFunc(queue, fail, None))
    ok(cnrt.cnrtInvokeHostFunc(queue, ran.append, 1))
    fails(cnrt.cnrtQueueSync(queue), cnrt.cnrtErrorQueue, f"a host function raised {type(error).__name__}")
    assert not ran


@pytest.mark.acceptance
def test_a_flood_of_host_functions_runs_in_order():
    queue, ran = queue_on(0), []
    for index in range(60_000):
        ok(cnrt.cnrtInvokeHostFunc(queue, ran.append, index))
    ok(cnrt.cnrtQueueSync(queue))
    assert ran == list(range(60_000))


def test_a_reset_frees_a_thread_that_waits_for_a_queue():
    queue = queue_on(0)

    def wait_or_reset(resets):
        return cnrt.cnrtDeviceReset() if resets else cnrt.cnrtQueueSync(queue)

    with held(queue):
        waited, reset = in_threads(wait_or_reset, [False, True])
    assert reset == cnrt.cnrtSuccess != waited


def test_many_threads_share_the_devices():
    def work(index):
        ok(cnrt.cnrtSetDevice(index % 2))
        handle, queue = handle_and_queue()
        if index % 3 == 0:
            ok(mluop.mluOpSetQueue(handle, queue := OWN))
        for step in range(24):
            count = 100_000 if step % 8 == 7 else 1 + step % 4
            data, back = np.full(count, -(100 * index + step), np.float32), np.zeros(count, np.float32)
            desc, pointer = describe([count]), ok(cnrt.cnrtMalloc(data.nbytes))
            ok(cnrt.cnrtMemcpyAsync(pointer, data, data.nbytes, queue, cnrt.cnrtMemcpyHostToDev))
            ok(mluop.mluOpAbs(handle, desc, pointer, desc, pointer))
            ok(cnrt.cnrtMemcpyAsync(back, pointer, data.nbytes, queue, cnrt.cnrtMemcpyDevToHost))
            ok(cnrt.cnrtWaitNotifier(placed(queue)) if step % 2 else cnrt.cnrtQueueSync(queue))
            assert np.array_equal(back, -data)
            assert np.array_equal(download(pointer, count), -data)
            ok(cnrt.cnrtFree(pointer))

    in_threads(work, range(12))
