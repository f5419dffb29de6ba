import numpy as np
import pytest
from ml_dtypes import bfloat16

from mlupool import megdnn
from mlupool.megdnn import dtype
from mlupool_proto.types import dtypes
from tests.operators.checks import refused
from tests.support.megdnn import place, read

TYPES = [np.float32, np.float16, bfloat16, np.int32, np.int16, np.int8, np.uint8, np.bool_]


@pytest.mark.parametrize("old", TYPES)
def test_every_pair(pool, old):
    src = np.array([0, 0.75, 1, 2.5, 100.5, 127]).astype(old)
    for new in TYPES:
        actual = pool.megdnn.type_cvt(src, dst_dtype=dtypes.from_numpy(np.dtype(new)))
        np.testing.assert_array_equal(actual, src.astype(float).astype(new), strict=True)


def test_every_half_survives_and_ties_round_away(pool):
    halves = np.arange(0x7C01, dtype=np.uint16).view(np.float16)
    exact = np.append(halves[:-1].astype(np.float32), np.float32(2**16))
    ties = (exact[:-1] + exact[1:]) / 2
    for floats, expected in [(exact, halves), (ties, halves[1:]), (np.nextafter(ties, 0), halves[:-1])]:
        for sign in (1, -1):
            np.testing.assert_array_equal(
                pool.megdnn.type_cvt(sign * floats, dst_dtype="half"), sign * expected
            )
    odd = [np.inf, -np.inf, np.nan]
    np.testing.assert_array_equal(pool.megdnn.type_cvt(odd, dst_dtype="half"), odd)


def test_integers_wrap_and_nan_is_true(pool):
    assert pool.megdnn.type_cvt(np.int32([300, -1]), dst_dtype="uint8").tolist() == [44, 255]
    assert pool.megdnn.type_cvt(np.float16([np.nan, -0.0]), dst_dtype="bool").tolist() == [True, False]


def test_quantised_values_round_away_and_saturate(runtime):
    opr, src = megdnn.TypeCvt(), place(np.float32([-1e30, -0.75, 0.25, 0.7, 1e30]), strides=(-3,))
    for kind, stored, expected in [
        (dtype.QuantizedS32(0.5), np.int32, [-(2**31), -2, 1, 1, 2**31 - 1]),
        (dtype.Quantized8Asymm(0.25, 10), np.uint8, [0, 6, 12, 12, 255]),
        (dtype.QuantizedS8(1), np.int8, [-3, -1, 1, 1, 61]),
        (dtype.Float32(), np.float32, [-3, -1, 1, 1, 61]),
    ]:
        dst = place(np.zeros(5, stored), kind)
        opr.exec(src, dst)
        assert read(dst).tolist() == expected
        src = dst


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"dst_dtype": "int64"}, "dst has dtype INT64"),
        ({"dst_dtype": "half", "dst_scale": 2}, "only these can be quantised"),
        ({"dst_dtype": "int8", "dst_scale": np.nan}, "dst_scale is nan"),
        ({"dst_dtype": "int8", "dst_scale": 1, "dst_zero_point": 3}, "only quantised uint8 has a zero point"),
    ],
)
def test_refusals(pool, settings, reason):
    with refused(reason):
        pool.megdnn.type_cvt([1.0], **settings)
