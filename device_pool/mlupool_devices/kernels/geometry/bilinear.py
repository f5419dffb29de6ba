"""Clamped bilinear sampling, with pixel centres at the integers.

Only `cell_at` differs from `zero_padded.py`, whose `sample` and `scatter` it shares.
"""

import math

import numpy as np

from mlupool_devices.kernels.geometry.zero_padded import Cell
from mlupool_devices.kernels.geometry.zero_padded import sample as sample
from mlupool_devices.kernels.geometry.zero_padded import scatter as scatter
from mlupool_devices.kernels.jit import F2, inlined

_MOST_SAMPLES = 2.0**52


@inlined
def is_near(position: float, size: int) -> bool:
    """Whether clamped sampling takes a position. Beyond one pixel outside, and for NaN, a sample is 0."""
    return -1 <= position <= size


@inlined
def clamped(position: float, size: int) -> tuple[int, int, float]:
    """For a position that `is_near`: the pixels on either side, and the weight of the second."""
    position = min(max(position, 0.0), size - 1.0)
    low = int(position)
    return low, min(low + 1, size - 1), position - low


@inlined
def cell_at(y: float, x: float, height: int, width: int, first: int, step: int) -> Cell:
    """The pixels around a point, for an image whose pixel (i, j) is row `first + (i * width + j) * step`."""
    if not (is_near(y, height) and is_near(x, width)):
        return Cell(-1, -1, -1, -1, np.float32(0), np.float32(0))
    top, bottom, down = clamped(y, height)
    left, right, across = clamped(x, width)
    upper, lower = first + top * width * step, first + bottom * width * step
    left, right = left * step, right * step
    return Cell(
        upper + left, upper + right, lower + left, lower + right, np.float32(down), np.float32(across)
    )


@inlined
def scatter_value(pixels: F2, cell: Cell, channel: int, value: np.float32) -> None:
    """`scatter` for one channel, of pixels that hold the whole image."""
    if cell.top_left >= 0:
        upper, lower, back = (
            value * (np.float32(1) - cell.down),
            value * cell.down,
            np.float32(1) - cell.across,
        )
        pixels[np.uint64(cell.top_left), channel] += upper * back
        pixels[np.uint64(cell.top_right), channel] += upper * cell.across
        pixels[np.uint64(cell.bottom_left), channel] += lower * back
        pixels[np.uint64(cell.bottom_right), channel] += lower * cell.across


@inlined
def may_touch(y: float, reach: float, rows: tuple[int, int]) -> bool:
    """Whether a sample within `reach` of `y` may use one of a range of rows. False for NaN."""
    return rows[0] - 2 - reach <= y <= rows[1] + 1 + reach


@inlined
def samples_in(size: np.float32, ratio: int) -> float:
    """The samples along a side of a bin: `ratio` if that is positive, or else one a pixel."""
    return float(ratio) if ratio > 0 else min(max(np.float64(np.ceil(size)), 0.0), _MOST_SAMPLES)


@inlined
def near_samples(first: float, step: float, count: int, size: int) -> tuple[int, int]:
    """The range of `count` evenly spaced samples that covers the image, with one sample beyond it on each side.

    So an enormous region costs no more than the image.
    """
    if step == 0 or count <= 4:
        return 0, count
    ends = (-1 - first) / step, (size - first) / step
    start = min(max(math.floor(min(max(min(ends), -2.0), count)) - 1, 0), count - 1)
    stop = min(max(math.ceil(min(max(max(ends), -2.0), count)) + 2, start + 1), count)
    return start, stop
