"""RoiAlign's average pooling: the mean of clamped bilinear samples in each bin of an axis-aligned region.

It is separable: a pixel's weight, or *share*, is that of its row times that of its column. So each pixel of a bin is
visited once, however many samples touch it.
"""

import math

import numpy as np

from mlupool_devices.kernels.binding import Array
from mlupool_devices.kernels.geometry import bilinear, regions
from mlupool_devices.kernels.jit import D2, D4, F2, F4, L1, L2, compiled, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread

# A region along one axis: the start of the first bin, the size of a bin, and the samples in each.
START, BIN, SAMPLES = range(3)

Axes = tuple[D2, D2]
"""The vertical and the horizontal axis, each with a row of (START, BIN, SAMPLES) for each region."""
Shares = tuple[L2, D2, L1]
"""For each of several bins along one axis: the pixels that its samples use, their shares, and their number."""

_UNMOVED = np.empty((0, 2, 0, 0))


def axes(boxes: Array, bins: Array, scale: float, ratio: int, aligned: bool) -> Axes:
    """The Axes of regions given as rows of (batch index, x1, y1, x2, y2). A side that is not finite has no samples."""
    _, rows, columns, _ = bins.shape
    settings = np.float32(scale), ratio, aligned
    return _axis(boxes, 2, rows, *settings), _axis(boxes, 1, columns, *settings)


def order(images: L1, axes: Axes) -> L1:
    return regions.by_place(images, axes[0][:, START], axes[1][:, START])


def average(maps: Array, images: L1, axes: Axes, bins: Array, moves: Array = _UNMOVED) -> None:
    """Fills `bins`. `moves` has a plane of x and one of y for each region: how far each bin is shifted, in pixels."""
    pixels = regions.flat(maps), *maps.shape[1:3]
    spread(_visit, len(bins), 32 * bins.size, *pixels, order(images, axes), images, *axes, moves, bins, False)


def average_backward(gradient: Array, images: L1, axes: Axes, grads: Array, moves: Array = _UNMOVED) -> None:
    arguments = np.arange(len(grads)), images, *axes, moves, grads, True
    regions.scatter_by_rows(_visit, 32 * grads.size, gradient, *arguments)


@compiled
def _axis(boxes: F2, column: int, bins: int, scale: np.float32, ratio: int, aligned: bool) -> D2:
    """Works in float32, as the device does, since the number of samples is a rounding of the result."""
    axis = np.zeros((len(boxes), 3))
    shift = np.float32(0.5 if aligned else 0)
    for r in range(len(boxes)):
        start = boxes[r, column] * scale - shift
        length = boxes[r, column + 2] * scale - shift - start
        if math.isfinite(length):
            size = (length if aligned else max(length, np.float32(1))) / np.float32(bins)
            axis[r, START], axis[r, BIN], axis[r, SAMPLES] = start, size, bilinear.samples_in(size, ratio)
    return axis


@inlined
def samples(axis: D2, r: int, index: int, move: float, size: int) -> tuple[int, int]:
    """The range of a bin's samples that can matter."""
    count = int(axis[r, SAMPLES]) if math.isfinite(move) else 0
    step = axis[r, BIN] / max(count, 1)
    first = axis[r, START] + index * axis[r, BIN] + move + step / 2
    return bilinear.near_samples(first, step, count, size)


@inlined
def position_of(axis: D2, r: int, index: int, move: float, sample: int) -> float:
    """Rounds each step to float32, as torchvision and mmcv do, which decides if a sample on the map's edge counts."""
    size = np.float32(axis[r, BIN])
    start = np.float32(axis[r, START] + move) + np.float32(index) * size
    return np.float64(start + np.float32(sample + 0.5) * size / np.float32(axis[r, SAMPLES]))


@inlined
def new_shares(bins: int, size: int) -> Shares:
    return np.empty((bins, size), np.int64), np.empty((bins, size), np.float64), np.empty(bins, np.int64)


@inlined
def add_share(shares: Shares, index: int, pixel: int, share: float) -> None:
    """Adds to a pixel's share. Samples come in rising order, so a pixel that recurs is among the last two."""
    pixels, weights, counts = shares
    for k in range(max(counts[index] - 2, 0), counts[index]):
        if pixels[index, k] == pixel:
            weights[index, k] += share
            return
    pixels[index, counts[index]], weights[index, counts[index]] = pixel, share
    counts[index] += 1


