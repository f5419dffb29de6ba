"""Sparse convolution as matrix products that read the paired rows in place, with four rows of sums in registers."""

from math import prod
from typing import Any

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F2, F3, F4, I1, I2, I3, L1, L2, compiled, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.simd.lanes import WIDTH, Lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.sparse.indice_convolution import (
    IndiceConvolutionBackwardData,
    IndiceConvolutionBackwardFilter,
    IndiceConvolutionForward,
)
from mlupool_proto.types.errors import Fault
from mlupool_proto.types.layouts import NCDHW, NCHW, NDHWC, NHWC

_TILE = 4
# The output rows that stay in L2 while every tap adds to them, and the pairs whose rows fit L1.
_BLOCK = 512
_RUN = 64
# The filters' gradient is summed in up to this many parts, whatever the number of threads.
_PARTS = 16
# The axes of the input and output channels, where they are not the last two.
_CHANNELS: dict[int, tuple[int, int]] = {NHWC: (-1, 0), NDHWC: (-1, 0), NCHW: (1, 0), NCDHW: (1, 0)}


@kernel(IndiceConvolutionForward)
def indice_convolution_forward(
    call: IndiceConvolutionForward, features: Array, filters: Array, indice_pairs: Array, features_out: Array
) -> None:
    (inputs, outputs), ends = _checked_pairs(indice_pairs, call.indice_num, len(features_out))
    _convolve(features, _by_tap(filters, call.filters.layout), inputs, outputs, ends, features_out)


@kernel(IndiceConvolutionBackwardData)
def indice_convolution_backward_data(
    call: IndiceConvolutionBackwardData,
    output_grad: Array,
    filters: Array,
    indice_pairs: Array,
    input_grad: Array,
) -> None:
    (inputs, outputs), ends = _checked_pairs(indice_pairs, call.indice_num, len(output_grad))
    _convolve(output_grad, _by_tap(filters, call.filters.layout).mT, outputs, inputs, ends, input_grad)


