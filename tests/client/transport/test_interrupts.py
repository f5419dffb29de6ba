"""An interrupted call may or may not have happened, but it loses nothing and spoils no other call."""

import errno
import gc
import io
import logging
import signal
import struct
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count
from queue import Empty

import numpy as np
import pytest

import mlupool
from mlupool import cnrt, cvimath, kneron, megdnn, mluop
from mlupool.arrays import memory
from mlupool.runtime import host_work
from mlupool.transport import transfers
from mlupool_proto.host import interrupts
from mlupool_proto.types.limits import MIB
from tests.support.c_style import download, fails, handle_and_queue, held, ok, pattern, tensor, upload
from tests.support.servers import frozen

pytestmark = pytest.mark.usefixtures("runtime")

UP, DOWN = cnrt.cnrtMemcpyHostToDev, cnrt.cnrtMemcpyDevToHost
X = np.float32([-1, 2])


@contextmanager
def handled_once(handler):
    previous = signal.signal(signal.SIGUSR1, lambda *_: handler())
    timer = threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGUSR1])
    try:
        timer.start()
        yield
    finally:
        timer.join()
        signal.signal(signal.SIGUSR1, previous)


@contextmanager
def interrupted(kind=KeyboardInterrupt):
    """A real signal, whose handler raises, for a block that would wait for good."""

    def handler(*_):
        raise kind

    with handled_once(handler), pytest.raises(kind):
        yield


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


@contextmanager
def handler_at(point, handler):
    """Runs a handler at one of the places where a signal's could run in the client. Gives a list that it then fills."""
    passed, reached = count(), []

    def profile(frame, event, _):
        module = frame.f_globals.get("__name__", "")
        assert not module.startswith("grpc"), "an interrupt inside gRPC can leave one of its locks held"
        ours = module.startswith(("mlupool.", "mlupool_proto.")) and frame.f_code.co_name != "<genexpr>"
        if ours and event in ("call", "c_return") and next(passed) == point:
            reached.append(f"{frame.f_code.co_filename}:{frame.f_lineno}")
            handler()

    gc.disable()  # A collection would run the finalizers of earlier tests' objects under the profile.
    sys.setprofile(profile)
    try:
        yield reached
    finally:
        sys.setprofile(None)
        gc.enable()


def at_each_point(call, kind=KeyboardInterrupt, before=lambda: None):
    """Calls again and again, interrupted at each place in turn."""
    for point in count():
        error, arrived = kind("from a handler"), None

        def handler(error=error):
            raise error

        before()
        try:
            with handler_at(point, handler) as reached:
                call()
        except kind as caught:
            arrived = caught.with_traceback(None)
        if not reached:
            assert point > 5
            return
        assert arrived is error, f"the interrupt at {reached} was swallowed"
        yield


def handled_at_each_point(call, handler):
    for point in count():
        with handler_at(point, handler) as reached:
            call()
        if not reached:
            assert point > 5
            return


@contextmanager
def alarms(handler, seconds=0.0003):
    """A storm of real signals. They come from a thread, as the test's timeout has the interval timer."""
    main, over = threading.get_ident(), threading.Event()

    def storm():
        while not over.wait(seconds):
            signal.pthread_kill(main, signal.SIGUSR1)

    previous, thread = signal.signal(signal.SIGUSR1, handler), threading.Thread(target=storm)
    # Python drops an exception that is raised in a finalizer, so earlier tests' garbage is not collected here.
    gc.freeze()
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
        gc.unfreeze()
        signal.signal(signal.SIGUSR1, previous)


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
    assert result.tolist() == [1, 2] and not (host_work.host_writers or host_work.user_functions)


def test_a_call_on_arrays_anywhere():
    with mlupool.connect(device=0) as pool:
        kept = pool.to_device(X)
        for _ in at_each_point(lambda: (pool.ops.abs(X), pool.ops.abs(kept).numpy())):
            assert pool.ops.abs(2 * X).tolist() == [2, 4] and kept.numpy().tolist() == [-1, 2]


class Any(RuntimeError, TypeError, KeyError, ValueError, ArithmeticError, Empty, EOFError, struct.error):
    """Whichever of these classes a clause is for, it catches this."""


class Again(BlockingIOError):
    def __init__(self, reason):
        super().__init__(errno.EAGAIN, reason)


