import math

import numpy as np
import pytest

from mlupool import cnrt, mluop
from tests.operators.checks import refused
from tests.support.c_style import describe, download, handle_and_queue, ok, upload


@pytest.mark.parametrize("steps", [1, 2, 37, 1024, 1025, 300_001])
@pytest.mark.parametrize(
    ("start", "end", "base"),
    [(-2, 3, 10), (4.5, -3.25, 0.75), (1.5, 1.5, 3), (-60, 60, 10), (-900, 900, 7), (1, 9, 1)],
)
def test_against_float64(pool, start, end, steps, base):
    with np.errstate(over="ignore"):
        expected = np.logspace(start, end, steps, base=base).astype(np.float32)
    result = pool.ops.logspace(start=start, end=end, steps=steps, base=base)
    np.testing.assert_allclose(result, expected, rtol=1.2e-7, atol=1.5e-45, strict=True)


@pytest.mark.parametrize("between", [1, 49, 1000])
def test_whole_exponents_give_exact_powers(pool, between):
    span = {"start": 0, "end": 9, "steps": 9 * between + 1}
    assert pool.ops.logspace(**span, dtype="int32")[::between].tolist() == [10**k for k in range(10)]
    signed = pool.ops.logspace(**span, base=-2)
    assert signed[::between].tolist() == [(-2) ** k for k in range(10)]
    assert np.isnan(signed).sum() == len(signed) - 10


@pytest.mark.parametrize(
    ("base", "end", "steps", "root"),
    [
        (3, 19, 20, 3),
        (-7, 11, 12, -7),
        (1000, 3, 10, 10),
        (0.1, -9, 10, 10),
        (1024, 2.1, 22, 2),
        (27, 6, 19, 3),
    ],
)
def test_integers_are_exact(pool, base, end, steps, root):
    powers = pool.ops.logspace(start=0, end=end, steps=steps, base=base, dtype="int32")
    assert powers.tolist() == [root**k for k in range(steps)]


def test_integers_are_the_whole_parts_of_roots(pool):
    powers = pool.ops.logspace(start=0, end=30.5, steps=62, base=2, dtype="int32")
    assert powers.tolist() == [math.isqrt(2**k) for k in range(62)]


def test_the_vendors_integers_pass_through_float32(pool):
    assert pool.ops.logspace(start=16, end=16, steps=1, base=3, dtype="int32", vendor=True) == 3**16 - 1


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"base": 0}, [np.inf, 1, 0]),
        ({"base": np.nan}, [np.nan, 1, np.nan]),
        ({"end": np.inf}, [0.1, np.inf, np.inf]),
        ({"end": 5, "dtype": "half"}, [0.1, 100, np.inf]),
        ({"base": 2.5, "end": 3, "dtype": "int32"}, [0, 2, 15]),
        ({"base": -10, "start": 11, "end": 12, "dtype": "int32"}, [-(2**31), 0, 2**31 - 1]),
    ],
)
def test_edges(pool, settings, expected):
    result = pool.ops.logspace(**{"start": -1, "end": 1, "steps": 3, **settings})
    np.testing.assert_array_equal(result, np.array(expected, result.dtype))


def test_nothing(pool):
    assert pool.ops.logspace(start=0, end=1, steps=0).shape == (0,)


@pytest.mark.parametrize(
    ("settings", "reason"), [({"steps": -1}, "steps is -1"), ({"dtype": "int8"}, "res has dtype INT8")]
)
def test_refusals(pool, settings, reason):
    with refused(reason):
        pool.ops.logspace(**{"start": 0, "end": 1, "steps": 2, **settings})


def test_it_writes_the_first_elements_whatever_the_strides(runtime):
    (handle, queue), pointer = handle_and_queue(), upload(np.full(6, -1, np.float16))
    ok(
        mluop.mluOpLogspace(
            handle, 0, 3, 4, 2, describe((2, 3), mluop.MLUOP_DTYPE_HALF, strides=(1, 2)), pointer
        )
    )
    ok(cnrt.cnrtQueueSync(queue))
    assert download(pointer, (6,), np.float16).tolist() == [1, 2, 4, 8, -1, -1]
