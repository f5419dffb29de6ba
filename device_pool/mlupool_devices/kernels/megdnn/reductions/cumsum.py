"""MegDNN's Cumsum. Floats keep running totals in double, a tile of columns at a time. Integers use NumPy."""

from functools import partial

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import F3, compiled
from mlupool_devices.kernels.megdnn.pieces import around, by_slices
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.megdnn.reductions.cumsum import Cumsum

_TILE = 1024


@staged_kernel(Cumsum)
def cumsum(call: Cumsum, src: Array, dst: Array) -> Bound:
    src, dst = around(call.axis, src), around(call.axis, dst)
    if src.dtype == np.float32:
        tasks = len(src) * -(-src.shape[2] // _TILE)
        return partial(spread, _floats, tasks, 2 * src.nbytes, src, call.exclusive, call.reverse, dst)
    step = -1 if call.reverse else 1
    return by_slices(partial(_integers, call.exclusive), src[:, ::step], dst[:, ::step])


def _integers(exclusive: bool, src: Array, dst: Array) -> None:
    if exclusive:
        np.add.accumulate(src[:, :-1], 1, src.dtype, dst[:, 1:])
        dst[:, 0] = 0
    else:
        np.add.accumulate(src, 1, src.dtype, dst)


@compiled
def _floats(start: int, stop: int, src: F3, exclusive: bool, reverse: bool, dst: F3) -> None:
    _, length, columns = src.shape
    totals = np.empty(_TILE)
    for task in range(start, stop):
        block, tile = divmod(task, -(-columns // _TILE))
        if columns == 1:  # The total then stays in a register.
            total = 0.0
            for step in range(length):
                i = np.uint64(length - 1 - step if reverse else step)
                before, total = total, total + src[block, i, 0]
                dst[block, i, 0] = before if exclusive else total
            continue
        width = min(_TILE, columns - tile * _TILE)
        for j in range(width):
            totals[j] = 0
        for step in range(length):
            i = np.uint64(length - 1 - step if reverse else step)
            for j in range(width):
                column, before = np.uint64(tile * _TILE + j), totals[j]
                totals[j] = total = before + src[block, i, column]
                dst[block, i, column] = before if exclusive else total
