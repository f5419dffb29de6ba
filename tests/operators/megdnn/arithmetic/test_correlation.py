from itertools import product

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests.operators.checks import assert_close, refused

NAMES = "kernel_size", "max_displacement", "stride1", "stride2", "pad_size"
GEOMETRIES = [
    (1, 1, 1, 1, 0),
    (3, 2, 2, 1, 3),
    (4, 4, 2, 4, 4),
    (1, 3, 3, 2, 5),
    (1, 7, 1, 7, 7),
    (1, 0, 1, 1, 0),
]
IMAGES = np.ones((1, 2, 4, 4), np.float32)


def reference(data1, data2, kernel_size, max_displacement, stride1, stride2, pad_size, is_multiply):
    first, second = (np.pad(one, [(0, 0)] * 2 + [(pad_size, pad_size)] * 2) for one in (data1, data2))
    side, reach, (*_, h, w) = kernel_size - 1 + kernel_size % 2, max_displacement // stride2, first.shape
    inner = ..., slice(max_displacement, h - max_displacement), slice(max_displacement, w - max_displacement)
    planes = []
    for p, q in product(range(-reach, reach + 1), repeat=2):
        moved = np.roll(second, (-p * stride2, -q * stride2), (2, 3))
        compared = (first * moved if is_multiply else abs(first - moved))[inner]
        windows = sliding_window_view(compared, (side, side), (2, 3))[:, :, ::stride1, ::stride1]
        planes.append(windows.mean((1, 4, 5)))
    return np.stack(planes, 1)


@pytest.mark.parametrize("geometry", GEOMETRIES, ids=str)
@pytest.mark.parametrize("is_multiply", [True, False])
def test_values_and_finite_differences(pool, random, geometry, is_multiply):
    settings = dict(zip(NAMES, geometry, strict=True), is_multiply=is_multiply)
    images = random.standard_normal((2, 2, 2, 5, 6), np.float32)
    expected = reference(*images.astype(float), **settings)
    assert_close(pool.megdnn.correlation(*images, **settings), expected)

    diff = random.standard_normal(expected.shape, np.float32)
    backwards = pool.megdnn.correlation_backward_data1, pool.megdnn.correlation_backward_data2
    for which, backward in enumerate(backwards):
        grad = backward(diff, *images, **settings)
        for _ in range(3):
            step = np.zeros(images.shape)
            step[which] = 1e-7 * random.standard_normal(grad.shape)
            change = (diff * (reference(*(images + step), **settings) - expected)).sum()
            assert (grad * step[which]).sum() == pytest.approx(change, abs=1e-11)


@pytest.mark.parametrize(("vendor", "expected"), [(False, 0), (True, -1)])
def test_the_gradient_at_equal_values(pool, vendor, expected):
    one, settings = IMAGES[:, :1, :1, :1], {"max_displacement": 0, "is_multiply": False, "vendor": vendor}
    assert pool.megdnn.correlation_backward_data1(one, one, one, **settings) == expected
    assert pool.megdnn.correlation_backward_data2(one, one, one, **settings) == expected


def test_padding_takes_no_memory(pool):
    far = {"max_displacement": 0, "pad_size": 2**31, "stride1": 2**31}
    assert pool.megdnn.correlation(IMAGES, IMAGES, **far).tolist() == [[[[0, 0, 0], [0, 1, 0], [0, 0, 0]]]]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"format": "nhwc"}, "format == CorrelationFormat.NCHW"),
        ({"stride2": 0}, "stride2 is 0"),
        ({"max_displacement": 2}, "a window must fit"),
        ({"pad_size": 1}, "OH (an extent of diff) is 2"),
    ],
)
def test_refusals(pool, settings, reason):
    with refused(reason):
        pool.megdnn.correlation_backward_data1(np.ones((1, 9, 2, 2), np.float32), IMAGES, IMAGES, **settings)
