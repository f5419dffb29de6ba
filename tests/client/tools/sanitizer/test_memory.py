"""Unwritten bytes, overlaps, bad pointers and leaks."""

import re

import numpy as np
import pytest

from mlupool import cnrt, mluop, observers
from tests.support.c_style import describe, download, ok, tensor, upload, upload_to


def test_the_gaps_of_a_strided_output_stay_unwritten(on, reported):
    pairs = describe([3, 2], strides=[4, 1])
    on.a.abs(on.x, on.y, pairs)
    on.a.abs(on.y, on.z, pairs)
    on.a.sync()
    ok(cnrt.cnrtMemcpy2D(bytearray(24), 8, on.z, 16, 8, 3, cnrt.cnrtMemcpyDevToHost))
    assert reported() == []
    download(on.z, 10)
    assert reported() == [
        "error: unwritten memory: cnrtMemcpy reads src, 2 runs in bytes 8 to 32 of allocation 2, "
        "which nothing has written"
    ]


def test_a_negative_stride_reaches_back(on, reported):
    on.a.abs(on.x + 28, on.y + 28, describe([4], strides=[-2]))
    on.a.abs(on.y + 4, on.z, describe([4], strides=[2]))
    assert reported() == []
    on.a.abs(on.x + 28, on.y + 20, describe([4], strides=[-2]))
    assert reported() == [
        "error: out of bounds: mluOpAbs writes y, 4 runs in bytes -4 to 24 of allocation 1, which has 64"
    ]


def test_every_repeat_is_checked_but_told_once(on, kinds):
    desc = describe([4])
    for x in [on.x, on.x, on.x, on.z, on.z + 16]:
        on.a.abs(x, on.y, desc)
    assert kinds() == ["unwritten memory"]


def test_an_empty_call_touches_nothing(on, kinds):
    on.a.abs(on.z, on.z + 2, describe([0]))
    assert kinds() == []


def test_in_place_is_element_for_element(on, kinds):
    on.a.abs(on.x, on.x)
    on.a.abs(on.x, on.x + 4, describe([8], strides=[2]))
    assert kinds() == []
    by_rows, by_columns = describe([2, 2]), describe([2, 2], strides=[1, 2])
    ok(mluop.mluOpAbs(on.a.handle, by_rows, on.x, by_columns, on.x))
    ok(cnrt.cnrtMemcpyAsync(on.x + 4, on.x, 8, on.a.queue, cnrt.cnrtMemcpyDevToDev))
    assert kinds() == ["overlap", "overlap"]


def test_operators_that_allow_it_are_right_in_place(on, kinds):
    values, fast = np.float32([1, 4, 16, 64]), mluop.MLUOP_COMPUTATION_FAST
    x, y = tensor(values), tensor(values)
    ok(mluop.mluOpSqrt(on.a.handle, fast, *x, *x))
    ok(mluop.mluOpDiv(on.a.handle, fast, *y, *x, *x))
    ok(mluop.mluOpSqrtBackward(on.a.handle, *x, *y, *y))
    on.a.sync()
    assert (download(y[1], 4).tolist(), kinds()) == ([0.5, 1, 2, 4], [])


def test_other_operators_allow_no_overlap(on, reported):
    boxes, kept = tensor(np.ones((1, 9), np.float32)), describe([1], mluop.MLUOP_DTYPE_INT32)
    ok(mluop.mluOpPolyNms(on.a.handle, *boxes, 0.5, on.y, 64, kept, boxes[1], on.y + 8))
    assert reported() == [
        "error: overlap: mluOpPolyNms writes output, bytes 0 to 4 of allocation 4, which it also reads as boxes",
        "error: overlap: mluOpPolyNms writes workspace, bytes 8 to 12 of allocation 1, "
        "which it also writes as output_size",
    ]


def freed(on):
    ok(cnrt.cnrtFree(on.x))
    return on.x


BAD_POINTERS = [
    ("out of bounds", lambda on: on.x + 56),
    ("out of bounds", lambda on: on.x - 4),
    ("use after free", freed),
    ("bad pointer", lambda on: on.x + (1 << 40)),
]


@pytest.mark.parametrize(
    ("kind", "pointer"), [*BAD_POINTERS, ("bad pointer", lambda on: upload_to(1, np.ones(4)))]
)
def test_a_bad_pointer_in_a_launch_is_still_a_fault(on, kinds, kind, pointer):
    on.a.abs(pointer(on), on.y)
    assert (kinds(), cnrt.cnrtQueueSync(on.a.queue)) == ([kind], cnrt.cnrtErrorQueue)
    ok(cnrt.cnrtFree(on.y))
    assert kinds() == []


@pytest.mark.parametrize(("kind", "pointer"), BAD_POINTERS)
def test_a_bad_pointer_in_a_fill_is_still_refused(on, kinds, kind, pointer):
    assert (cnrt.cnrtMemset(pointer(on), 0, 16), kinds()) == (cnrt.cnrtErrorArgsInvalid, [kind])


def test_a_bad_free_is_still_refused(on, kinds):
    assert cnrt.cnrtFree(on.y + 4) == cnrt.cnrtFree(freed(on)) == cnrt.cnrtErrorCndrvFuncCall
    assert kinds() == ["bad pointer", "double free"]


def make_one_of_each():
    ok(mluop.mluOpCreate())
    ok(mluop.mluOpCreateNmsDescriptor())
    ok(cnrt.cnrtHostMalloc(8))
    ok(cnrt.cnrtQueueCreate())
    ok(cnrt.cnrtNotifierCreate())
    ok(cnrt.cnrtQueueSync(cnrt.cnrtQueuePerThread))
    for size in (1, 2):
        upload(np.ones(size))


def test_leaks(reported):
    make_one_of_each()
    assert observers.active[0].finish()
    assert [report.removeprefix("error: leak: nothing ") for report in reported()] == [
        "freed allocation 1 and 1 more, of 24 bytes",
        *(
            f"destroyed 1 {kind}"
            for kind in ("Handle", "NmsDescriptor", "host allocation", "Queue", "Notifier")
        ),
    ]


def test_each_leak_names_the_call_that_made_it(reported, capsys):
    make_one_of_each()
    observers.active[0].finish()
    assert re.findall(r"(\w*) was called at \S*test_memory.py", capsys.readouterr().err) == [
        "mluOpCreate",
        "mluOpCreateNmsDescriptor",
        "cnrtHostMalloc",
        "cnrtQueueCreate",
        "cnrtNotifierCreate",
    ]


def test_a_reset_ends_what_the_device_held(kinds):
    make_one_of_each()
    ok(cnrt.cnrtDeviceReset())
    observers.active[0].finish()
    assert kinds() == ["leak"] * 3