KINDS = [Any, AttributeError, Again, mlupool.Refused]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("earlier", [0, 1, 2])
def test_a_launch_anywhere_and_never_twice(kind, earlier):
    (handle, queue), x, two = handle_and_queue(), tensor(X), tensor(np.float32([2, 2]))

    def halve():
        ok(mluop.mluOpDiv(handle, 0, *x, *two, *x))

    def before():
        queue.link.prepared.clear()
        for _ in range(earlier):
            halve()
        ok(cnrt.cnrtMemcpy(x[1], X, 8, UP))

    for _ in at_each_point(lambda: (halve(), ok(cnrt.cnrtQueueSync(queue))), kind, before):
        assert download(x[1], 2).tolist() in ([-1, 2], [-0.5, 1])


@pytest.mark.parametrize("kind", KINDS)
def test_the_other_libraries_anywhere(kind):
    x, y = upload(X), upload(X)
    layout, shape = megdnn.TensorLayout([2]), (1, 1, 1, 2)

    def work():
        megdnn.Relayout().exec(megdnn.TensorND(x, layout), megdnn.TensorND(y, layout))
        kneron.KneronRoll(
            kneron.KneronRollAttribute(axes_=[0], shifts_=[1]), *(kneron.C_Tensor(one, [2]) for one in (x, y))
        )
        ends = (
            cvimath.cvk_tg_t(x, shape, cvimath.CVK_FMT_BF16),
            cvimath.cvk_tg_t(y, shape, cvimath.CVK_FMT_F32),
        )
        cvimath.cvm_bf16_fp32(cvimath.cvk_context_t(), *ends)

    work(), work()
    list(at_each_point(work, kind))
    ok(cnrt.cnrtSyncDevice())


@pytest.mark.parametrize("kind", KINDS)
def test_a_first_call_on_arrays_anywhere(kind):
    with mlupool.connect(device=0) as pool:
        pool.ops.log([1.0], base="2")
        forget = pool._memory.link.prepared.clear
        list(at_each_point(lambda: pool.ops.log([4.0], base="2"), kind, forget))
        assert pool.ops.log([4.0], base="2") == 2


def test_interrupts_leak_no_arrays(small_chunks, monkeypatch):
    monkeypatch.setattr(memory, "_QUEUED_BYTES", transfers.INLINE_BYTES)
    boxes = np.float32([[0, 0, 1, 1], [2, 2, 3, 3]])
    with mlupool.connect(device=0) as pool:

        def work():
            pool.ops.abs(pool.to_device(X))
            pool.ops.nms(pool.to_device(boxes), X)
            pool.to_device(small_chunks)

        work()
        free, _ = pool.memory_info()
        for _ in at_each_point(work, Any):
            assert pool.memory_info()[0] >= free
        assert pool.ops.abs(X).tolist() == [1, 2]


def test_interrupts_leak_no_allocations():
    free, pointers = ok(cnrt.cnrtMemGetInfo())[0], []
    for _ in at_each_point(lambda: pointers.append(cnrt.cnrtMalloc(MIB)[1]), Any):
        pass
    for _ in at_each_point(lambda: cnrt.cnrtFree(pointers[-1]), Any, lambda: pointers.append(upload(X))):
        pass
    for pointer in pointers:
        cnrt.cnrtFree(pointer)
    ok(cnrt.cnrtSyncDevice())
    assert ok(cnrt.cnrtMemGetInfo())[0] >= free


def test_every_exception_of_a_storm_arrives():
    """It also reaches the places that `handler_at` cannot, such as destructors."""
    (handle, _), x, two = handle_and_queue(), tensor(X), tensor(np.float32([1, 1]))
    raised, caught, is_armed = 0, 0, False

    def handler(signum, frame):
        nonlocal raised, is_armed
        del signum, frame
        if is_armed:
            raised, is_armed = raised + 1, False
            raise RuntimeError

    with mlupool.connect(device=0) as pool:
        array = pool.ops.abs(pool.to_device(X))
        for _ in range(2):
            ok(mluop.mluOpDiv(handle, 0, *x, *two, *x))
        free, _ = pool.memory_info()
        with alarms(handler):
            while raised < 200:
                try:
                    is_armed = True
                    while is_armed:
                        mluop.mluOpDiv(handle, 0, *x, *two, *x)
                        array = pool.ops.abs(array)
                except RuntimeError:
                    caught += 1
        assert caught == raised and array.numpy().tolist() == [1, 2]
        assert pool.memory_info()[0] >= free


class Forgetful:
    def __call__(self, *arguments):
        del arguments
        raise TimeoutError


@pytest.mark.parametrize("handler", [Forgetful(), Forgetful().__call__, partial(Forgetful.__call__, None)])
def test_a_handler_that_drops_its_arguments_is_known(handler):
    previous = signal.signal(signal.SIGUSR1, handler)
    try:
        with pytest.raises(TimeoutError), interrupts.suppress(TimeoutError):
            signal.raise_signal(signal.SIGUSR1)
    finally:
        signal.signal(signal.SIGUSR1, previous)


