"""RoiCrop on channel-last maps, with the channels as the vector loop."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import bilinear, regions, zero_padded
from mlupool_devices.kernels.jit import F2, F4, compiled, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.regions.roi_crop import RoiCropBackward, RoiCropForward


@kernel(RoiCropForward)
def roi_crop_forward(_: RoiCropForward, maps: Array, grid: Array, output: Array) -> None:
    points = regions.flat(grid)
    spread(_sample, len(points), 16 * output.size, maps, points, regions.flat(output))


@kernel(RoiCropBackward)
def roi_crop_backward(_: RoiCropBackward, grads: Array, grid: Array, gradient: Array) -> None:
    points = regions.flat(grid)
    each = len(points) // len(gradient)
    regions.scatter_by_rows(_scatter, 16 * grads.size, gradient, points, each, regions.flat(grads))


@inlined
def _in_pixels(position: np.float32, size: int) -> np.float32:
    return (position + np.float32(1)) * np.float32((size - 1) / 2)


@compiled
def _sample(start: int, stop: int, maps: F4, points: F2, output: F2) -> None:
    batch, height, width, channels = maps.shape
    pixels, each = maps.reshape(-1, channels), len(points) // batch
    for k in range(start, stop):
        y, x = _in_pixels(points[k, 0], height), _in_pixels(points[k, 1], width)
        cell = zero_padded.cell_at(y, x, height, width, k // each * height * width, 1)
        for c in range(0, channels, lanes.WIDTH):
            lanes.store(output, k, c, zero_padded.sample(pixels, cell, c))


@compiled
def _scatter(
    start: int, stop: int, band: F2, height: int, width: int, points: F2, each: int, grads: F2
) -> None:
    for n in range(start // height, (stop - 1) // height + 1):
        owned = regions.rows_of(n, height, start, stop)
        for k in range(n * each, (n + 1) * each):
            y = _in_pixels(points[k, 0], height)
            if bilinear.may_touch(float(y), 0.0, owned):
                x = _in_pixels(points[k, 1], width)
                cell = zero_padded.cell_at(y, x, height, width, (n * height - start) * width, 1)
                for c in range(0, band.shape[1], lanes.WIDTH):
                    zero_padded.scatter(band, cell, c, lanes.load(grads, k, c))
