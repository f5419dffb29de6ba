"""Short ways to set up a C-style call."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

import mlupool
from mlupool import cnrt, mluop
from mlupool_proto.types import dtypes


def ok(reply):
    """Asserts success, and gives the out-parameters."""
    status, *outs = reply if isinstance(reply, tuple) else (reply,)
    assert status == 0, f"{status!r}: {mlupool.last_error()}"
    return outs[0] if len(outs) == 1 else outs


def describe(dims, dtype=mluop.MLUOP_DTYPE_FLOAT, layout=mluop.MLUOP_LAYOUT_ARRAY, strides=None):
    desc = ok(mluop.mluOpCreateTensorDescriptor())
    if strides is None:
        ok(mluop.mluOpSetTensorDescriptor_v2(desc, layout, dtype, len(dims), dims))
    else:
        ok(mluop.mluOpSetTensorDescriptorEx_v2(desc, layout, dtype, len(dims), dims, strides))
    return desc


def upload(array):
    array = np.ascontiguousarray(array)
    pointer = ok(cnrt.cnrtMalloc(array.nbytes))
    ok(cnrt.cnrtMemcpy(pointer, array, array.nbytes, cnrt.cnrtMemcpyHostToDev))
    return pointer


def download(pointer, shape, dtype=np.float32):
    array = np.empty(shape, dtype)
    ok(cnrt.cnrtMemcpy(array, pointer, array.nbytes, cnrt.cnrtMemcpyDevToHost))
    return array


def tensor(array, layout=mluop.MLUOP_LAYOUT_ARRAY):
    """A descriptor and a pointer for a copy of the array."""
    return describe(array.shape, dtypes.from_numpy(array.dtype), layout), upload(array)


def handle_and_queue():
    handle, queue = ok(mluop.mluOpCreate()), ok(cnrt.cnrtQueueCreate())
    ok(mluop.mluOpSetQueue(handle, queue))
    return handle, queue


def fails(reply, status, reason=""):
    """Asserts the status, empty out-parameters, and a pattern in the reason."""
    got, *outs = reply if isinstance(reply, tuple) else (reply,)
    assert got is status, f"{got!r}: {mlupool.last_error()}"
    assert not any(outs)
    assert re.search(reason, mlupool.last_error()), mlupool.last_error()


def pattern(size, seed=0):
    """Bytes in which any misplaced stretch shows."""
    return np.random.default_rng(seed).integers(0, 256, size, np.uint8)


def queue_on(device):
    """A queue on that device. Leaves device 0 current."""
    ok(cnrt.cnrtSetDevice(device))
    queue = ok(cnrt.cnrtQueueCreate())
    ok(cnrt.cnrtSetDevice(0))
    return queue


def upload_to(device, array):
    """A copy of the array on that device. Leaves device 0 current."""
    ok(cnrt.cnrtSetDevice(device))
    pointer = upload(array)
    ok(cnrt.cnrtSetDevice(0))
    return pointer


def placed(queue):
    notifier = ok(cnrt.cnrtNotifierCreate())
    ok(cnrt.cnrtPlaceNotifier(notifier, queue))
    return notifier


@contextmanager
def held(queue):
    """Keeps the queue's later work from starting until the block ends."""
    latch = threading.Event()
    ok(cnrt.cnrtInvokeHostFunc(queue, latch.wait, None))
    try:
        yield
    finally:
        latch.set()


def in_threads(function, *columns):
    """Like `map`, with a new thread for each call and all of them at once."""
    with ThreadPoolExecutor(len(columns[0])) as threads:
        together = threading.Barrier(len(columns[0]))

        def call(*arguments):
            together.wait()
            return function(*arguments)

        return list(threads.map(call, *columns))


def in_thread(function):
    return in_threads(lambda _: function(), [None])[0]
