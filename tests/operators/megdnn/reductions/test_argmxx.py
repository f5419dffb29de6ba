import numpy as np
import pytest

from tests.operators.checks import refused


@pytest.mark.parametrize("name", ["argmax", "argmin"])
@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int8])
def test_the_first_wins_and_nan_never(pool, random, name, dtype):
    x = random.integers(-9, 9, (4, 50, 1500)).astype(dtype)
    if x.dtype.kind == "f":
        x[1, ::3, ::7] = np.nan
    for axis in range(3):
        expected = getattr(np, f"nan{name}")(x, axis, keepdims=True)
        np.testing.assert_array_equal(getattr(pool.megdnn, name)(x, axis=axis), expected)


def test_odd_values(pool):
    assert pool.megdnn.argmax([[np.nan, -np.inf], [np.nan, np.nan]], axis=1).tolist() == [[1], [0]]


def test_an_empty_axis_is_refused(pool):
    with refused("0 < S[axis]"):
        pool.megdnn.argmin(np.ones((0, 2), np.float32))
