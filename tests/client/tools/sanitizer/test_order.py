"""Races and early frees follow from the program's order, however the work was timed."""

import threading

import numpy as np
import pytest

from mlupool import cnrt, mluop, observers
from tests.support.c_style import (
    describe,
    download,
    held,
    in_thread,
    in_threads,
    ok,
    placed,
    queue_on,
    upload_to,
)
from tests.support.servers import eventually


def through_a_third_queue(on):
    third = ok(cnrt.cnrtQueueCreate())
    ok(cnrt.cnrtQueueWaitNotifier(placed(on.a.queue), third, 0))
    ok(cnrt.cnrtQueueWaitNotifier(placed(third), on.b.queue, 0))


def through_another_device(on):
    far = queue_on(1)
    ok(cnrt.cnrtQueueWaitNotifier(placed(on.a.queue), far, 0))
    in_thread(lambda: (ok(cnrt.cnrtSetDevice(1)), ok(cnrt.cnrtSyncDevice())))


def by_a_host_function(on):
    done = threading.Event()
    ok(cnrt.cnrtInvokeHostFunc(on.a.queue, lambda _: done.set(), None))
    done.wait()


def by_polling(query, *arguments):
    eventually(lambda: query(*arguments) in (cnrt.cnrtSuccess, (cnrt.cnrtSuccess, 0.0)))


ORDERINGS = {
    "queue sync": lambda on: on.a.sync(),
    "sync in another thread": lambda on: in_thread(on.a.sync),
    "device sync": lambda on: ok(cnrt.cnrtSyncDevice()),
    "destroyed queue": lambda on: (ok(cnrt.cnrtQueueDestroy(on.a.queue)), ok(cnrt.cnrtSyncDevice())),
    "queue waits": lambda on: ok(cnrt.cnrtQueueWaitNotifier(placed(on.a.queue), on.b.queue, 0)),
    "host waits": lambda on: ok(cnrt.cnrtWaitNotifier(placed(on.a.queue))),
    "queue query": lambda on: by_polling(cnrt.cnrtQueueQuery, on.a.queue),
    "notifier query": lambda on: by_polling(cnrt.cnrtQueryNotifier, placed(on.a.queue)),
    "elapsed time": lambda on: by_polling(cnrt.cnrtNotifierElapsedTime, *[placed(on.a.queue)] * 2),
    "third queue": through_a_third_queue,
    "another device": through_another_device,
    "host function": by_a_host_function,
}
NOT_ORDERINGS = {
    "nothing": lambda on: None,
    "wrong queue": lambda on: on.b.sync(),
    "default queue": lambda on: ok(cnrt.cnrtQueueSync(None)),
    "wrong device": lambda on: in_thread(lambda: (ok(cnrt.cnrtSetDevice(1)), ok(cnrt.cnrtSyncDevice()))),
    "no wait": lambda on: placed(on.a.queue),
    "wrong way round": lambda on: ok(cnrt.cnrtQueueWaitNotifier(placed(on.b.queue), on.a.queue, 0)),
    "blocking copy": lambda on: download(on.x, 4),
}


@pytest.mark.parametrize("between", ORDERINGS | NOT_ORDERINGS)
def test_what_orders_two_queues(on, kinds, between):
    on.a.abs(on.x, on.y)
    (ORDERINGS | NOT_ORDERINGS)[between](on)
    on.b.abs(on.y, on.z)
    assert kinds() == ([] if between in ORDERINGS else ["race"])


def test_a_notifier_covers_only_earlier_work(on, reported):
    notifier = placed(on.a.queue)
    on.a.abs(on.x, on.y)
    ok(cnrt.cnrtWaitNotifier(notifier))
    on.b.abs(on.z + 16, on.x + 8)
    assert reported()[-1] == (
        "error: race: mluOpAbs writes y, bytes 8 to 16 of allocation 3, which mluOpAbs reads as x, "
        "with no notifier or sync between them"
    )


def test_a_query_that_is_not_ready_orders_nothing(on, kinds):
    with held(on.a.queue):
        on.a.abs(on.x, on.y)
        assert (
            cnrt.cnrtQueueQuery(on.a.queue)
            == cnrt.cnrtQueryNotifier(placed(on.a.queue))
            == cnrt.cnrtErrorNotReady
        )
        on.b.abs(on.x, on.y)
    assert kinds() == ["race"]


def test_readers_and_interleaved_writers_do_not_race(on, kinds):
    alternate = describe([8], strides=[2])
    on.a.abs(on.x, on.y, alternate)
    on.b.abs(on.x, on.y + 4, alternate)
    assert kinds() == []
    on.b.abs(on.x, on.y + 8, describe([1]))
    assert kinds() == ["race"]


