"""RotatedFeatureAlign on channel-last maps, with the channels as the vector loop."""

import math

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import bilinear, regions
from mlupool_devices.kernels.jit import F2, F3, F4, compiled
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.regions.rotated_feature_align import (
    RotatedFeatureAlignBackward,
    RotatedFeatureAlignForward,
)

# The corners of a box, in halves of its width and height.
_CORNERS = ((1, 1), (-1, 1), (-1, -1), (1, -1))


@kernel(RotatedFeatureAlignForward)
def rotated_feature_align_forward(
    call: RotatedFeatureAlignForward, maps: Array, boxes: Array, output: Array
) -> None:
    points = _points(regions.flat(boxes), np.float32(call.spatial_scale), call.points)
    spread(_refine, len(points), 8 * call.points * maps.size, maps, points, regions.flat(output))


@kernel(RotatedFeatureAlignBackward)
def rotated_feature_align_backward(
    call: RotatedFeatureAlignBackward, grads: Array, boxes: Array, gradient: Array
) -> None:
    points = _points(regions.flat(boxes), np.float32(call.spatial_scale), call.points)
    regions.scatter_by_rows(_scatter, 8 * call.points * grads.size, gradient, points, regions.flat(grads))


@compiled
def _points(boxes: F2, scale: np.float32, count: int) -> F3:
    """The y and x of each box's samples."""
    points = np.empty((len(boxes), count, 2), np.float32)
    for k in range(len(boxes)):
        y, x = boxes[k, 0] * scale, boxes[k, 1] * scale
        points[k, 0, 0], points[k, 0, 1] = y, x
        if count > 1:
            cos, sin = math.cos(boxes[k, 4]), math.sin(boxes[k, 4])
            for p, (across, down) in enumerate(_CORNERS):
                u, v = across * boxes[k, 2] * scale / 2, down * boxes[k, 3] * scale / 2
                points[k, p + 1, 0], points[k, p + 1, 1] = y + u * sin + v * cos, x + u * cos - v * sin
    return points


@compiled
def _refine(start: int, stop: int, maps: F4, points: F3, output: F2) -> None:
    _, height, width, channels = maps.shape
    pixels = maps.reshape(output.shape)
    for k in range(start, stop):
        first = k - k % (height * width)
        for p in range(points.shape[1]):
            cell = bilinear.cell_at(points[k, p, 0], points[k, p, 1], height, width, first, 1)
            for c in range(0, channels, lanes.WIDTH):
                so_far = lanes.load(output, k, c) if p else lanes.load(pixels, k, c)
                lanes.store(output, k, c, so_far + bilinear.sample(pixels, cell, c))


@compiled
def _scatter(start: int, stop: int, band: F2, height: int, width: int, points: F3, grads: F2) -> None:
    for k in range(len(band)):
        for c in range(0, band.shape[1], lanes.WIDTH):
            lanes.store(band, k, c, lanes.load(grads, start * width + k, c))
    for n in range(start // height, (stop - 1) // height + 1):
        first, owned = (n * height - start) * width, regions.rows_of(n, height, start, stop)
        for k in range(n * height * width, (n + 1) * height * width):
            for p in range(points.shape[1]):
                if bilinear.may_touch(points[k, p, 0], 0.0, owned):
                    cell = bilinear.cell_at(points[k, p, 0], points[k, p, 1], height, width, first, 1)
                    for c in range(0, band.shape[1], lanes.WIDTH):
                        bilinear.scatter(band, cell, c, lanes.load(grads, k, c))