@inlined
def rising(axis: D2, r: int, index: int, move: float, start: int, stop: int, k: int) -> float:
    """The position of the k-th lowest of a range of `samples`."""
    return position_of(axis, r, index, move, start + k if axis[r, BIN] >= 0 else stop - 1 - k)


@inlined
def _weigh(axis: D2, r: int, index: int, move: float, size: int, shares: Shares) -> None:
    start, stop = samples(axis, r, index, move, size)
    shares[2][index], each = 0, 1 / axis[r, SAMPLES]
    for k in range(stop - start):
        position = rising(axis, r, index, move, start, stop, k)
        if bilinear.is_near(position, size):
            low, high, part = bilinear.clamped(position, size)
            add_share(shares, index, low, (1 - part) * each)
            add_share(shares, index, high, part * each)


@inlined
def gather(
    pixels: F2, first: int, width: int, rows: Shares, i: int, columns: Shares, j: int, c: int
) -> lanes.Lanes:
    """The channels from `c` on of bin (i, j), for an image that starts at `pixels[first]`."""
    (ys, of_y, count_y), (xs, of_x, count_x) = rows, columns
    total = lanes.zeros()
    for m in range(count_y[i]):
        line = lanes.zeros()
        for n in range(count_x[j]):
            line = line + lanes.load(pixels, first + ys[i, m] * width + xs[j, n], c) * np.float32(of_x[j, n])
        total = total + line * np.float32(of_y[i, m])
    return total


@inlined
def _fetch(pixels: F2, first: int, width: int, rows: Shares, i: int, columns: Shares, j: int, c: int) -> None:
    """Prefetches what `gather` would read."""
    for m in range(rows[2][i]):
        for n in range(columns[2][j]):
            lanes.fetch(pixels, first + rows[0][i, m] * width + columns[0][j, n], c)


@inlined
def _scatter(
    pixels: F2, first: int, width: int, rows: Shares, i: int, columns: Shares, j: int, grads: F2, k: int
) -> None:
    """The transpose of `gather`, for all of `grads[k]`."""
    (ys, of_y, count_y), (xs, of_x, count_x) = rows, columns
    for m in range(count_y[i]):
        line = first + ys[i, m] * width
        if 0 <= line < len(pixels):
            for n in range(count_x[j]):
                pixel, share = line + xs[j, n], np.float32(of_y[i, m] * of_x[j, n])
                for c in range(0, pixels.shape[1], lanes.WIDTH):
                    lanes.store(
                        pixels, pixel, c, lanes.load(pixels, pixel, c) + lanes.load(grads, k, c) * share
                    )


@compiled
def _visit(
    start: int,
    stop: int,
    pixels: F2,
    height: int,
    width: int,
    order: L1,
    images: L1,
    down: D2,
    across: D2,
    moves: D4,
    bins: F4,
    backward: bool,
) -> None:
    """Forward: fills the bins of the regions `order[start:stop]`. Backward: adds all bins to rows `start:stop`."""
    _, bins_down, bins_across, channels = bins.shape
    rows, columns = new_shares(bins_down, height), new_shares(bins_across, width)
    values, moved = bins.reshape(-1, channels), len(moves) > 0
    for r in order if backward else order[start:stop]:
        owned = regions.rows_of(images[r], height, start, stop) if backward else (0, height)
        first, has_columns = (images[r] * height - (start if backward else 0)) * width, False
        for i in range(bins_down if owned[0] < owned[1] else 0):
            middle, has_row = down[r, START] + (i + 0.5) * down[r, BIN], False
            for j in range(bins_across):
                dx, dy = (moves[r, 0, i, j], moves[r, 1, i, j]) if moved else (0.0, 0.0)
                if backward and not bilinear.may_touch(middle + dy, abs(down[r, BIN]) / 2, owned):
                    continue
                if moved or not has_row:
                    _weigh(down, r, i, dy, height, rows)
                if moved or not has_columns:
                    _weigh(across, r, j, dx, width, columns)
                k, has_row = (r * bins_down + i) * bins_across + j, True
                if backward:
                    _scatter(pixels, first, width, rows, i, columns, j, values, k)
                else:
                    looks_ahead = not moved and j + 1 < bins_across
                    if looks_ahead and not has_columns:
                        _weigh(across, r, j + 1, 0.0, width, columns)
                    for c in range(0, channels, lanes.WIDTH):
                        if looks_ahead:
                            _fetch(pixels, first, width, rows, i, columns, j + 1, c)
                        lanes.store(values, k, c, gather(pixels, first, width, rows, i, columns, j, c))
            has_columns |= has_row
