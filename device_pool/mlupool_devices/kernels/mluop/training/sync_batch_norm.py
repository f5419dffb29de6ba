"""SyncBatchNorm's steps, each one compiled pass over rows of channels. Per-channel arithmetic is left to NumPy."""

from typing import Any

import numpy as np

from mlupool_devices.kernels.algorithms.nontemporal import row_destination, stream_row
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import D1, D2, F1, F2, compiled, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.simd.addresses import AHEAD
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.training.sync_batch_norm import (
    SyncBatchNormBackwardElemt,
    SyncBatchNormBackwardElemtV2,
    SyncBatchNormBackwardReduce,
    SyncBatchNormElemt,
    SyncBatchNormGatherStatsWithCounts,
    SyncBatchNormStats,
)
from mlupool_proto.types.errors import Fault

# Sums run in float32 over this many rows, and in float64 beyond.
_RUN = 32
# Each part of a batch has sums of its own, so that it does not matter which thread takes it.
_PART_ROWS = 512
# A mean square below this may have lost terms that are too small for float32.
_UNDERFLOW = 1e-30
_LARGEST = np.finfo(np.float32).max


@kernel(SyncBatchNormStats)
def stats(call: SyncBatchNormStats, x: Array, mean: Array, invstd: Array) -> None:
    rows = _rows(x)
    # Shifting a channel by one of its own elements keeps a large mean from cancelling its variance.
    origin = np.where(np.isfinite(rows[0]), rows[0], 0)
    moments = _moments(rows, origin, rows, origin) / len(rows)
    if call.eps < _UNDERFLOW and (faint := moments[1] < _UNDERFLOW).any():
        moments = np.where(faint, _moments_in_double(rows, origin, rows, origin) / len(rows), moments)
    first, second = moments
    mean[:] = origin + first
    invstd[:] = _inverse_root(np.maximum(second - first * first, 0) + call.eps)


@kernel(SyncBatchNormGatherStatsWithCounts)
def gather_stats(
    call: SyncBatchNormGatherStatsWithCounts,
    mean_all: Array,
    invstd_all: Array,
    moving_mean: Array | None,
    moving_var: Array | None,
    count_all: Array,
    mean: Array,
    invstd: Array,
    new_moving_mean: Array,
    new_moving_var: Array,
) -> None:
    total = _total("count_all", count_all)
    merged_mean, variance_and_eps = _merge_devices(mean_all, invstd_all, count_all, call.eps)
    mean[:] = merged_mean
    invstd[:] = _inverse_root(variance_and_eps)
    if moving_mean is None or moving_var is None:
        return
    share, kept = call.momentum, 1 - call.momentum
    new_moving_mean[:] = share * merged_mean + kept * moving_mean if total else moving_mean
    if total > 1:
        unbiased = np.maximum(variance_and_eps - call.eps, 0) * (total / (total - 1))
        new_moving_var[:] = share * unbiased + kept * moving_var
    else:
        new_moving_var[:] = moving_var


