"""MegDNN's Correlation and its gradients: a row of results at a time, from zero-padded copies of the image rows."""

from functools import partial

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import F1, F2, F4, L1, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.megdnn.arithmetic.correlation import (
    Correlation,
    CorrelationBackwardData1,
    CorrelationBackwardData2,
)

_Backward = CorrelationBackwardData1 | CorrelationBackwardData2

_ZERO = np.float32(0)


def _geometry(call: Correlation | _Backward) -> Array:
    """A window's side, the first window's corner, the number of displacements to either side, and both strides."""
    side, corner = (call.kernel_size - 1) // 2 * 2 + 1, call.max_displacement - call.pad_size
    return np.array([side, corner, call.max_displacement // call.stride2, call.stride1, call.stride2])


@staged_kernel(Correlation)
def correlation(call: Correlation, data1: Array, data2: Array, dst: Array) -> Bound:
    rows, cost = len(dst) * dst.shape[2], dst.size * data1.shape[1] * call.kernel_size**2
    return partial(spread, _forward, rows, cost, data1, data2, _geometry(call), call.is_multiply, dst)


@staged_kernel(CorrelationBackwardData1)
@staged_kernel(CorrelationBackwardData2)
def backward(call: _Backward, diff: Array, data1: Array, data2: Array, grad: Array) -> Bound:
    own, other, sign = (data1, data2, 1) if isinstance(call, CorrelationBackwardData1) else (data2, data1, -1)
    rows, cost = len(own) * own.shape[2], own.size * diff.shape[1]
    settings = sign, _geometry(call), call.is_multiply, call.vendor
    return partial(spread, _gradient, rows, cost, diff, own, other, settings, grad)


@compiled
def _sample(images: F4, n: int, y: int, x: int, step: int, lines: F2) -> None:
    """Sets `lines[c, j]` to `images[n, c, y, x + j * step]`, or to 0 where that is outside."""
    _, channels, height, width = images.shape
    low, high = max(0, -(x // step)), min(lines.shape[1], (width - 1 - x) // step + 1)
    for c in range(channels):
        for j in range(lines.shape[1]):
            lines[c, j] = 0
        if 0 <= y < height:
            for j in range(low, high):
                lines[c, np.uint64(j)] = images[n, c, y, np.uint64(x + j * step)]


@inlined
def _shift(step: int, stride2: int, width: int) -> int:
    """How far apart the displacements lie in one longer sample, or 0 if each needs a sample of its own."""
    return stride2 // step if stride2 % step == 0 and stride2 // step <= width else 0


@compiled
def _forward(start: int, stop: int, data1: F4, data2: F4, geometry: L1, multiplies: bool, dst: F4) -> None:
    side, corner, reach, stride1, stride2 = geometry
    channels, (_, _, height, width), grid = data1.shape[1], dst.shape, 2 * reach + 1
    shift = _shift(stride1, stride2, width)
    firsts = np.empty((channels, width), np.float32)
    seconds = np.empty((channels, width + 2 * reach * shift), np.float32)
    sums = np.empty((grid * grid, width), np.float32)
    for row in range(start, stop):
        n, i = divmod(row, height)
        sums.fill(0)
        for y in range(corner + i * stride1, corner + i * stride1 + side):
            for x in range(corner, corner + side):
                _sample(data1, n, y, x, stride1, firsts)
                for pair in range(grid * grid):
                    p, q = divmod(pair, grid)
                    if q == 0 or shift == 0:
                        _sample(
                            data2, n, y + (p - reach) * stride2, x + (q - reach) * stride2, stride1, seconds
                        )
                    for c in range(channels):
                        for j in range(width):
                            a, b = firsts[c, j], seconds[c, np.uint64(j + q * shift)]
                            sums[np.uint64(pair), j] += a * b if multiplies else abs(a - b)
        for pair in range(grid * grid):
            for j in range(width):
                dst[n, pair, i, j] = sums[pair, j] / np.float32(np.float64(side) * side * channels)


@inlined
def _weigh(diff: F4, n: int, pair: int, y: int, x: int, side: int, stride: int, weights: F1) -> None:
    """Sets `weights[j]` to the sum of `diff` over the windows that hold (y, x + j), counted from the first corner."""
    for j in range(len(weights)):
        weights[j] = 0
    for i in range(max(0, (y - side) // stride + 1), min(diff.shape[2], y // stride + 1)):
        for window in range(diff.shape[3]):
            first = window * stride - x
            for j in range(max(0, first), min(len(weights), first + side)):
                weights[np.uint64(j)] += diff[n, pair, i, window]


@compiled
def _gradient(
    start: int, stop: int, diff: F4, own: F4, other: F4, settings: tuple[int, L1, bool, bool], grad: F4
) -> None:
    """`sign` is 1 if `own` is data1, and -1 if it is data2, from which the displacements lead backwards."""
    sign, geometry, multiplies, vendor = settings
    side, corner, reach, stride1, stride2 = geometry
    (_, channels, height, width), grid = own.shape, 2 * reach + 1
    shift = _shift(1, stride2, width)
    others = np.empty((channels, width + 2 * reach * shift), np.float32)
    sums, weights = np.empty((channels, width), np.float32), np.empty(width, np.float32)
    for row in range(start, stop):
        n, y = divmod(row, height)
        sums.fill(0)
        for place in range(grid * grid):
            p, q = divmod(place, grid)
            down, right = (p - reach) * stride2, (q - reach) * stride2
            if q == 0 or shift == 0:
                _sample(other, n, y + down, right, 1, others)
            pair, y1, x1 = (place, y, 0) if sign > 0 else (grid * grid - 1 - place, y + down, right)
            _weigh(diff, n, pair, y1 - corner, x1 - corner, side, stride1, weights)
            for c in range(channels):
                for j in range(width):
                    weight, a, b = weights[j], own[n, c, y, j], others[c, np.uint64(j + q * shift)]
                    if multiplies:
                        sums[c, j] += weight * b if weight != 0 else _ZERO
                    else:
                        sums[c, j] += weight if a > b else -weight if vendor | (a != b) else _ZERO
        for c in range(channels):
            for j in range(width):
                grad[n, c, y, j] = sums[c, j] / np.float32(np.float64(side) * side * channels)