@kernel(IndiceConvolutionBackwardFilter)
def indice_convolution_backward_filter(
    call: IndiceConvolutionBackwardFilter,
    features: Array,
    output_grad: Array,
    indice_pairs: Array,
    filters_grad: Array,
) -> None:
    (inputs, outputs), ends = _checked_pairs(indice_pairs, call.indice_num, len(output_grad))
    pairs, starts = _group(inputs, outputs, ends, len(output_grad))
    taps, channels = len(indice_pairs), filters_grad.shape[-2:]
    count = min(len(inputs) // (taps * _RUN) + 1, len(starts) - 1, _PARTS)
    parts = np.empty((count, taps, *channels), np.float32)
    spread(_correlate, count, len(inputs) * prod(channels), features, output_grad, pairs, starts, parts)
    parts.sum(0, out=filters_grad.reshape(parts.shape[1:]))


def _by_tap(filters: Array, layout: int) -> Array:
    """The weights as (tap, input channel, output channel)."""
    weights = np.moveaxis(filters, _CHANNELS[layout], (-2, -1)) if layout in _CHANNELS else filters
    return weights.reshape(-1, *weights.shape[-2:])


def _checked_pairs(indice_pairs: Array, counts: tuple[int, ...], outputs: int) -> tuple[I2, L1]:
    """A private copy of the pairs, as a row of inputs and a row of outputs, and the bounds between their taps."""
    inputs = indice_pairs.shape[2]
    if max(counts) > inputs:
        raise Fault(f"indice_num counts {max(counts)} pairs for one tap, but indice_pairs holds {inputs}")
    ends = np.maximum((0, *counts), 0).cumsum()
    pairs = np.empty((2, ends[-1]), np.int32)
    if not _copy_pairs(indice_pairs, ends, outputs, pairs):
        source, target = pairs[:, ((pairs < 0) | (pairs >= [[inputs], [outputs]])).any(0).argmax()]
        raise Fault(
            f"indice_pairs joins input {source} to output {target}, "
            f"but there are {inputs} inputs and {outputs} outputs"
        )
    return pairs, ends


def _convolve(features: F2, weights: F3, sources: I1, targets: I1, ends: L1, output: F2) -> None:
    pairs, starts = _group(sources, targets, ends, len(output))
    cost = len(sources) * weights[0].size + output.nbytes
    spread(_convolve_blocks, len(starts) - 1, cost, features, _panels(weights), pairs, starts, output)


def _panels(weights: F3) -> F4:
    """The weights as (tap, stretch of output channels, input channel, lane)."""
    taps, channels_in, channels_out = weights.shape
    shape = taps, -(-channels_out // WIDTH), channels_in, WIDTH
    panels = lanes.new_rows(prod(shape[:3]), WIDTH).reshape(shape)
    panels.fill(0)
    for stretch, first in enumerate(range(0, channels_out, WIDTH)):
        panels[:, stretch, :, : channels_out - first] = weights[..., first : first + WIDTH]
    return panels


@compiled
def _copy_pairs(indice_pairs: I3, ends: L1, outputs: int, pairs: I2) -> bool:
    """Copies the pairs that are in use. Returns whether all their indices are in range."""
    valid = True
    for tap in range(len(ends) - 1):
        for side in range(2):
            source, copy = indice_pairs[tap, side], pairs[side, ends[tap] : ends[tap + 1]]
            limit = np.uint32(outputs if side else len(source))
            for k in range(len(copy)):
                copy[k] = site = source[k]
                valid &= bool(np.uint32(site) < limit)
    return valid


@compiled
def _group(sources: I1, targets: I1, ends: L1, rows: int) -> tuple[I2, L2]:
    """Sorts the pairs by their targets' block, within each tap. `starts[block, tap]` is where a group starts."""
    taps = len(ends) - 1
    starts = np.zeros((-(-rows // _BLOCK) + 1, taps), np.int64)
    grouped = np.empty((2, len(sources)), np.int32)
    for tap in range(taps):
        bounds, own = starts[:, tap], targets[ends[tap] : ends[tap + 1]]
        for target in own:
            bounds[np.uint32(target // _BLOCK)] += 1
        bounds[0] += ends[tap]
        for block in range(1, len(bounds)):
            bounds[block] += bounds[block - 1]
        for pair in range(ends[tap + 1] - 1, ends[tap] - 1, -1):  # Each group's end moves back to its start.
            at = np.uint32(targets[pair] // _BLOCK)
            bounds[at] = place = bounds[at] - 1
            grouped[0, place], grouped[1, place] = sources[pair], targets[pair]
    return grouped, starts


@inlined
def _add(rows: F2, row: int, column: int, values: Lanes) -> None:
    lanes.store(rows, row, column, lanes.load(rows, row, column) + values)


@inlined
def _tile(first: int, end: int) -> tuple[np.uint64, ...]:
    """The indices of a tile. Those past the end repeat the last, and their sums are dropped."""
    last = end - 1
    return (
        np.uint64(first),
        np.uint64(min(first + 1, last)),
        np.uint64(min(first + 2, last)),
        np.uint64(min(first + 3, last)),
    )


@inlined
def _product(matrix: Array, rows: tuple[Any, ...], panel: F2) -> tuple[Lanes, ...]:
    """A tile's rows of the matrix, times the panel."""
    i, j, k, m = rows
    a = b = c = d = lanes.zeros()
    for inner in range(len(panel)):
        factors = lanes.load(panel, inner, 0)
        a = a + factors * matrix[i, inner]
        b = b + factors * matrix[j, inner]
        c = c + factors * matrix[k, inner]
        d = d + factors * matrix[m, inner]
    return a, b, c, d


@compiled
def _convolve_blocks(
    start: int, stop: int, features: F2, panels: F4, pairs: I2, starts: L2, output: F2
) -> None:
    taps, stretches = panels.shape[:2]
    sources, targets = pairs[0].view(np.uint32), pairs[1]
    for block in range(start, stop):
        output[block * _BLOCK : (block + 1) * _BLOCK].reshape(-1)[:] = 0
        for tap in range(taps):
            begin, end = starts[block, tap], starts[block + 1, tap]
            for stretch in range(stretches):
                panel = panels[tap, stretch]
                for first in range(begin, end, _TILE):
                    i, j, k, m = _tile(first, end)
                    tile = _product(features, (sources[i], sources[j], sources[k], sources[m]), panel)
                    for pair, sums in enumerate(tile, first):
                        if pair < end:
                            _add(output, targets[pair], stretch * WIDTH, sums)


@inlined
def _gather(source: F2, rows: Array, column: int, target: F2, target_column: int) -> None:
    for k in range(len(rows)):
        lanes.store(target, k, target_column, lanes.load(source, rows[k], column))


@inlined
def _add_outer_products(left: F2, right: F2, rows: Array, panel: F2, result: F2) -> None:
    """Adds `left.T @ right[rows]` to the result."""
    for column in range(0, right.shape[1], WIDTH):
        _gather(right, rows, column, panel, 0)
        for first in range(0, len(result), _TILE):
            for channel, sums in enumerate(_product(left.T, _tile(first, len(result)), panel), first):
                _add(result, channel, column, sums)


@compiled
def _correlate(start: int, stop: int, features: F2, gradients: F2, pairs: I2, starts: L2, parts: F4) -> None:
    count, taps, channels, _ = parts.shape
    blocks, left, panel = len(starts) - 1, np.empty((_RUN, channels), np.float32), lanes.new_rows(_RUN, WIDTH)
    for part in range(start, stop):
        parts[part].reshape(-1)[:] = 0
        for block in range(blocks * part // count, blocks * (part + 1) // count):
            for tap in range(taps):
                end = starts[block + 1, tap]
                for begin in range(starts[block, tap], end, _RUN):
                    run = pairs[:, begin : min(begin + _RUN, end)]
                    for column in range(0, channels, WIDTH):
                        _gather(features, run[0], column, left, column)
                    _add_outer_products(left, gradients, run[1], panel[: run.shape[1]], parts[part, tap])
