"""An interrupted call may or may not have happened, but it loses nothing and spoils no other call."""

import signal
import sys
import threading
from contextlib import contextmanager, suppress
from itertools import count

import numpy as np
import pytest

import mlupool
from mlupool import cnrt, mluop
from mlupool.transport import transfers
from mlupool_proto.limits import MIB
from tests.support.c_style import download, handle_and_queue, held, ok, pattern, tensor, upload
from tests.support.servers import frozen

pytestmark = pytest.mark.usefixtures("runtime")

UP, DOWN = cnrt.cnrtMemcpyHostToDev, cnrt.cnrtMemcpyDevToHost
X = np.float32([-1, 2])


@contextmanager
def interrupted(kind=KeyboardInterrupt):
    """A real signal, whose handler raises, for a block that would wait for good."""

    def handler(*_):
        raise kind

    previous = signal.signal(signal.SIGUSR1, handler)
    timer = threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGUSR1])
    try:
        with pytest.raises(kind):
            timer.start()
            yield
    finally:
        timer.join()
        signal.signal(signal.SIGUSR1, previous)


@pytest.mark.parametrize("kind", [KeyboardInterrupt, TimeoutError])
def test_a_signal_ends_a_wait_and_the_queued_work_still_runs(kind):
    (handle, queue), x, result = handle_and_queue(), tensor(X), np.zeros_like(X)
    with held(queue):
        ok(mluop.mluOpAbs(handle, *x, *x))
        ok(cnrt.cnrtMemcpyAsync(result, x[1], 8, queue, DOWN))
        with interrupted(kind):
            cnrt.cnrtQueueSync(queue)
        with interrupted(kind):
            for _ in range(10**6):
                ok(mluop.mluOpAbs(handle, *x, *x))
    ok(cnrt.cnrtQueueSync(queue))
    assert result.tolist() == [1, 2]


def test_an_interrupted_allocation_is_given_back(server):
    with mlupool.connect(device=0) as pool:
        ok(cnrt.cnrtSyncDevice())
        free, _ = pool.memory_info()
        for allocate in (lambda: cnrt.cnrtMalloc(1 << 30), lambda: pool.to_device(np.zeros(4 * MIB, "f"))):
            with frozen(server.device()), interrupted():
                allocate()
        ok(cnrt.cnrtSyncDevice())
        assert pool.memory_info()[0] >= free


def at_each_point(call):
    """Calls again and again, interrupted at each place in turn where the client's own code can be."""
    for point in count():
        passed = count()

        def interrupt(frame, event, _, point=point, passed=passed):
            module = frame.f_globals.get("__name__", "")
            assert not module.startswith("grpc"), "an interrupt inside gRPC can leave one of its locks held"
            ours = module.startswith(("mlupool.", "mlupool_proto.frames"))
            if ours and event in ("call", "c_return") and not in_destructor(frame) and next(passed) == point:
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt):
            sys.setprofile(interrupt)
            try:
                call()
            finally:
                sys.setprofile(None)
            assert 20 < next(passed) <= point, "the interrupt was swallowed"
            return
        yield


def in_destructor(frame):
    """Python drops an exception that is raised in one, or in a generator that it is closing."""
    return frame and (frame.f_code.co_name in ("__del__", "<genexpr>") or in_destructor(frame.f_back))


@pytest.fixture
def small_chunks(monkeypatch):
    """So that a copy of several chunks is quick enough to interrupt hundreds of times."""
    monkeypatch.setattr(transfers, "_CHUNK_BYTES", transfers.INLINE_BYTES // 4)
    return pattern(transfers.INLINE_BYTES + 1)


@pytest.mark.parametrize("direction", [UP, DOWN])
def test_a_bulk_copy_anywhere(small_chunks, direction):
    data = small_chunks
    pointer, other, host = upload(data), upload(data[::-1]), data.copy()
    ends = (pointer, host) if direction == UP else (host, pointer)
    for _ in at_each_point(lambda: ok(cnrt.cnrtMemcpy(*ends, data.size, direction))):
        assert np.array_equal(download(other, data.size, np.uint8), data[::-1])
    assert np.array_equal(download(pointer, data.size, np.uint8), data) and np.array_equal(host, data)


def test_queued_work_and_a_sync_anywhere(small_chunks):
    (handle, queue), x, y, data = handle_and_queue(), tensor(X), tensor(X), small_chunks
    pointer, result, ran = upload(data), np.zeros_like(X), []

    def work():
        ok(mluop.mluOpAbs(handle, *x, *y))
        ok(cnrt.cnrtMemcpyAsync(pointer, data, data.size, queue, UP))
        ok(cnrt.cnrtInvokeHostFunc(queue, len, ""))
        ok(cnrt.cnrtMemcpyAsync(result, y[1], 8, queue, DOWN))
        ok(cnrt.cnrtQueueSync(queue))

    for number, _ in enumerate(at_each_point(work)):
        ok(cnrt.cnrtInvokeHostFunc(queue, ran.append, number))
        ok(cnrt.cnrtQueueSync(queue))
        assert ran == list(range(number + 1))
    assert result.tolist() == [1, 2] and not (cnrt.host_work.host_writers or cnrt.host_work.user_functions)


def test_a_call_on_arrays_anywhere():
    with mlupool.connect(device=0) as pool:
        kept = pool.to_device(X)
        for _ in at_each_point(lambda: (pool.ops.abs(X), pool.ops.abs(kept).numpy())):
            assert pool.ops.abs(2 * X).tolist() == [2, 4] and kept.numpy().tolist() == [-1, 2]
