"""An int32 above 2^24 keeps its digits, where MegDNN passes it through float32."""

import numpy as np
import pytest

from mlupool import megdnn
from tests.support.megdnn import place, read

ODD = 2**24 + 1
PAIR = np.int32([ODD - 1, ODD])
QUANTISED = {"src_scale": 2, "dst_scale": 1}

CASES = {
    "fill": ({"value": ODD, "shape": 1, "dst_dtype": "int32"}, [ODD], [ODD - 1]),
    "padding": ({"src": np.int32([1]), "back_offset_dim0": 1, "padding_val": -ODD}, [1, -ODD], [1, 1 - ODD]),
    "add_update": (
        {
            "dst": np.int32([1, 0, 0]),
            "delta": np.int32([0, 1, 0]),
            "alpha": ODD,
            "beta": ODD + 4,
            "bias": ODD,
        },
        [2 * ODD, 2 * ODD + 4, ODD],
        [2 * ODD - 2, 2 * ODD + 2, ODD - 1],
    ),
    "cond_take": ({"data": np.int32([7, 8]), "mask": PAIR, "val": ODD}, [[8], [1]], [[7], [0]]),
    "argmax": ({"src": PAIR}, [1], [0]),
    "argmin": ({"src": -PAIR}, [1], [0]),
    "reduce": (
        {
            "src": np.full(4, 127, np.int8),
            "axis": 0,
            "mode": "product",
            "data_type": "qint_i8xo32",
            "src_scale": 1,
        },
        [127**4],
        [127**4 - 1],
    ),
    "type_cvt": (
        {"src": np.int32([3, -ODD, 2**30]), "dst_dtype": "int32", **QUANTISED},
        [6, -2 * ODD, 2**31 - 1],
        [6, 2 - 2 * ODD, 2**31 - 1],
    ),
    "relayout_format": (
        {"src": np.full((1, 1, 1, 1), ODD, np.int32), "mode": "nchw_nhwc", **QUANTISED},
        [[[[2 * ODD]]]],
        [[[[2 * ODD - 2]]]],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_only_the_vendor_loses_digits(pool, name):
    call, right, real = CASES[name]
    operator = pool.operator(f"megdnn.{name}")
    assert np.array(operator(**call)).tolist() == right
    assert np.array(operator(**call, vendor=True)).tolist() == real


def test_the_classes_follow_the_vendor(runtime):
    filled = place(np.zeros(1, np.int32))
    megdnn.Fill(param=megdnn.Fill.Param(ODD)).exec(filled)
    assert read(filled).tolist() == [ODD - 1]


@pytest.mark.parametrize("value", [2**31 - 1, -(2**31)])
def test_fill_with_the_extremes(pool, value):
    assert pool.megdnn.fill(value=value, shape=1, dst_dtype="int32").item() == value


@pytest.mark.parametrize("name", ["argmax", "argmin"])
@pytest.mark.parametrize("least", [-(2**31), 2**31 - 60])
def test_extremes_along_any_axis(pool, random, name, least):
    x = (least + random.integers(60, size=(4, 50, 70))).astype(np.int32)
    for axis in range(3):
        expected = getattr(np, name)(x, axis, keepdims=True)
        np.testing.assert_array_equal(getattr(pool.megdnn, name)(x, axis=axis), expected)


def test_a_quantised_sum_of_squares(pool):
    settings = {
        "axis": 0,
        "mode": "sum_sqr",
        "data_type": "quint_i8xo32",
        "src_scale": 1,
        "src_zero_point": 2,
    }
    assert pool.megdnn.reduce(np.full(999, 255, np.uint8), **settings).item() == 999 * 253**2


def test_a_mean_of_many(pool):
    x = np.full(2**23, 1 - 2**31, np.int32)
    x[0] += 1
    assert pool.megdnn.reduce(x, axis=0, mode="mean").item() == 2 - 2**31
