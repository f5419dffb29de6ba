"""A launch travels whole, then is prepared, then repeats by the fast path. No caller can tell which."""

from itertools import product

import numpy as np
import pytest

import mlupool
from mlupool import cnrt, mluop
from mlupool.mluop import MLUOP_COMPUTATION_FAST as FAST
from mlupool.mluop import MLUOP_LAYOUT_NHWC as NHWC
from mlupool.mluop import MLUOP_STATUS_BAD_PARAM as BAD_PARAM
from mlupool_proto.types.limits import MAX_PREPARED
from tests.support.c_style import describe, download, fails, handle_and_queue, held, ok, tensor, upload

pytestmark = pytest.mark.usefixtures("runtime")

X = np.float32([1, 2, 4, 8])


def repeat(function, *arguments):
    """Launches until both the client and the device take their shortest ways."""
    for _ in range(4):
        ok(function(*arguments))
        ok(cnrt.cnrtSyncDevice())


class RoiAlign:
    """The average of a box on a ramp, which comes to the spatial scale."""

    def __init__(self):
        self.handle, self.queue = handle_and_queue()
        self.desc = ok(mluop.mluOpCreateRoiAlignForwardDescriptor())
        ok(self.scale(1))
        self.boxes = tensor(np.float32([[0, 0, 0, 2, 2]]))
        self.output = tensor(np.zeros((1, 1, 1, 1), "f"), NHWC)
        ramp = tensor(np.arange(4, dtype="f").reshape(1, 1, 4, 1).repeat(4, 1), NHWC)
        self.arguments = [self.handle, self.desc, *ramp, *self.boxes, *self.output, None, None, None, None]

    def scale(self, factor, pool_mode=1):
        return mluop.mluOpSetRoiAlignForwardDescriptor_v2(self.desc, 1, 1, 1, factor, pool_mode, False)


def log_call():
    (handle, _), x = handle_and_queue(), tensor(X)
    return mluop.mluOpLog, [handle, FAST, mluop.MLUOP_LOG_2, *x, *tensor(X)]


def roi_align_call():
    return mluop.mluOpRoiAlignForward_v2, RoiAlign().arguments


@pytest.mark.parametrize("make", [log_call, roi_align_call])
def test_any_argument_gets_the_verdict_that_it_would_get_first(make):
    function, good = make()
    others = [
        None,
        0.0,
        1.0,
        np.float32(1),
        "",
        [],
        np.zeros(1),
        np.zeros(2),
        -1,
        2**64,
        good[0],
        describe([4, 1]),
    ]

    def verdict(index, value):
        status = function(*good[:index], value, *good[index + 1 :])
        return status, status and mlupool.last_error()

    for index, value in product(range(1, len(good)), others):
        good[0].find_queue().link.prepared.clear()
        first = verdict(index, value)
        for _ in range(2):
            ok(function(*good))
        assert verdict(index, value) == first


