"""What the NumPy API takes as an array, and as a setting."""

import array
import ctypes
import sys
from collections import deque
from functools import partial

import numpy as np
import pytest
from ml_dtypes import bfloat16

import mlupool
from mlupool import mluop
from tests.operators.checks import refused

X = np.float32([[-1, 2, -3], [4, -5, 6]])


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OnlyArray:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


class Both(OnlyArray):
    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


FORMS = {
    "lists": (X.tolist(), X),
    "tuples of arrays": (tuple(X.astype(float)), X),
    "integers": ([-16_777_217, 1], np.int32([-16_777_217, 1])),
    "range": (range(-2, 2), np.int32([-2, -1, 0, 1])),
    "complex": ([3 + 4j], np.complex64([3 + 4j])),
    "array.array": (array.array("f", X.flat), X.ravel()),
    "strided memoryview": (memoryview(X[:, ::2]), X[:, ::2]),
    "ctypes": ((ctypes.c_int32 * 2)(-1, 2), np.int32([-1, 2])),
    "DLPack": (OnlyDLPack(X.T), X.T),
    "__array__": (OnlyArray(X), X),
    "big-endian": (X.astype(">f4"), X),
    "read-only": (np.frombuffer(X.tobytes(), np.float32), X.ravel()),
    "unaligned": (np.frombuffer(b"\0" + X.tobytes(), np.float32, offset=1), X.ravel()),
    "broadcast": (np.broadcast_to(X[0], (4, 3)), np.tile(X[0], (4, 1))),
    "large broadcast": (np.broadcast_to(X[0], (200_000, 3)), np.tile(X[0], (200_000, 1))),
    "large big-endian": (np.tile(X, 100_000).astype(">f4"), np.tile(X, 100_000)),
    "masked nowhere": (np.ma.array(X, mask=False), X),
    "unsigned integers": ([np.uint32([16_777_217])], np.int32([[16_777_217]])),
    "subclass": (X.view(np.recarray), X),
    "half": (X.astype(np.float16),) * 2,
    "bfloat16": (X.astype(bfloat16),) * 2,
    "large bfloat16": (np.tile(X, 200_000).astype(bfloat16),) * 2,
    "bfloat16, which NumPy's DLPack lacks": (Both(X.astype(bfloat16)), X.astype(bfloat16)),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_array(pool, form):
    value, meant = FORMS[form]
    for _ in ("checked", "remembered"):
        np.testing.assert_array_equal(pool.ops.abs(value), abs(meant), strict=True)
    np.testing.assert_array_equal(pool.to_device(value).numpy(), meant, strict=True)


def test_lists_take_the_type_that_the_operator_needs(pool):
    assert pool.ops.div([1], [2]).dtype == np.float32
    assert pool.ops.div(np.float16([1]), [2]).dtype == np.float16
    assert pool.ops.get_indice_pairs([[0.0, 1.0, 1.0, 1.0]], input_space=3).indice_num.sum() == 1


def test_an_empty_list_is_no_boxes(pool):
    assert pool.ops.nms([], []).shape == (0,)
    assert pool.ops.roi_align_forward(np.ones((1, 2, 2, 3), np.float32), []).shape == (0, 7, 7, 3)


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (
            np.ones(2),
            "x has dtype float64, but must be float32 or float16; convert it with .astype('float32')",
        ),
        (np.arange(2), "x has dtype int64, but must be float32 or float16"),
        (np.ones(2, np.uint8), "x has dtype UINT8"),
        (None, "x is missing"),
        (2.0, "x.rank is 0"),
        ("12", "cannot use x: its dtype is <U2"),
        ({1: 2}, "cannot use x: its dtype is object"),
        ([[1], [1, 2]], "cannot use x: setting an array element with a sequence"),
        ([1, None], "cannot use x: it holds object elements"),
        ([1j], "cannot use x: it holds complex128 elements"),
        (
            np.array([1j]),
            "cannot use x: its dtype is complex128, which a device cannot hold; convert it with",
        ),
        ([1e39], "cannot use x: it holds 1e+39, which does not fit float32"),
        (np.ones((1,) * 33, np.float32), "x has rank 33"),
    ],
)
def test_arrays_that_are_refused(pool, value, reason):
    with refused(f"mluOpLog: {reason}"):
        pool.ops.log(value)


MASKED = np.ma.masked_less(X, 0)


@pytest.mark.parametrize(
    "value",
    [
        MASKED,
        list(MASKED),
        [(MASKED[0],)],
        deque(MASKED),
        [1.0, np.ma.masked],
        np.ma.masked,
        OnlyArray(MASKED),
    ],
    ids=["array", "rows", "nested", "deque", "element", "constant", "__array__"],
)
def test_a_mask_is_never_dropped(pool, value):
    pool.ops.abs(X)  # A call that is remembered must not let it through.
    for call in pool.ops.abs, pool.to_device, lambda value: pool.megdnn.concat([X, value]):
        with refused("it has masked elements"):
            call(value)


@pytest.mark.parametrize("value", [np.ma.masked, np.ma.array(0.9, mask=True)], ids=["constant", "array"])
def test_a_masked_setting_is_not_taken_for_the_default(pool, value):
    with refused("iou_threshold has masked elements"):
        pool.ops.nms([[0, 0, 1, 1]], [1], iou_threshold=value)


