"""Kneron's MaxRoiPool. For each row of bins, a vector loop finds each column's maximum, and a short one each bin's."""

import math
from functools import partial

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import F3, L2, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.kneron.values.max_roi_pool import MaxRoiPool


@staged_kernel(MaxRoiPool)
def max_roi_pool(call: MaxRoiPool, x: Array, y: Array) -> Bound:
    x1, y1, x2, y2 = (_rounded(corner * call.spatial_scale) for corner in call.roi)
    rows, columns = _bins(y1, y2, y.shape[2], x.shape[2]), _bins(x1, x2, y.shape[3], x.shape[3])
    planes = len(x) * x.shape[1]
    x, y = x.reshape(planes, *x.shape[2:]), y.reshape(planes, *y.shape[2:])
    return partial(spread, _pool, planes, x.nbytes + y.nbytes, x, rows, columns, y)


def _rounded(corner: float) -> int:
    """Rounds through float32 as Caffe does, so that 5 * 0.7 is a tie, unless float32 would lose whole digits."""
    if abs(corner) < 2**23:
        corner = float(np.float32(corner))
    return int(corner + math.copysign(0.5, corner))


def _bins(first: int, last: int, count: int, extent: int) -> Array:
    """The start and the end of each bin along one axis, clamped to the image."""
    edges = np.arange(count + 1) * max(last - first + 1, 1)
    return np.clip(first + np.stack([edges[:-1] // count, -(-edges[1:] // count)], axis=1), 0, extent)


@inlined
def _larger(best: np.float32, value: np.float32) -> np.float32:
    return value if (value > best) | (value != value) else best


@compiled
def _pool(start: int, stop: int, x: F3, rows: L2, columns: L2, y: F3) -> None:
    left, right = columns[0, 0], columns[-1, 1]
    maxima = np.empty(right - left, np.float32)
    for plane in range(start, stop):
        for p in range(len(rows)):
            top, bottom = rows[p, 0], rows[p, 1]
            for i in range(len(maxima)):
                maxima[i] = -np.inf if top < bottom else 0
            for row in range(top, bottom):
                for i in range(len(maxima)):
                    maxima[i] = _larger(maxima[i], x[np.uint64(plane), np.uint64(row), np.uint64(left + i)])
            for q in range(len(columns)):
                first, end = columns[q, 0] - left, columns[q, 1] - left
                best = np.float32(-np.inf if first < end else 0)
                for i in range(first, end):
                    best = _larger(best, maxima[np.uint64(i)])
                y[plane, p, q] = best
