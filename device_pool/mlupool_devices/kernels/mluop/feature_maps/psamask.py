"""Psamask. A pixel's mask and its plane of pairs are shifted copies of each other. Distribute mode adds a transpose."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F2, F3, compiled, inlined
from mlupool_devices.kernels.simd.addresses import LINE, fetch_run, move_run, zero
from mlupool_devices.kernels.simd.transposes import transpose
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.feature_maps.psamask import PsamaskBackward, PsamaskForward
from mlupool_proto.types.errors import Fault

# The pixels that are transposed together.
_BLOCK = 64


@kernel(PsamaskForward)
def psamask_forward(call: PsamaskForward, masks: Array, pairs: Array) -> None:
    _copy(call, masks, pairs, backward=False)


@kernel(PsamaskBackward)
def psamask_backward(call: PsamaskBackward, pairs: Array, masks: Array) -> None:
    _copy(call, masks, pairs, backward=True)


def _copy(call: PsamaskForward | PsamaskBackward, masks: Array, pairs: Array, *, backward: bool) -> None:
    if call.psa_type not in (0, 1):
        raise Fault(f"psa_type is {call.psa_type}, but must be 0 (collect) or 1 (distribute)")
    batch, height, width, area = pairs.shape
    blocks, cost = batch * -(-area // _BLOCK), masks.nbytes + pairs.nbytes
    rows = masks.reshape(-1, call.h_mask, call.w_mask), pairs.reshape(-1, area)
    spread(_copy_blocks, blocks, cost, *rows, height, width, call.psa_type == 1, backward)


@inlined
def _copy_overlap(mask: F2, plane: F2, y: int, x: int, backward: bool) -> None:
    """Copies a mask, centred at (y, x), into a plane, or `backward` out of it. The rest of the target becomes 0."""
    top, left = y - (len(mask) - 1) // 2, x - (mask.shape[1] - 1) // 2
    first, stop = max(left, 0), min(left + mask.shape[1], plane.shape[1])
    of_mask, of_plane, size = np.int64(mask.ctypes.data), np.int64(plane.ctypes.data), 4 * (stop - first)
    zero(of_mask if backward else of_plane, 0, mask.nbytes if backward else plane.nbytes)
    for row in range(max(top, 0), min(top + len(mask), len(plane))):
        in_mask = of_mask + 4 * ((row - top) * mask.shape[1] + first - left)
        in_plane = of_plane + 4 * (row * plane.shape[1] + first)
        if backward:
            move_run(in_mask, in_plane, size, False)
        else:
            fetch_run(in_mask + 2 * mask.nbytes - 8, size + LINE)  # This row of the pixel after the next.
            move_run(in_plane, in_mask, size, False)


@compiled
def _copy_blocks(
    start: int, stop: int, masks: F3, pairs: F2, height: int, width: int, distribute: bool, backward: bool
) -> None:
    area = height * width
    blocks = -(-area // _BLOCK)
    collected = np.empty((_BLOCK, area), np.float32) if distribute else pairs
    planes = collected.reshape(-1, height, width)
    for index in range(start, stop):
        image, first = index // blocks * area, index % blocks * _BLOCK
        count = min(_BLOCK, area - first)
        if distribute and backward:
            transpose(pairs, (image, first), (area, count), collected, (0, 0), False)
        for pixel in range(first, first + count):
            plane = planes[pixel - first if distribute else image + pixel]
            _copy_overlap(masks[image + pixel], plane, pixel // width, pixel % width, backward)
        if distribute and not backward:
            transpose(collected, (0, 0), (count, area), pairs, (image, first), False)
