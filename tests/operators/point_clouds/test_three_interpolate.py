from functools import partial

import numpy as np
import pytest

from tests.operators.checks import assert_close, faults


def neighbours(random, count, known, dtype=np.float32):
    return random.integers(0, known, (2, count, 3), np.int32), random.random((2, count, 3)).astype(dtype)


def matrices(indices, weights, known):
    """The forward operator is a product with these."""
    return (
        (weights.astype(np.float64)[..., None] * (indices[..., None] == np.arange(known)))
        .sum(2)
        .swapaxes(1, 2)
    )


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float16, 1e-3)])
@pytest.mark.parametrize(
    ("channels", "known", "count"), [(1, 1, 1), (3, 50, 7), (32, 16, 64), (33, 65, 129), (100, 200, 700)]
)
def test_against_float64(pool, random, channels, known, count, dtype, tolerance):
    features, grad = (random.standard_normal((2, channels, n)).astype(dtype) for n in (known, count))
    indices, weights = neighbours(random, count, known, dtype)
    matrix = matrices(indices, weights, known)
    output = pool.ops.three_interpolate_forward(features, indices, weights)
    grad_features = pool.ops.three_interpolate_backward(grad, indices, weights, known_points=known)
    assert output.dtype == grad_features.dtype == dtype
    assert_close(output, features @ matrix, tolerance)
    assert_close(grad_features, grad @ matrix.swapaxes(1, 2), tolerance)


@pytest.mark.parametrize("count", [1 << 16, (1 << 16) + 5])
def test_an_output_that_bypasses_the_cache(pool, random, count):
    """Only rows that start on a cache line can."""
    features = random.standard_normal((2, 35, 4), np.float32)
    terms = neighbours(random, count, 4)
    assert_close(pool.ops.three_interpolate_forward(features, *terms), features @ matrices(*terms, 4))


def test_backward_against_finite_differences(pool, random):
    features, grad = (
        random.standard_normal((2, 3, 6), np.float32),
        random.standard_normal((2, 3, 11), np.float32),
    )
    terms = neighbours(random, 11, 6)
    start = pool.ops.three_interpolate_forward(features, *terms)
    steps = np.eye(features.size, dtype=np.float32).reshape(-1, *features.shape)
    slopes = [
        (grad * (pool.ops.three_interpolate_forward(features + step, *terms) - start)).sum() for step in steps
    ]
    assert_close(pool.ops.three_interpolate_backward(grad, *terms, known_points=6).ravel(), slopes)


@pytest.mark.parametrize("index", [-1, 3, 4, -(2**31), 2**31 - 1])
def test_an_index_out_of_range_is_a_fault_but_counts_as_zero_in_the_real_library(pool, index):
    terms = [[[1, index, 1]]], [[[1, 5, 2]]]
    forward = partial(pool.ops.three_interpolate_forward, [[[np.nan, 10, np.inf]]], *terms)
    backward = partial(pool.ops.three_interpolate_backward, [[[10]]], *terms, known_points=3)
    for call, real in (forward, [30]), (backward, [0, 30, 0]):
        assert call(vendor=True).tolist() == [[real]]
        with faults(f"indices[0, 0, 1] is {index}, but there are 3 known points"):
            call()


@pytest.mark.parametrize(("known", "count"), [(0, 5), (4, 0)])
def test_nothing(pool, known, count):
    features, grad = np.ones((1, 2, known), np.float32), np.ones((1, 2, count), np.float32)
    terms = np.zeros((1, count, 3), np.int32), np.ones((1, count, 3), np.float32)
    np.testing.assert_array_equal(pool.ops.three_interpolate_forward(features, *terms), 0 * grad, strict=True)
    grad_features = pool.ops.three_interpolate_backward(grad, *terms, known_points=known)
    np.testing.assert_array_equal(grad_features, 0 * features, strict=True)