def test_a_blocking_copy_follows_the_default_queue_alone(on, kinds):
    on.a.abs(on.x, on.y)
    ok(mluop.mluOpSetQueue(on.b.handle, None))
    on.b.abs(on.x, on.z)
    download(on.z, 4)
    ok(cnrt.cnrtFree(on.z))
    assert kinds() == []
    download(on.y, 4)
    ok(cnrt.cnrtMemset(on.x, 0, 4))
    assert kinds() == ["race", "race"]


def test_each_thread_has_a_queue_of_its_own(on, kinds):
    def fill(pointer):
        ok(cnrt.cnrtMemsetAsync(pointer, 0, 16, cnrt.cnrtQueuePerThread))

    in_threads(fill, [on.y, on.y + 16, on.y + 32])
    assert kinds() == []
    in_threads(fill, [on.z, on.z])
    assert kinds() == ["race"]


def test_a_peer_copy_uses_both_devices(on, kinds):
    far = upload_to(1, np.zeros(4, np.float32))
    on.a.abs(on.x, on.y)
    ok(cnrt.cnrtMemcpyPeerAsync(far, 1, on.y, 0, 16, on.a.queue))
    assert kinds() == []
    download(far, 4)
    on.b.abs(on.x, on.y + 16)
    ok(cnrt.cnrtMemcpyPeer(on.y + 16, 0, far, 1, 16))
    assert kinds() == ["race"] * 3
    on.a.sync()


def test_freeing_needs_the_host_to_have_waited(on, kinds):
    on.a.abs(on.x, on.y)
    ok(cnrt.cnrtQueueWaitNotifier(placed(on.a.queue), on.b.queue, 0))
    ok(cnrt.cnrtFree(on.z))
    assert kinds() == []
    ok(cnrt.cnrtFree(on.x))
    assert kinds() == ["early free"]
    on.b.sync()
    ok(cnrt.cnrtFree(on.y))
    assert kinds() == []


@pytest.mark.parametrize("size", [64, 1 << 20])
@pytest.mark.parametrize("place", [0, -1])
def test_a_source_that_changes(on, kinds, size, place):
    buffer, pointer = np.zeros(size, np.uint8), ok(cnrt.cnrtMalloc(size))
    ok(cnrt.cnrtMemcpyAsync(pointer, buffer, size, on.a.queue, cnrt.cnrtMemcpyHostToDev))
    on.b.sync()
    buffer[place] = 1
    on.a.sync()
    assert kinds() == ["changed buffer"]


@pytest.mark.parametrize("others", [0, 300])
def test_the_queue_itself_may_change_a_source(on, kinds, others):
    buffer = np.full(4, -1, np.float32)
    for _ in range(2):
        ok(cnrt.cnrtMemcpyAsync(on.y, buffer, 16, on.a.queue, cnrt.cnrtMemcpyHostToDev))
        on.a.abs(on.y, on.z)
        ok(cnrt.cnrtMemcpyAsync(buffer, on.z, 16, on.a.queue, cnrt.cnrtMemcpyDevToHost))
        for _ in range(others):
            ok(cnrt.cnrtMemcpyAsync(on.x, bytes(4), 4, on.a.queue, cnrt.cnrtMemcpyHostToDev))
    on.a.sync()
    for number in range(2):
        ok(cnrt.cnrtMemcpyAsync(on.y, buffer, 16, on.a.queue, cnrt.cnrtMemcpyHostToDev))
        ok(cnrt.cnrtInvokeHostFunc(on.a.queue, buffer.fill, number + 5))
    on.a.sync()
    assert kinds() == []


def test_a_host_buffer_belongs_to_its_queue(on, kinds):
    pinned = ok(cnrt.cnrtHostMalloc(16))
    ok(cnrt.cnrtMemcpyAsync(pinned, on.x, 16, on.a.queue, cnrt.cnrtMemcpyDevToHost))
    ok(cnrt.cnrtMemcpyAsync(on.y, pinned, 16, on.b.queue, cnrt.cnrtMemcpyHostToDev))
    assert kinds() == ["race"]
    on.b.sync()
    ok(cnrt.cnrtFreeHost(pinned))
    assert kinds() == ["early free"]
    on.a.sync()


def test_a_long_run_keeps_little(on, kinds):
    count, desc = 1500, describe([1])
    arena = ok(cnrt.cnrtMalloc(4 * count))
    for index in range(count):
        on.a.abs(on.x, arena + 4 * index, desc)
    *_, read, written = observers.active[0]._device_memory.live()
    assert [len(uses) for one in (read, written) for uses in one._uses.values() if len(uses) > 1] == [1024]
    assert str(written.written) == f"bytes 0 to {4 * count}"
    on.a.sync()
    assert (kinds(), observers.active[0]._order._busy) == ([], set())
