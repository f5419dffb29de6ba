"""RoiAlign on channel-last maps, with the channels as the vector loop."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import bilinear, regions, upright
from mlupool_devices.kernels.jit import F2, F4, L1, compiled
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.regions.roi_align import RoiAlignBackward, RoiAlignForward

_LOWEST = np.finfo(np.float32).min
# An argmax_y of -1 marks a bin with no maximum. In half, a y below this may become that.
_ROUNDS_TO_MINUS_ONE = -0.999


@kernel(RoiAlignForward)
def roi_align_forward(
    call: RoiAlignForward, maps: Array, boxes: Array, output: Array, *argmax: Array | None
) -> None:
    settings = call.roialign_desc
    images = regions.batch_indices("boxes", boxes, len(maps))
    axes = upright.axes(boxes, output, settings.spatial_scale, settings.sampling_ratio, settings.aligned)
    if settings.pool_mode == 1:
        upright.average(maps, images, axes, output)
    else:
        spread(_maxima, len(boxes), 64 * output.size, maps, images, axes, call.vendor, (output, *argmax))


@kernel(RoiAlignBackward)
def roi_align_backward(
    call: RoiAlignBackward,
    grads: Array,
    boxes: Array,
    argmax_x: Array | None,
    argmax_y: Array | None,
    gradient: Array,
) -> None:
    images = regions.batch_indices("boxes", boxes, len(gradient))
    if argmax_x is None or argmax_y is None:
        axes = upright.axes(boxes, grads, call.spatial_scale, call.sampling_ratio, call.aligned)
        upright.average_backward(gradient, images, axes, grads)
    else:
        rows = map(regions.flat, (grads, argmax_x, argmax_y))
        regions.scatter_by_channels(_maximum_backward, 32 * grads.size, gradient, images, *rows)


@compiled
def _maxima(
    start: int, stop: int, maps: F4, images: L1, axes: upright.Axes, vendor: bool, outputs: tuple[F4, F4, F4]
) -> None:
    down, across = axes
    output, argmax_x, argmax_y = outputs
    _, height, width, channels = maps.shape
    pixels, values = maps.reshape(-1, channels), np.empty((1, channels), np.float32)
    for r in range(start, stop):
        for i in range(output.shape[1]):
            first_y, stop_y = upright.samples(down, r, i, 0.0, height)
            for j in range(output.shape[2]):
                first_x, stop_x = upright.samples(across, r, j, 0.0, width)
                best, best_x, best_y = output[r, i, j], argmax_x[r, i, j], argmax_y[r, i, j]
                is_empty = first_y == stop_y or first_x == stop_x
                best[:], best_x[:], best_y[:] = _LOWEST if vendor else 0 if is_empty else np.nan, -1, -1
                # Every sample outside the map is 0, and of those only the very first can win.
                for m in range(first_y - (first_y > 0), stop_y):
                    y = upright.position_of(down, r, i, 0.0, m if m >= first_y else 0)
                    y = 0.0 if not vendor and -1 <= y < _ROUNDS_TO_MINUS_ONE else y
                    for n in range(first_x - (first_x > 0), stop_x):
                        x = upright.position_of(across, r, j, 0.0, n if n >= first_x else 0)
                        cell = bilinear.cell_at(y, x, height, width, images[r] * height * width, 1)
                        for c in range(0, channels, lanes.WIDTH):
                            lanes.store(values, 0, c, bilinear.sample(pixels, cell, c))
                        for c in range(channels):
                            wins = (values[0, c] > best[c]) | (best[c] != best[c])
                            best[c] = values[0, c] if wins else best[c]
                            best_x[c] = np.float32(x) if wins else best_x[c]
                            best_y[c] = np.float32(y) if wins else best_y[c]


@compiled
def _maximum_backward(
    first: int, block: F2, height: int, width: int, images: L1, grads: F2, argmax_x: F2, argmax_y: F2
) -> None:
    bins = len(grads) // len(images)
    for k in range(len(grads)):
        origin = images[k // bins] * height * width
        for rows in (grads, argmax_x, argmax_y):
            regions.look_ahead(rows, k, first, block)
        for c in range(block.shape[1]):
            y = argmax_y[k, first + c]
            if y != -1:
                cell = bilinear.cell_at(y, argmax_x[k, first + c], height, width, origin, 1)
                bilinear.scatter_value(block, cell, c, grads[k, first + c])
