"""Carafe and both of its gradients, as gathers. A map is viewed as a row of channels for each pixel and group."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F1, F2, F5, L1, compiled, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.feature_maps.carafe import CarafeBackward, CarafeForward


@kernel(CarafeForward)
def carafe_forward(call: CarafeForward, maps: Array, mask: Array, output: Array) -> None:
    weights, pixels, upsampled = _by_group(call, mask), *_rows(call, maps, output)
    cost = 2 * output.size * call.carafe_desc.kernel_size**2
    spread(_upsample, len(weights), cost, *maps.shape[1:3], weights, pixels, upsampled)


@kernel(CarafeBackward)
def carafe_backward(
    call: CarafeBackward, maps: Array, mask: Array, grads: Array, grad_maps: Array, grad_mask: Array
) -> None:
    batch, height, width, _ = maps.shape
    pixels, upsampled, grad_pixels = _rows(call, maps, grads, grad_maps)
    weights, grad_weights = _by_group(call, mask), _by_group(call, grad_mask)
    cost = 2 * grads.size * call.carafe_desc.kernel_size**2
    spread(_downsample, batch * height, cost, height, width, weights, upsampled, grad_pixels)
    spread(_correlate, len(weights), cost, height, width, pixels, upsampled, grad_weights)


def _rows(call: CarafeForward | CarafeBackward, *maps: Array) -> list[Array]:
    return [one.reshape(-1, one.shape[3] // call.carafe_desc.group_size) for one in maps]


def _by_group(call: CarafeForward | CarafeBackward, mask: Array) -> F5:
    """Views a mask by image row (through all the images), column, group, and the window's row and column."""
    settings = call.carafe_desc
    return mask.reshape(-1, mask.shape[2], settings.group_size, settings.kernel_size, settings.kernel_size)


@inlined
def _taps_inside(centre: int, side: int, size: int) -> range:
    return range(max(side // 2 - centre, 0), min(size + side // 2 - centre, side))


@inlined
def _add_rows(source: F2, rows: L1, shares: F1, count: int, target: F2, row: int) -> None:
    """Sets `target[row]` to a weighted sum of rows. Two accumulators at once hide the additions' latency."""
    for first in range(0, source.shape[1], 2 * lanes.WIDTH):
        second, a, b = first + lanes.WIDTH, lanes.zeros(), lanes.zeros()
        for k in range(count):
            a = a + lanes.load(source, rows[k], first) * shares[k]
            b = b + lanes.load(source, rows[k], second) * shares[k]
        lanes.store(target, row, first, a)
        lanes.store(target, row, second, b)


@compiled
def _upsample(start: int, stop: int, height: int, width: int, weights: F5, pixels: F2, output: F2) -> None:
    _, columns, groups, side, _ = weights.shape
    scale = columns // width
    rows, shares = np.empty(side**2, np.int64), np.empty(side**2, np.float32)
    for y in range(start, stop):
        top, down = y // scale - side // 2, _taps_inside(y // scale % height, side, height)
        for x in range(columns):
            left, across = x // scale - side // 2, _taps_inside(x // scale, side, width)
            for group in range(groups):
                count = 0
                for i in down:
                    for j in across:
                        rows[count] = ((top + i) * width + left + j) * groups + group
                        shares[count] = weights[y, x, group, i, j]
                        count += 1
                _add_rows(pixels, rows, shares, count, output, (y * columns + x) * groups + group)


@compiled
def _correlate(
    start: int, stop: int, height: int, width: int, pixels: F2, grads: F2, grad_weights: F5
) -> None:
    _, columns, groups, side, _ = grad_weights.shape
    scale = columns // width
    for y in range(start, stop):
        top, down = y // scale - side // 2, _taps_inside(y // scale % height, side, height)
        grad_weights[y].reshape(-1)[:] = 0
        for x in range(columns):
            left, across = x // scale - side // 2, _taps_inside(x // scale, side, width)
            for group in range(groups):
                own = (y * columns + x) * groups + group
                for i in down:
                    for j in across:
                        row, total = ((top + i) * width + left + j) * groups + group, lanes.zeros()
                        for channel in range(0, pixels.shape[1], lanes.WIDTH):
                            total = total + lanes.load(pixels, row, channel) * lanes.load(grads, own, channel)
                        grad_weights[y, x, group, i, j] = lanes.total(total)


@compiled
def _downsample(start: int, stop: int, height: int, width: int, weights: F5, grads: F2, output: F2) -> None:
    """The maps' gradient. A pixel is in the window of each pixel in its own window, at the mirrored tap."""
    _, columns, groups, side, _ = weights.shape
    scale = columns // width
    most = min(side, height) * min(side, width) * scale**2
    rows, shares = np.empty(most, np.int64), np.empty(most, np.float32)
    for y in range(start, stop):
        top, down = y - side // 2, _taps_inside(y % height, side, height)
        for x in range(width):
            left, across = x - side // 2, _taps_inside(x, side, width)
            for group in range(groups):
                count = 0
                for i in down:
                    for v in range((top + i) * scale, (top + i + 1) * scale):
                        for j in across:
                            for u in range((left + j) * scale, (left + j + 1) * scale):
                                rows[count] = (v * columns + u) * groups + group
                                shares[count] = weights[v, u, group, side - 1 - i, side - 1 - j]
                                count += 1
                _add_rows(grads, rows, shares, count, output, (y * width + x) * groups + group)
