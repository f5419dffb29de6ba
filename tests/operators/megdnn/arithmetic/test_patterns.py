from fractions import Fraction

import numpy as np
import pytest

from mlupool import megdnn
from tests.operators.checks import refused
from tests.support.megdnn import place, read


@pytest.mark.parametrize(
    ("value", "dtype", "expected"), [(-9.75, "int8", -9), (2049, "half", 2050), (0.1, "bool", True)]
)
def test_fill_converts_its_value(pool, value, dtype, expected):
    assert pool.megdnn.fill(value=value, shape=2, dst_dtype=dtype).tolist() == [expected] * 2


def test_fill_beyond_the_cache(pool):
    assert (pool.megdnn.fill(value=-3, shape=2**23 + 6, dst_dtype="int16") == -3).all()


def test_fill_leaves_the_gaps(runtime):
    whole = place(np.zeros(5, np.int32))
    every_other = megdnn.TensorND(whole.raw_ptr, megdnn.TensorLayout([3], whole.layout.dtype, [2]))
    megdnn.Fill(param=megdnn.Fill.Param(7)).exec(every_other)
    assert read(whole).tolist() == [7, 0, 7, 0, 7]


@pytest.mark.parametrize("k", [0, 2, -1, 5, -(2**31), 2**31 - 1])
@pytest.mark.parametrize("dtype", ["float16", "bool"])
def test_eye(pool, k, dtype):
    expected = (np.arange(5) - np.arange(3)[:, None] == k).astype(dtype)
    np.testing.assert_array_equal(pool.megdnn.eye(shape=(3, 5), k=k, dtype=dtype), expected, strict=True)


def test_eye_refuses_other_types(pool, runtime):
    with refused("dst.dtype is INT32"):
        megdnn.Eye().exec(place(np.zeros((2, 2), np.int32)))
    with refused("it must be a numeric type or Bool"):
        pool.megdnn.eye(shape=2, dtype="intb4")


@pytest.mark.parametrize("num", [0, 1, 2, 70_001])
@pytest.mark.parametrize("endpoint", [False, True])
def test_linspace(pool, num, endpoint):
    call = {"start": 900.5, "stop": -7.25, "num": num, "endpoint": endpoint}
    expected = np.linspace(**call)
    np.testing.assert_allclose(pool.megdnn.linspace(**call), expected, 1e-7)
    np.testing.assert_array_equal(pool.megdnn.linspace(**call, dst_dtype="int16"), expected.astype(np.int16))


def exactly_spaced(start, stop, num, endpoint):
    step = (Fraction(stop) - Fraction(start)) / (num - endpoint)
    return [int(Fraction(start) + index * step) for index in range(num)]


@pytest.mark.parametrize("endpoint", [False, True])
@pytest.mark.parametrize(
    ("start", "stop", "dtype"),
    [
        (0, 1000, "int32"),
        (1000, -1000, "int16"),
        (-(2**31), 2**31 - 1, "int32"),
        (255, 0, "uint8"),
        (0.5, 30.5, "int8"),
    ],
)
def test_linspace_of_integers_is_exact(pool, start, stop, dtype, endpoint):
    for num in range(2, 100):
        call = {"start": start, "stop": stop, "num": num, "endpoint": endpoint}
        assert pool.megdnn.linspace(**call, dst_dtype=dtype).tolist() == exactly_spaced(**call), num


def test_linspace_is_exact_where_double_is_not(pool):
    steps, span = 3 * 2**21 + 3, 2**32 - 1
    numbers = pool.megdnn.linspace(start=-(2**31), stop=2**31 - 1, num=steps + 1, dst_dtype="int32")
    rests = abs(np.arange(steps + 1) * span - 2**31 * steps) - abs(numbers.astype(np.int64)) * steps
    assert rests.min() >= 0 and rests.max() < steps


@pytest.mark.parametrize("dtype", ["float", "bfloat16", "int32"])
def test_linspace_ends_at_stop(pool, dtype):
    ends = {pool.megdnn.linspace(start=1000.1, stop=0, num=num, dst_dtype=dtype)[-1] for num in range(2, 40)}
    assert ends == {0}


def test_the_class_ends_at_stop_too(runtime):
    numbers = place(np.zeros(20, np.int32))
    megdnn.Linspace(param=megdnn.Linspace.Param(0, 1000)).exec(numbers)
    assert read(numbers).tolist() == exactly_spaced(0, 1000, 20, True)
