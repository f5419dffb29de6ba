"""RoiAlignRotated, sample by sample, with the channels as the vector loop."""

import math

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import bilinear, regions
from mlupool_devices.kernels.jit import D1, D2, F2, F4, L1, compiled, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.regions.roi_align_rotated import (
    RoiAlignRotatedBackward,
    RoiAlignRotatedForward,
)

# A region's centre and turn, the size of a bin, and the samples across and down each bin.
_X, _Y, _COS, _SIN, _WIDTH, _HEIGHT, _ACROSS, _DOWN = range(8)


@kernel(RoiAlignRotatedForward)
def roi_align_rotated_forward(call: RoiAlignRotatedForward, maps: Array, rois: Array, output: Array) -> None:
    pixels = regions.flat(maps), *maps.shape[1:3]
    images, frames = _locate(call, rois, len(maps))
    order = regions.by_place(images, frames[:, _Y], frames[:, _X])
    spread(_visit, len(rois), 32 * output.size, *pixels, order, images, frames, output, False)


@kernel(RoiAlignRotatedBackward)
def roi_align_rotated_backward(
    call: RoiAlignRotatedBackward, grads: Array, rois: Array, gradient: Array
) -> None:
    arguments = np.arange(len(rois)), *_locate(call, rois, len(gradient)), grads, True
    regions.scatter_by_rows(_visit, 32 * grads.size, gradient, *arguments)


def _locate(
    call: RoiAlignRotatedForward | RoiAlignRotatedBackward, rois: Array, images: int
) -> tuple[L1, D2]:
    bins, scale = (call.pooled_height, call.pooled_width), np.float32(call.spatial_scale)
    frames = _frames(rois, *bins, scale, call.sample_ratio, call.aligned, call.clockwise)
    return regions.batch_indices("rois", rois, images), frames


@compiled
def _frames(
    rois: F2, rows: int, columns: int, scale: np.float32, ratio: int, aligned: bool, clockwise: bool
) -> D2:
    """Works in float32, as the device does, since the number of samples is a rounding of the result."""
    frames = np.zeros((len(rois), 8))
    shift = np.float32(0.5 if aligned else 0)
    for r in range(len(rois)):
        x, y = rois[r, 1] * scale - shift, rois[r, 2] * scale - shift
        width, height = rois[r, 3] * scale, rois[r, 4] * scale
        angle = np.float64(-rois[r, 5] if clockwise else rois[r, 5])
        if math.isfinite(angle + x + y + width + height):
            if not aligned:
                width, height = max(width, np.float32(1)), max(height, np.float32(1))
            width, height = width / np.float32(columns), height / np.float32(rows)
            frame = frames[r]
            frame[_X], frame[_Y], frame[_COS], frame[_SIN] = x, y, math.cos(angle), math.sin(angle)
            frame[_WIDTH], frame[_ACROSS] = width, bilinear.samples_in(width, ratio)
            frame[_HEIGHT], frame[_DOWN] = height, bilinear.samples_in(height, ratio)
    return frames


@inlined
def _visit_bin(
    pixels: F2,
    first: int,
    height: int,
    width: int,
    frame: D1,
    u: float,
    v: float,
    bins: F2,
    j: int,
    backward: bool,
) -> None:
    """Samples or scatters `bins[j]`, which starts at (u, v) in its region. Skips samples far from the image."""
    cos, sin, share = frame[_COS], frame[_SIN], np.float32(1 / (frame[_ACROSS] * frame[_DOWN]))
    du, dv = frame[_WIDTH] / frame[_ACROSS], frame[_HEIGHT] / frame[_DOWN]
    u, v = u + du / 2, v + dv / 2
    # All that is near the image lies within `radius` of its origin.
    origin, radius = -frame[_X] * sin - frame[_Y] * cos, height + width
    lines = bilinear.near_samples(v - origin + radius, dv, int(frame[_DOWN]), 2 * radius)
    for m in range(lines[0], lines[1]):
        x, dx = frame[_X] + u * cos + (v + m * dv) * sin, du * cos
        y, dy = frame[_Y] + (v + m * dv) * cos - u * sin, -du * sin
        by_x = bilinear.near_samples(x, dx, int(frame[_ACROSS]), width)
        by_y = bilinear.near_samples(y, dy, int(frame[_ACROSS]), height)
        for n in range(max(by_x[0], by_y[0]), min(by_x[1], by_y[1])):
            cell = bilinear.cell_at(y + n * dy, x + n * dx, height, width, first, 1)
            for c in range(0, pixels.shape[1], lanes.WIDTH):
                if backward:
                    bilinear.scatter(pixels, cell, c, lanes.load(bins, j, c) * share)
                else:
                    lanes.store(bins, j, c, lanes.load(bins, j, c) + bilinear.sample(pixels, cell, c) * share)


@compiled
def _visit(
    start: int,
    stop: int,
    pixels: F2,
    height: int,
    width: int,
    order: L1,
    images: L1,
    frames: D2,
    bins: F4,
    backward: bool,
) -> None:
    """Forward: fills the bins of the regions `order[start:stop]`. Backward: adds all bins to rows `start:stop`."""
    count, rows, columns, channels = bins.shape
    values = bins.reshape(-1, channels)
    for n in range(0 if backward else start, count if backward else stop):
        r = order[n]
        owned = regions.rows_of(images[r], height, start, stop) if backward else (0, height)
        first, frame = (images[r] * height - (start if backward else 0)) * width, frames[r]
        if not backward:
            bins[r].fill(0)
        if owned[0] >= owned[1] or frame[_ACROSS] * frame[_DOWN] == 0:
            continue
        reach = (abs(frame[_WIDTH] * frame[_SIN]) + abs(frame[_HEIGHT] * frame[_COS])) / 2
        for i in range(rows):
            for j in range(columns):
                u, v = (j - columns / 2) * frame[_WIDTH], (i - rows / 2) * frame[_HEIGHT]
                below = (v + frame[_HEIGHT] / 2) * frame[_COS] - (u + frame[_WIDTH] / 2) * frame[_SIN]
                if bilinear.may_touch(frame[_Y] + below, reach, owned):
                    k = (r * rows + i) * columns + j
                    _visit_bin(pixels, first, height, width, frame, u, v, values, k, backward)