class Nullable(OnlyArray):
    """What a pandas series shows of itself."""

    NA = object()

    def isna(self):
        return [one is self.NA or np.isnan(one) for one in self.array]

    def astype(self, dtype):
        return np.array(self.array, dtype)

    def __array__(self, dtype=None, copy=None):
        return np.where(self.isna(), np.nan, self.array).astype(np.float32)


def arrow(*values):
    members = {"null_count": values.count(None)}
    return type("Array", (OnlyArray,), members)(np.float32(values))


def arrow_table(*values):
    members = {"itercolumns": lambda _: [arrow(*values)]}
    return type("Table", (OnlyArray,), members)(np.float32(values))


def polars(*values):
    members = {"null_count": lambda _: values.count(None)}
    return type("Series", (OnlyArray,), members)(np.float32(values))


def pandas(*values):
    return Nullable([Nullable.NA if one is None else one for one in values])


@pytest.mark.parametrize("column", [arrow, arrow_table, polars, pandas])
def test_a_null_is_not_taken_for_nan(pool, monkeypatch, column):
    monkeypatch.setitem(sys.modules, "pandas", Nullable)
    np.testing.assert_array_equal(pool.ops.abs(column(-1, np.nan)), [1, np.nan])
    for value in column(-1, None), [column(-1, None)]:
        with refused("it has missing values"):
            pool.ops.abs(value)


@pytest.mark.parametrize("kind", [set, frozenset, dict.fromkeys])
def test_a_list_setting_must_have_an_order(pool, kind):
    with refused("but must be a"):
        pool.megdnn.fill(shape=kind([3, 2]))


def frame(header):
    """What a data frame shows of itself."""
    table = OnlyArray(np.float32([[1, 2, 3, 4]]))
    table.columns = header.split(",")
    return table


def test_a_data_frames_column_names_count(pool):
    nms = partial(pool.ops.nms, confidence=[1], output_mode=1)
    assert nms(frame("ymin,xmin,ymax,xmax")).tolist() == [[1, 2, 1, 4, 3]]
    assert nms(frame("cx,cy,w,h"), box_mode="center").tolist() == [[1, 1, 2, 3, 4]]
    with refused("cannot use boxes: its columns are 'cx,cy,w,h', but must be x1,y1,x2,y2"):
        nms(frame("cx,cy,w,h"))


def test_a_list_that_holds_itself(pool):
    (endless := []).append(endless)
    with refused("cannot use x"):
        pool.ops.abs(endless)


@pytest.mark.parametrize("index", [0.5, 2**31, np.nan])
def test_an_index_is_never_rounded(pool, index):
    with refused("which does not fit int32"):
        pool.ops.get_indice_pairs([[0, 0, 0, index]], input_space=3)


@pytest.mark.parametrize(
    ("base", "expected"),
    [(2, 8), ("2", 8), (10, 2.40824), ("E", 5.54518), (mluop.MLUOP_LOG_10, 2.40824), ("MLUOP_LOG_2", 8)],
)
def test_a_base_is_named_by_its_number(pool, base, expected):
    """MLUOP_LOG_10 equals 2, and they must not be taken for each other."""
    assert pool.ops.log(np.float32([256]), base=base).item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("mode", ["center", "CENTER", "MLUOP_NMS_BOX_CENTER", mluop.MLUOP_NMS_BOX_CENTER, 1])
def test_names_of_a_member(pool, mode):
    assert pool.ops.nms([[9, 9, 8, 8], [10, 10, 10, 10]], [2, 1], box_mode=mode).tolist() == [0]


@pytest.mark.parametrize("n", [4, np.int64(4), [4], (4,), np.array(4), np.array([4]), range(4, 5)], ids=repr)
def test_forms_of_a_host_array(pool, n):
    assert pool.ops.fft([1.0], n=n).tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"box_mode": "centre"}, "box_mode is 'centre', but must be one of diagonal, center"),
        ({"box_mode": 7}, "box_mode is 7, but must be one of"),
        ({"iou_threshold": "0.5"}, "iou_threshold is '0.5', but must be a number"),
        ({"iou_threshold": {}}, "iou_threshold is {}, but must be a number"),
        ({"max_output_size": 1.5}, "max_output_size is 1.5, but must be an integer"),
        ({"max_output_size": 2**31}, "max_output_size is 2147483648, but must be from"),
    ],
)
def test_settings_that_are_refused(pool, settings, reason):
    with refused(f"mluOpNms: {reason}"):
        pool.ops.nms(np.ones((1, 4), np.float32), np.ones(1, np.float32), **settings)


def test_an_exception_has_the_status_and_the_reason(pool):
    with pytest.raises(ValueError, match=r"\(MLUOP_STATUS_BAD_PARAM\)$") as caught:
        pool.ops.sqrt_backward(X, X.T)
    assert isinstance(caught.value, mlupool.Refused)
    assert caught.value.status is mluop.MLUOP_STATUS_BAD_PARAM
    assert caught.value.reason == (
        "mluOpSqrtBackward: diff_y has shape (3, 2), but must have shape (*S), which here is (2, 3)"
    )
