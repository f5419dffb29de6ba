"""BorderAlign on channel-last maps."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import bilinear, regions
from mlupool_devices.kernels.jit import F2, F4, I2, I4, compiled, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.regions.border_align import BorderAlignBackward, BorderAlignForward
from mlupool_proto.types.errors import Fault


@kernel(BorderAlignForward)
def border_align_forward(
    call: BorderAlignForward, maps: Array, boxes: Array, output: Array, argmax: Array
) -> None:
    steps = max(call.pool_size, 0)
    cost = 10 * (steps + 1) * output.size
    spread(_maxima, boxes.size, cost, maps, regions.flat(boxes), steps, output, argmax)


@kernel(BorderAlignBackward)
def border_align_backward(
    call: BorderAlignBackward, grads: Array, boxes: Array, argmax: Array, gradient: Array
) -> None:
    if argmax.view(np.uint32).max() > call.pool_size:
        place = [int(index) for index in np.unravel_index(argmax.view(np.uint32).argmax(), argmax.shape)]
        raise Fault(f"argmax_idx{place} is {argmax[*place]}, but it must be from 0 to {call.pool_size}")
    boxes, grads, argmax = (array.reshape(boxes.size // 4, -1) for array in (boxes, grads, argmax))
    cost = 10 * (call.pool_size + 1) * grads.size
    regions.scatter_by_channels(_scatter, cost, gradient, boxes, call.pool_size, grads, argmax)


@inlined
def _border(boxes: F2, k: int, border: int) -> tuple[float, float, float, float]:
    """The y and x at which a border starts, and how far it runs down and across."""
    near, far = (0, 2) if border < 2 else (2, 0)
    x, y = np.float64(boxes[k, near]), np.float64(boxes[k, near + 1])
    return (y, x, boxes[k, far + 1] - y, 0.0) if border % 2 else (y, x, 0.0, boxes[k, far] - x)


@compiled
def _maxima(start: int, stop: int, maps: F4, boxes: F2, steps: int, output: F4, argmax: I4) -> None:
    """Takes one border of all an image's boxes at a time, as they read the same channels."""
    (_, height, width, _), (_, count, _, channels) = maps.shape, output.shape
    quarters, values = maps.reshape(-1, channels), np.empty((1, channels), np.float32)
    for job in range(start, stop):
        n, border, k = job // (4 * count), job // count % 4, job % count
        y, x, down, across = _border(boxes, n * count + k, border)
        best, best_step = output[n, k, border], argmax[n, k, border]
        for step in range(steps + 1):
            part = step / max(steps, 1)
            cell = bilinear.cell_at(
                y + part * down, x + part * across, height, width, 4 * n * height * width + border, 4
            )
            for c in range(0, channels, lanes.WIDTH):
                lanes.store(values, 0, c, bilinear.sample(quarters, cell, c))
            for c in range(channels):
                value, old, old_step = values[0, c], best[c], best_step[c]
                wins = (step == 0) | (value > old)
                best[c], best_step[c] = value if wins else old, np.int32(step) if wins else old_step


@compiled
def _scatter(
    first: int, block: F2, height: int, width: int, boxes: F2, steps: int, grads: F2, argmax: I2
) -> None:
    """For each step, scatters all channels with 0 where argmax differs: vectors beat a position for each channel."""
    channels, stop = grads.shape[1] // 4, first + block.shape[1]
    count = len(boxes) // (len(block) // (height * width))
    chosen = np.empty((1, block.shape[1]), np.float32)
    for k in range(len(boxes)):
        regions.look_ahead(grads, k, first, block)
        regions.look_ahead(argmax, k, first, block)
        origin = k // count * height * width
        for border in range(first // channels, (stop - 1) // channels + 1):
            y, x, down, across = _border(boxes, k, border)
            own = np.uint64(max(border * channels, first)), np.uint64(min((border + 1) * channels, stop))
            chosen[0] = 0
            for step in range(steps + 1):
                for c in range(own[0], own[1]):
                    value = grads[k, c]
                    chosen[0, c - np.uint64(first)] = (
                        value if argmax[k, c] == np.int32(step) else np.float32(0)
                    )
                part = step / steps
                cell = bilinear.cell_at(y + part * down, x + part * across, height, width, origin, 1)
                for lane in range(0, block.shape[1], lanes.WIDTH):
                    bilinear.scatter(block, cell, lane, lanes.load(chosen, 0, lane))
