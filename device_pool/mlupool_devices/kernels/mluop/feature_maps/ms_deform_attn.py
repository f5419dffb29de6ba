"""Multi-scale deformable attention. Every tensor is viewed as a row for each key or query, and head."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import zero_padded
from mlupool_devices.kernels.jit import F2, F3, F4, L2, compiled, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.simd.addresses import fetch_row
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.feature_maps.ms_deform_attn import (
    MsDeformAttnBackward,
    MsDeformAttnForward,
)
from mlupool_proto.types.errors import Fault

Inputs = tuple[F2, F4, F3]
"""The values, the sampling points and their weights, or the gradients of those."""
Counts = tuple[int, int, int]
"""The keys and the queries of an image, and the heads."""

_HEIGHT, _WIDTH, _START = range(3)
_QUERIES_AHEAD = 4


@kernel(MsDeformAttnForward)
def ms_deform_attn_forward(
    call: MsDeformAttnForward,
    value: Array,
    shapes: Array,
    starts: Array,
    points: Array,
    weights: Array,
    output: Array,
) -> None:
    _, keys, heads, channels = value.shape
    batch, queries = output.shape[:2]
    inputs = (keys, queries, heads), _levels(shapes, starts, keys), _rows(value, points, weights)
    spread(_forward, batch * queries, 10 * weights.size * channels, *inputs, *_rows(output))


@kernel(MsDeformAttnBackward)
def ms_deform_attn_backward(
    call: MsDeformAttnBackward,
    value: Array,
    shapes: Array,
    starts: Array,
    points: Array,
    weights: Array,
    grads: Array,
    *outputs: Array,
) -> None:
    batch, keys, heads, channels = value.shape
    inputs = (keys, grads.shape[1], heads), _levels(shapes, starts, keys), _rows(value, points, weights)
    cost = 17 * weights.size * channels
    spread(_backward, batch * heads, cost, *inputs, call.as_sampling_grid, *_rows(grads), _rows(*outputs))


def _rows(*tensors: Array) -> tuple[Array, ...]:
    return tuple(tensor.reshape(-1, *tensor.shape[3:]) for tensor in tensors)


def _levels(shapes: Array, starts: Array, keys: int) -> L2:
    """A private copy of each level's height, width and first key. Raises Fault for a bad one."""
    levels = np.empty((len(starts), 3), np.int64)
    levels[:, :_START], levels[:, _START] = shapes, starts
    if (bad := _first_misfit(levels, keys)) >= 0:
        height, width, start = levels[bad]
        raise Fault(
            f"level {bad} has spatial shape ({height}, {width}) and start index {start}, "
            f"but must lie within the {keys} keys of the value"
        )
    return levels


@compiled
def _first_misfit(levels: L2, keys: int) -> int:
    for level in range(len(levels)):
        height, width, start = levels[level, _HEIGHT], levels[level, _WIDTH], levels[level, _START]
        if height < 0 or width < 0 or start < 0 or start + height * width > keys:
            return level
    return -1


@inlined
def _on_grid(place: np.float32, size: int) -> np.float32:
    """A coordinate in pixels, by way of the range from -1 to 1, and with a fused multiply-add."""
    one = np.float32(1)
    return np.float32(np.float64(place + place - one + one) * (size / 2) - 0.5)


@inlined
def _cell(
    levels: L2, level: int, x: np.float32, y: np.float32, first: int, step: int, as_grid: bool
) -> zero_padded.Cell:
    """The pixels around a sampling point. Key `k` of this image and head is row `first + k * step`."""
    height, width, half = levels[level, _HEIGHT], levels[level, _WIDTH], np.float32(0.5)
    if as_grid:
        y, x = _on_grid(y, height), _on_grid(x, width)
    else:
        y, x = y * np.float32(height) - half, x * np.float32(width) - half
    return zero_padded.cell_at(y, x, height, width, first + levels[level, _START] * step, step, as_grid)


@compiled
def _forward(start: int, stop: int, counts: Counts, levels: L2, inputs: Inputs, output: F2) -> None:
    keys, queries, heads = counts
    value, points, weights = inputs
    for row in range(start * heads, stop * heads):
        first = row // (queries * heads) * keys * heads + row % heads
        for channel in range(0, value.shape[1], lanes.WIDTH):
            total = lanes.zeros()
            for level in range(len(levels)):
                for p in range(points.shape[2]):
                    cell = _cell(
                        levels, level, points[row, level, p, 0], points[row, level, p, 1], first, heads, False
                    )
                    total = total + zero_padded.sample(value, cell, channel) * weights[row, level, p]
            lanes.store(output, row, channel, total)


@compiled
def _backward(
    start: int,
    stop: int,
    counts: Counts,
    levels: L2,
    inputs: Inputs,
    as_grid: bool,
    grads: F2,
    outputs: Inputs,
) -> None:
    """Takes whole heads of whole images, as no other writes to their part of `grad_value`.

    A head's rows are packed first: far apart, they would compete for a few of the cache's sets.
    """
    keys, queries, heads = counts
    value, points, weights = inputs
    grad_value, grad_points, grad_weights = outputs
    channels = value.shape[1]
    pixels, grad_pixels = lanes.new_rows(keys, channels), lanes.new_rows(keys, channels)
    for part in range(start, stop):
        image, head = part // heads, part % heads
        first = image * keys * heads + head
        for key in range(keys):
            for channel in range(0, channels, lanes.WIDTH):
                lanes.store(pixels, key, channel, lanes.load(value, first + key * heads, channel))
                lanes.store(grad_pixels, key, channel, lanes.zeros())
        for query in range(queries):
            row = (image * queries + query) * heads + head
            later = row + _QUERIES_AHEAD * heads  # The hardware does not prefetch across such strides.
            fetch_row(points, later)
            fetch_row(weights, later)
            fetch_row(grads, later)
            fetch_row(grad_points, later)
            fetch_row(grad_weights, later)
            for level in range(len(levels)):
                for p in range(points.shape[2]):
                    cell = _cell(
                        levels, level, points[row, level, p, 0], points[row, level, p, 1], 0, 1, as_grid
                    )
                    weight = weights[row, level, p]
                    grad_weights[row, level, p], by_y, by_x = zero_padded.project(pixels, cell, grads, row)
                    grad_points[row, level, p, 0] = by_x * weight * np.float32(levels[level, _WIDTH])
                    grad_points[row, level, p, 1] = by_y * weight * np.float32(levels[level, _HEIGHT])
                    for channel in range(0, channels, lanes.WIDTH):
                        zero_padded.scatter(
                            grad_pixels, cell, channel, lanes.load(grads, row, channel) * weight
                        )
        for key in range(keys):
            for channel in range(0, channels, lanes.WIDTH):
                lanes.store(grad_value, first + key * heads, channel, lanes.load(grad_pixels, key, channel))