def test_an_exception_arrives_while_a_failure_is_logged(monkeypatch, capsys):
    class Stream(io.StringIO):
        def write(self, text):
            signal.raise_signal(signal.SIGUSR1)

    def handler(signum, frame):
        raise TimeoutError

    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(Stream())])
    previous = signal.signal(signal.SIGUSR1, handler)
    try:
        for fail in (lambda: cnrt.cnrtFree(1), lambda: mluop.mluOpDestroy(None)):
            with pytest.raises(TimeoutError):
                fail()
        logging.getLogger("program").error("logging still drops it for the program's own records")
    finally:
        signal.signal(signal.SIGUSR1, previous)
    assert capsys.readouterr().err.count("Logging error") == 1


def test_a_handler_may_call_anywhere():
    with mlupool.connect(device=0) as pool:
        kept = pool.to_device(X)

        def work():
            assert pool.ops.abs(2 * X).tolist() == [2, 4]
            assert pool.ops.abs(kept).numpy().tolist() == [1, 2]

        work()
        handled_at_each_point(work, work)


def test_a_handler_may_copy_anywhere_in_a_staged_copy(carrier, small_chunks):
    if carrier != "local":
        pytest.skip("only the same host has a staging buffer")
    with mlupool.connect(device=0) as pool:

        def copy(data):
            assert np.array_equal(pool.to_device(data).numpy(), data)

        handled_at_each_point(lambda: copy(small_chunks), lambda: copy(small_chunks[::-1]))


def test_a_handler_may_call_cnrt_anywhere():
    x = upload(X)

    def work():
        pointer = ok(cnrt.cnrtMalloc(8))
        assert download(x, 2).tolist() == X.tolist()
        ok(cnrt.cnrtFree(pointer))

    handled_at_each_point(work, work)


def test_a_handler_may_call_in_a_storm():
    """Real signals also come inside the system calls that send and wait, and while other threads wait for this one."""
    data, seen = -np.arange(200_000, dtype="f"), []
    with mlupool.connect(device=0) as pool:
        kept, turn = pool.to_device(data), threading.Lock()

        def handler(*_):
            if turn.acquire(blocking=False):
                seen.append(np.array_equal(kept.numpy(), data) and np.array_equal(pool.ops.abs(data), -data))
                turn.release()

        def work():
            while len(seen) < 40:
                assert np.array_equal(pool.ops.abs(data), -data) and np.array_equal(kept.numpy(), data)

        pool.ops.abs(data)
        with ThreadPoolExecutor() as threads, alarms(handler, 0.01):
            beside = threads.submit(work)
            work()
            beside.result()
    assert all(seen)


def test_a_handler_takes_the_result_that_a_sleeping_call_waits_for(server):
    with mlupool.connect(device=0) as pool:
        kept, seen = pool.to_device(X), []
        with (
            frozen(device := server.device()),
            handled_once(lambda: (device.resume(), seen.extend(kept.numpy()))),
        ):
            pool.sync()
        assert seen == [-1, 2] == kept.numpy().tolist()


def test_a_handler_closes_the_pool_of_a_sleeping_call(server):
    pool = mlupool.connect(device=0)
    with (
        frozen(server.device()),
        handled_once(pool.close),
        pytest.raises(mlupool.Unavailable, match="closed"),
    ):
        pool.sync()


def test_what_a_handler_cannot_do_is_refused():
    queue, latch = ok(cnrt.cnrtQueueCreate()), threading.Event()

    def handler():
        try:
            fails(cnrt.cnrtSyncDevice(), cnrt.cnrtErrorOpsNotPermitted, "signal handler .* host function")
            with pytest.raises(mlupool.Refused, match="a signal handler cannot connect"):
                mlupool.connect()
        finally:
            latch.set()

    ok(cnrt.cnrtInvokeHostFunc(queue, latch.wait, None))
    with handled_once(handler):
        ok(cnrt.cnrtQueueSync(queue))


@pytest.mark.parametrize("variable", ["MLUPOOL_RECORD", "MLUPOOL_TRACE"])
def test_a_handlers_call_on_a_tapped_context_works_or_is_refused(variable, tmp_path, monkeypatch):
    monkeypatch.setenv(variable, str(tmp_path / "file"))
    outcomes = set()
    with mlupool.connect(device=0) as pool:
        kept = pool.to_device(X)

        def handler():
            try:
                outcomes.add(str(kept.numpy()))
            except mlupool.Refused as error:
                outcomes.add(variable in error.reason)

        pool.ops.abs(X)
        handled_at_each_point(lambda: pool.ops.abs(X), handler)
    assert outcomes == {str(X), True}
