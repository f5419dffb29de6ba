"""DeformRoiPool: RoiAlign's average, with each bin shifted by its offset."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import bilinear, regions, upright
from mlupool_devices.kernels.jit import D2, D4, F4, L1, compiled, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.regions.deform_roi_pool import DeformRoiPoolBackward, DeformRoiPoolForward

# An axis's two sets of weights: for the derivative along it, and for the derivative along the other axis.
_SLOPE, _LEVEL = range(2)


@kernel(DeformRoiPoolForward)
def deform_roi_pool_forward(
    call: DeformRoiPoolForward, maps: Array, rois: Array, offset: Array | None, output: Array
) -> None:
    images = regions.batch_indices("rois", rois, len(maps))
    axes = upright.axes(rois, output, call.spatial_scale, call.sampling_ratio, True)
    if offset is None:
        upright.average(maps, images, axes, output)
    else:
        upright.average(maps, images, axes, output, offset * _units(call, axes))


@kernel(DeformRoiPoolBackward)
def deform_roi_pool_backward(
    call: DeformRoiPoolBackward,
    grads: Array,
    maps: Array,
    rois: Array,
    offset: Array | None,
    grad_input: Array,
    grad_offset: Array | None,
) -> None:
    images = regions.batch_indices("rois", rois, len(maps))
    axes = upright.axes(rois, grads, call.spatial_scale, call.sampling_ratio, True)
    if offset is None or grad_offset is None:
        upright.average_backward(grad_input, images, axes, grads)
        return
    units = _units(call, axes)
    moves = offset * units
    inputs = maps, upright.order(images, axes), images, *axes, moves, grads
    spread(_move_gradients, len(rois), 64 * grads.size, *inputs, call.vendor, grad_offset)
    grad_offset *= units
    upright.average_backward(grad_input, images, axes, grads, moves)


def _units(call: DeformRoiPoolForward | DeformRoiPoolBackward, axes: upright.Axes) -> Array:
    """The pixels that an offset of 1 stands for, shaped to multiply the offsets."""
    down, across = axes
    units = np.empty((len(down), 2, 1, 1))
    units[:, 0, 0, 0] = call.gamma * call.pooled_width * across[:, upright.BIN]
    units[:, 1, 0, 0] = call.gamma * call.pooled_height * down[:, upright.BIN]
    return units


@inlined
def _weigh(
    axis: D2, r: int, index: int, move: float, size: int, vendor: bool, shares: upright.Shares
) -> None:
    start, stop = upright.samples(axis, r, index, move, size)
    shares[2][_SLOPE], shares[2][_LEVEL], each = 0, 0, 1 / axis[r, upright.SAMPLES]
    for k in range(stop - start):
        position = upright.rising(axis, r, index, move, start, stop, k)
        if bilinear.is_near(position, size):
            low, high, part = bilinear.clamped(position, size)
            # A clamped sample is flat along this axis. The vendor extrapolates before the first pixel instead,
            # and past the last its terms cancel.
            if low < high and (vendor or position >= 0):
                upright.add_share(shares, _SLOPE, low, -each)
                upright.add_share(shares, _SLOPE, high, each)
            if low < high or not vendor:
                part = position - low if vendor else part
                upright.add_share(shares, _LEVEL, low, (1 - part) * each)
                upright.add_share(shares, _LEVEL, high, part * each)


@compiled
def _move_gradients(
    start: int,
    stop: int,
    maps: F4,
    order: L1,
    images: L1,
    down: D2,
    across: D2,
    moves: D4,
    grads: F4,
    vendor: bool,
    gradient: F4,
) -> None:
    """The gradient of how far each bin moves."""
    _, height, width, channels = maps.shape
    pixels = maps.reshape(-1, channels)
    rows, columns = upright.new_shares(2, height), upright.new_shares(2, width)
    for r in order[start:stop]:
        first = images[r] * height * width
        for i in range(grads.shape[1]):
            line = grads[r, i]
            for j in range(len(line)):
                _weigh(across, r, j, moves[r, 0, i, j], width, vendor, columns)
                _weigh(down, r, i, moves[r, 1, i, j], height, vendor, rows)
                by_x = by_y = lanes.zeros()
                for c in range(0, channels, lanes.WIDTH):
                    grad = lanes.load(line, j, c)
                    by_x = by_x + grad * upright.gather(
                        pixels, first, width, rows, _LEVEL, columns, _SLOPE, c
                    )
                    by_y = by_y + grad * upright.gather(
                        pixels, first, width, rows, _SLOPE, columns, _LEVEL, c
                    )
                gradient[r, 0, i, j], gradient[r, 1, i, j] = lanes.total(by_x), lanes.total(by_y)
