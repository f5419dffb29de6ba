"""Bilinear sampling in which the pixels outside the image are 0, with pixel centres at the integers.

Images come as `pixels`, a row of channels for each pixel, and are sampled `lanes.WIDTH` channels at a time.
"""

from typing import NamedTuple

import numpy as np

from mlupool_devices.kernels.jit import F2, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.simd.lanes import Lanes

_OUTSIDE = -1
_ZERO, _ONE = np.float32(0), np.float32(1)
_JUST_INSIDE = np.nextafter(-_ONE, _ZERO)


class Cell(NamedTuple):
    """The rows that hold the four pixels around a point, and the point's place among them, from 0 to 1."""

    top_left: int
    top_right: int
    bottom_left: int
    bottom_right: int
    down: np.float32
    across: np.float32


@inlined
def cell_at(
    y: np.float32, x: np.float32, height: int, width: int, first: int, step: int, slope_at_edge: bool = False
) -> Cell:
    """The pixels around a point, for an image whose pixel (i, j) is row `first + (i * width + j) * step`.

    A point that is a whole pixel outside, or NaN, touches no pixel: its sample and its slopes are 0. With
    `slope_at_edge`, one at exactly -1 has the slope of the way in.
    """
    least = -_ONE if slope_at_edge else _JUST_INSIDE
    if not (least <= y < height and least <= x < width):
        return Cell(_OUTSIDE, _OUTSIDE, _OUTSIDE, _OUTSIDE, _ZERO, _ZERO)
    floor_y, floor_x = np.floor(y), np.floor(x)
    top, left = int(floor_y), int(floor_x)
    upper = first + (top * width + left) * step
    lower = upper + width * step
    has_top, has_bottom, has_left, has_right = top >= 0, top + 1 < height, left >= 0, left + 1 < width
    return Cell(
        upper if has_top & has_left else _OUTSIDE,
        upper + step if has_top & has_right else _OUTSIDE,
        lower if has_bottom & has_left else _OUTSIDE,
        lower + step if has_bottom & has_right else _OUTSIDE,
        y - floor_y,
        x - floor_x,
    )


@inlined
def _shares(cell: Cell) -> tuple[np.float32, np.float32, np.float32, np.float32]:
    up, back = _ONE - cell.down, _ONE - cell.across
    return up * back, up * cell.across, cell.down * back, cell.down * cell.across


@inlined
def sample(pixels: F2, cell: Cell, start: int) -> Lanes:
    """The channels from `start` on, at a point."""
    a, b, c, d = _shares(cell)
    upper = lanes.load(pixels, cell.top_left, start) * a + lanes.load(pixels, cell.top_right, start) * b
    lower = lanes.load(pixels, cell.bottom_left, start) * c + lanes.load(pixels, cell.bottom_right, start) * d
    return upper + lower


@inlined
def scatter(pixels: F2, cell: Cell, start: int, values: Lanes) -> None:
    """The transpose of `sample`: adds to each of the four pixels its share of the values."""
    a, b, c, d = _shares(cell)
    for row, share in (
        (cell.top_left, a),
        (cell.top_right, b),
        (cell.bottom_left, c),
        (cell.bottom_right, d),
    ):
        lanes.store(pixels, row, start, lanes.load(pixels, row, start) + values * share)


@inlined
def project(pixels: F2, cell: Cell, grads: F2, row: int) -> tuple[np.float32, np.float32, np.float32]:
    """The dot product of a point's sample with `grads[row]`, and its derivatives by y and by x."""
    a = b = c = d = lanes.zeros()
    for start in range(0, pixels.shape[1], lanes.WIDTH):
        grad = lanes.load(grads, row, start)
        a = a + grad * lanes.load(pixels, cell.top_left, start)
        b = b + grad * lanes.load(pixels, cell.top_right, start)
        c = c + grad * lanes.load(pixels, cell.bottom_left, start)
        d = d + grad * lanes.load(pixels, cell.bottom_right, start)
    top_left, top_right, bottom_left, bottom_right = (
        lanes.total(a),
        lanes.total(b),
        lanes.total(c),
        lanes.total(d),
    )
    up, back = _ONE - cell.down, _ONE - cell.across
    upper, lower = back * top_left + cell.across * top_right, back * bottom_left + cell.across * bottom_right
    by_x = up * (top_right - top_left) + cell.down * (bottom_right - bottom_left)
    return up * upper + cell.down * lower, lower - upper, by_x
