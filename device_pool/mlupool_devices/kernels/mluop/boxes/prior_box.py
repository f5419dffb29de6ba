"""PriorBox. A box's x depends only on its column and its y only on its row, so each is worked out once."""

import math

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry.upright_boxes import at_least, at_most
from mlupool_devices.kernels.jit import F1, F2, compiled
from mlupool_devices.kernels.simd.addresses import repeat_start
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.boxes.prior_box import PriorBox
from mlupool_proto.types.errors import Fault


@kernel(PriorBox)
def prior_box(
    call: PriorBox,
    min_sizes: Array,
    aspect_ratios: Array,
    variances: Array,
    max_sizes: Array,
    output: Array,
    var: Array,
) -> None:
    ratios, max_place = aspect_ratios.tolist(), len(aspect_ratios)
    if call.min_max_aspect_ratios_order:
        others = [ratio for ratio in ratios if not abs(ratio - 1) < 1e-6]
        if (ones := len(ratios) - len(others)) != 1:
            raise Fault(f"aspect_ratios holds the ratio 1 {ones} times, but min-max order needs it once")
        ratios, max_place = [1, *others], 1
    sides = _sides(min_sizes, np.array(ratios, np.float32), max_sizes, max_place)
    xs = _edges(sides[0], call.width, call.offset, call.step_w, call.im_width, call.clip)
    ys = _edges(sides[1], call.height, call.offset, call.step_h, call.im_height, call.clip)
    rows = output.reshape(call.height, -1), var.reshape(call.height, -1)
    spread(_rows, call.height, output.size, xs, ys, variances, *rows)


@compiled
def _sides(min_sizes: F1, ratios: F1, max_sizes: F1, max_place: int) -> F2:
    """The priors' widths, then their heights. A square for the max size takes `max_place` among the ratios."""
    each = len(ratios) + (len(max_sizes) > 0)
    sides = np.empty((2, len(min_sizes) * each), np.float32)
    for size in range(len(min_sizes)):
        for k in range(len(ratios)):
            prior = size * each + k + (len(max_sizes) > 0 and k >= max_place)
            root = math.sqrt(ratios[k])
            sides[0, prior], sides[1, prior] = min_sizes[size] * root, min_sizes[size] / root
        if len(max_sizes):
            prior = size * each + max_place
            sides[0, prior] = sides[1, prior] = math.sqrt(min_sizes[size] * max_sizes[size])
    return sides


@compiled
def _edges(sides: F1, cells: int, offset: float, step: float, extent: int, clip: bool) -> F2:
    """For each cell along one axis, the near and far edge of each prior."""
    edges = np.empty((cells, 2 * len(sides)), np.float32)
    for cell in range(cells):
        for k in range(2 * len(sides)):
            edge = np.float32(((cell + offset) * step + (k % 2 - 0.5) * sides[k // 2]) / extent)
            edges[cell, k] = at_most(at_least(edge, np.float32(0)), np.float32(1)) if clip else edge
    return edges


@compiled
def _rows(start: int, stop: int, xs: F2, ys: F2, variances: F1, output: F2, var: F2) -> None:
    across, down = xs.reshape(xs.size), np.empty(xs.size, np.float32)
    a, b, c, d = variances[0], variances[1], variances[2], variances[3]
    for row in range(start, stop):
        for k in range(ys.shape[1]):
            down[k] = ys[row, k]
        repeat_start(down, ys.shape[1])
        for k in range(len(across)):
            output[row, 2 * k], output[row, 2 * k + 1] = across[k], down[k]
        for k in range(len(across) // 2):
            var[row, 4 * k], var[row, 4 * k + 1], var[row, 4 * k + 2], var[row, 4 * k + 3] = a, b, c, d