@kernel(SyncBatchNormElemt)
def elemt(
    call: SyncBatchNormElemt,
    x: Array,
    mean: Array,
    invstd: Array,
    filter: Array | None,
    bias: Array | None,
    y: Array,
) -> None:
    factors = np.array([-mean, _gain(invstd, filter), np.zeros_like(mean) if bias is None else bias])
    spread(_normalize, x.size // len(mean), 2 * x.nbytes, _rows(x), factors, _rows(y))


@kernel(SyncBatchNormBackwardReduce)
def backward_reduce(
    call: SyncBatchNormBackwardReduce, dz: Array, x: Array, mean: Array, invstd: Array, *outputs: Array | None
) -> None:
    sum_dy, sum_dy_xmu = _moments(_rows(dz), np.zeros_like(mean), _rows(x), mean)
    # The outputs are the gradients of the filter and of the bias, and then the two sums.
    for output, sums in zip(outputs, (sum_dy_xmu * invstd, sum_dy, sum_dy, sum_dy_xmu), strict=True):
        if output is not None:
            output[:] = sums


@kernel(SyncBatchNormBackwardElemt)
def backward_elemt(
    call: SyncBatchNormBackwardElemt | SyncBatchNormBackwardElemtV2,
    diff_y: Array,
    x: Array,
    mean: Array,
    invstd: Array,
    filter: Array | None,
    mean_dy: Array,
    mean_dy_xmu: Array,
    diff_x: Array,
) -> None:
    factors = np.array([-mean, -mean_dy_xmu * invstd * invstd, -mean_dy, _gain(invstd, filter)], np.float32)
    spread(_differentiate, x.size // len(mean), 3 * x.nbytes, _rows(diff_y), _rows(x), factors, _rows(diff_x))


@kernel(SyncBatchNormBackwardElemtV2)
def backward_elemt_v2(call: SyncBatchNormBackwardElemtV2, *tensors: Any) -> None:
    *inputs, sum_dy, sum_dy_xmu, count, diff_x = tensors
    total = np.float64(_total("count", count))
    means = (sum_dy / total, sum_dy_xmu / total) if total else (np.zeros_like(sum_dy),) * 2
    with_means = *inputs, *means, diff_x
    backward_elemt(call, *with_means)


def _total(name: str, counts: Array) -> float:
    total = float(counts.sum(dtype=np.float64))
    if not (counts.min() >= 0 and total < np.inf):
        device = ((counts >= 0) & (counts < np.inf)).argmin()
        raise Fault(f"{name}[{device}] is {counts[device]}, but a count must be finite and not negative")
    return total


def _inverse_root(variance_and_eps: Array) -> Array:
    """A channel that has nothing to divide by gets 0, and so is normalized to zeros."""
    return np.where(variance_and_eps <= 0, 0, np.minimum(variance_and_eps**-0.5, _LARGEST))


def _rows(activations: Array) -> F2:
    return activations.reshape(-1, activations.shape[-1])


def _gain(invstd: Array, filter: Array | None) -> Array:
    return invstd if filter is None else invstd * filter


def _moments(a: F2, a_origin: Array, b: F2, b_origin: Array) -> Array:
    """Each channel's sums of `a` and of `a * b`, both measured from their origins."""
    parts = -(-len(a) // _PART_ROWS)
    sums = np.zeros((2, parts, a.shape[1]))
    spread(_sum_parts, parts, 2 * a.nbytes, a, b, -np.array([a_origin, b_origin]), sums[0], sums[1])
    totals: Array = sums.sum(1)
    if (finite := np.isfinite(totals)).all():
        return totals
    return np.where(finite, totals, _moments_in_double(a, a_origin, b, b_origin))


def _moments_in_double(a: F2, a_origin: Array, b: F2, b_origin: Array) -> Array:
    """Slower than `_moments`, but no product of finite numbers overflows or vanishes."""
    totals = np.zeros((2, a.shape[1]))
    _sum_in_double(a, b, np.array([a_origin, b_origin]), totals)
    return totals


@compiled
def _sum_in_double(a: F2, b: F2, origins: F2, totals: D2) -> None:
    for row in range(len(a)):
        for c in range(a.shape[1]):
            shifted = np.float64(a[row, c]) - origins[0, c]
            totals[0, c] += shifted
            totals[1, c] += shifted * (np.float64(b[row, c]) - origins[1, c])


@compiled
def _merge_devices(means: F2, invstds: F2, counts: F1, eps: float) -> tuple[D1, D1]:
    """Each channel's mean and its variance plus eps, over all the devices."""
    devices, channels = means.shape
    total, mean, variance = np.float64(0), np.zeros(channels), np.zeros(channels)
    for device in range(devices):
        count = np.float64(counts[device])
        if count == 0:
            continue
        total += count
        share = count / total
        for c in range(channels):
            distance, invstd = means[device, c] - mean[c], np.float64(invstds[device, c])
            own = eps if invstd == 0 else 1 / (invstd * invstd)
            mean[c] += share * distance
            variance[c] = (1 - share) * (variance[c] + share * distance * distance) + share * own
    return mean, variance


@inlined
def _fetch_ahead(rows: F2, row: int, c: int) -> None:
    lanes.fetch(rows, row, c + AHEAD // 4)  # AHEAD is in bytes.


@compiled
def _sum_parts(start: int, stop: int, a: F2, b: F2, shifts: F2, sums: D2, products: D2) -> None:
    channels = a.shape[1]
    # Padded, as a masked store at the end of a row would stall the next load.
    run = np.zeros((2, channels + lanes.WIDTH), np.float32)
    for first in range(start * _PART_ROWS, min(stop * _PART_ROWS, len(a)), _RUN):
        for row in range(first, min(first + _RUN, len(a))):
            for c in range(0, channels, lanes.WIDTH):
                _fetch_ahead(a, row, c)
                _fetch_ahead(b, row, c)
                shifted = lanes.load(a, row, c) + lanes.load(shifts, 0, c)
                product = shifted * (lanes.load(b, row, c) + lanes.load(shifts, 1, c))
                lanes.store(run, 0, c, lanes.load(run, 0, c) + shifted)
                lanes.store(run, 1, c, lanes.load(run, 1, c) + product)
        part = first // _PART_ROWS
        for c in range(channels):
            sums[part, c] += run[0, c]
            products[part, c] += run[1, c]
            run[0, c] = run[1, c] = 0


@compiled
def _normalize(start: int, stop: int, x: F2, factors: F2, y: F2) -> None:
    out, streamed = row_destination(y, x)
    for row in range(start, stop):
        at = 0 if streamed else row
        for c in range(0, x.shape[1], lanes.WIDTH):
            _fetch_ahead(x, row, c)
            centred = lanes.load(x, row, c) + lanes.load(factors, 0, c)
            lanes.store(out, at, c, centred * lanes.load(factors, 1, c) + lanes.load(factors, 2, c))
        if streamed:
            stream_row(out, y, row)


@compiled
def _differentiate(start: int, stop: int, diff_y: F2, x: F2, factors: F2, diff_x: F2) -> None:
    out, streamed = row_destination(diff_x, diff_y)
    for row in range(start, stop):
        at = 0 if streamed else row
        for c in range(0, x.shape[1], lanes.WIDTH):
            _fetch_ahead(diff_y, row, c)
            _fetch_ahead(x, row, c)
            centred = lanes.load(x, row, c) + lanes.load(factors, 0, c)
            through_statistics = centred * lanes.load(factors, 1, c) + lanes.load(factors, 2, c)
            gradient = lanes.load(diff_y, row, c) + through_statistics
            lanes.store(out, at, c, gradient * lanes.load(factors, 3, c))
        if streamed:
            stream_row(out, diff_x, row)
