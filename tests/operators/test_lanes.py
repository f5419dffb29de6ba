"""Loads and stores of lanes keep within their array by themselves, where Numba's bounds checks cannot see."""

import numba
import numpy as np
import pytest

from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.simd.lanes import WIDTH


@numba.njit
def double(rows, row, start):
    """Doubles a stretch, and gives its old sum."""
    stretch = lanes.load(rows, row, start)
    lanes.store(rows, row, start, stretch + stretch)
    return lanes.total(stretch)


@pytest.mark.parametrize("width", [1, WIDTH - 1, WIDTH, WIDTH + 1, 2 * WIDTH + 5])
def test_only_what_is_inside_is_touched(width):
    for row in (-(2**40), -1, 0, 1, 2, 2**40):
        for start in (-WIDTH, -1, 0, 1, WIDTH, width - 1, width, 2**32):
            memory = np.arange(1, 6 * width + 1, dtype=np.float32).reshape(6, width)
            inside = np.zeros(memory.shape, bool)
            if 0 <= row < 2 and start >= 0:
                inside[2 + row, start : start + WIDTH] = True
            total, expected = memory[inside].sum(), memory * (1 + inside)
            assert double(memory[2:4], row, start) == total
            np.testing.assert_array_equal(memory, expected)