def test_each_repeat_has_its_own_pointers_scalars_and_data():
    (handle, _), desc = handle_and_queue(), describe([4])
    inputs, outputs = [upload(X), upload(X)], [upload(X), upload(X)]
    for step in range(24):
        x, y, values = inputs[step % 2], outputs[step // 2 % 2], X + step
        base, expected = [(mluop.MLUOP_LOG_2, np.log2), (mluop.MLUOP_LOG_E, np.log)][step % 3 % 2]
        ok(cnrt.cnrtMemcpy(x, values, 16, cnrt.cnrtMemcpyHostToDev))
        ok(mluop.mluOpLog(handle, FAST, base, desc, np.uint64(x), desc, y))
        assert download(y, 4) == pytest.approx(expected(values), abs=1e-5)


def test_a_changed_tensor_descriptor_counts_from_the_next_launch():
    (handle, queue), (desc, x), (y, z) = handle_and_queue(), tensor(-X), (upload(0 * X) for _ in range(2))
    repeat(mluop.mluOpAbs, handle, desc, x, desc, upload(X))
    with held(queue):
        ok(mluop.mluOpAbs(handle, desc, x, desc, y))
        ok(mluop.mluOpSetTensorDescriptorDim(desc, 1, [2]))
        ok(mluop.mluOpAbs(handle, desc, x, desc, z))
    ok(cnrt.cnrtQueueSync(queue))
    assert [download(y, 4).tolist(), download(z, 4).tolist()] == [[1, 2, 4, 8], [1, 2, 0, 0]]
    ok(mluop.mluOpResetTensorDescriptor(desc))
    fails(mluop.mluOpAbs(handle, desc, x, desc, y), BAD_PARAM, "rank")


def test_changed_settings_count_and_refused_ones_do_not():
    call = RoiAlign()
    for factor in (1, 0.5, 1):
        ok(call.scale(factor))
        fails(call.scale(3, pool_mode=2), BAD_PARAM, "pool_mode")
        repeat(mluop.mluOpRoiAlignForward_v2, *call.arguments)
        assert download(call.output[1], 1) == factor


@pytest.mark.parametrize("ended", ["handle", "queue", "roialign_desc", "output_desc"])
def test_a_repeat_notices_what_was_destroyed(ended):
    call = RoiAlign()
    repeat(mluop.mluOpRoiAlignForward_v2, *call.arguments)
    destroy, victim = {
        "handle": (mluop.mluOpDestroy, call.handle),
        "queue": (cnrt.cnrtQueueDestroy, call.queue),
        "roialign_desc": (mluop.mluOpDestroyRoiAlignForwardDescriptor, call.desc),
        "output_desc": (mluop.mluOpDestroyTensorDescriptor, call.output[0]),
    }[ended]
    ok(destroy(victim))
    fails(mluop.mluOpRoiAlignForward_v2(*call.arguments), BAD_PARAM, f"{ended} was destroyed")
    ok(cnrt.cnrtSyncDevice())


def test_a_repeat_goes_to_the_handles_present_queue_and_waits_its_turn():
    (handle, first), x, second = handle_and_queue(), tensor(-X), ok(cnrt.cnrtQueueCreate())
    arguments = handle, *x, *(y := tensor(X))
    for queue in (first, second, first):
        repeat(mluop.mluOpAbs, *arguments)
        ok(cnrt.cnrtMemset(y[1], 0, 16))
        ok(mluop.mluOpSetQueue(handle, queue))
        with held(queue):
            ok(mluop.mluOpAbs(*arguments))
            assert not download(y[1], 4).any()
        ok(cnrt.cnrtQueueSync(queue))
        assert download(y[1], 4).tolist() == X.tolist()


def test_a_repeat_notices_that_its_memory_was_freed():
    function, arguments = log_call()
    repeat(function, *arguments)
    ok(cnrt.cnrtFree(arguments[-1]))
    upload(X)
    ok(function(*arguments))
    fails(cnrt.cnrtSyncDevice(), cnrt.cnrtErrorQueue, "mluOpLog: y .* was freed")


def test_a_repeat_faults_on_bad_data_in_the_same_words():
    reasons = []
    for repeats in (False, True):
        call = RoiAlign()
        if repeats:
            repeat(mluop.mluOpRoiAlignForward_v2, *call.arguments)
        ok(cnrt.cnrtMemcpy(call.boxes[1], np.float32([5]), 4, cnrt.cnrtMemcpyHostToDev))
        ok(mluop.mluOpRoiAlignForward_v2(*call.arguments))
        fails(cnrt.cnrtQueueSync(call.queue), cnrt.cnrtErrorQueue, "mluOpRoiAlignForward_v2: ")
        reasons.append(mlupool.last_error())
        ok(cnrt.cnrtDeviceReset())
    assert reasons[0] == reasons[1]


def test_more_kinds_of_launch_than_a_device_keeps_prepared():
    (handle, _), desc, count = handle_and_queue(), describe([1]), MAX_PREPARED + 100
    x, y = upload(-np.arange(count, dtype="f")), upload(np.zeros(count, "f"))
    for index in range(count):
        ok(
            mluop.mluOpSetTensorDescriptorEx(
                desc, mluop.MLUOP_LAYOUT_ARRAY, mluop.MLUOP_DTYPE_FLOAT, 1, [1], [index]
            )
        )
        for target in (y, y + 4 * index):
            ok(mluop.mluOpAbs(handle, desc, x + 4 * index, desc, target))
    assert download(y + 4, count - 1).tolist() == list(range(1, count))


def test_a_null_that_looks_like_a_pointer_is_not_cached_as_one():
    class Null:
        """Like any object without `__bool__`, it is true."""

        def __index__(self):
            return 0

    call = RoiAlign()
    call.queue.link.prepared.clear()
    repeat(mluop.mluOpRoiAlignForward_v2, *call.arguments[:-1], Null())
    assert download(call.output[1], 1) == 1 and not call.queue.link.prepared
