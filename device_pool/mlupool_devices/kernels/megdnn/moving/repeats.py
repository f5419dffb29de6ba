"""MegDNN's Tile and Repeat. With an extra axis for the copies, forward is a broadcast and backward a sum."""

from functools import partial

import numpy as np

from mlupool_devices.kernels.algorithms.copies import copying, in_sequence
from mlupool_devices.kernels.algorithms.elements import clear
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import F1, F2, L1, compiled, inlined
from mlupool_devices.kernels.megdnn.selections import summing
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.simd.addresses import AHEAD
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.megdnn.moving.repeats import Repeat, RepeatBackward, Tile, TileBackward
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.tensors import Axis, Shape, merged

# Rows of these lengths are summed in registers, so many rows at a time.
_SHORT, _BATCH = range(8, 256), 16


@staged_kernel(Tile, widen=False)
@staged_kernel(Repeat, widen=False)
def forward(call: Tile, src: Array, dst: Array) -> Bound:
    one, copies = _cut(src, dst, call.times, each_element=isinstance(call, Repeat))
    return copying([(copies, np.broadcast_to(one, copies.shape))])


@staged_kernel(TileBackward)
@staged_kernel(RepeatBackward)
def backward(call: TileBackward, diff: Array, grad: Array) -> Bound:
    one, copies = _cut(grad, diff, call.times, each_element=isinstance(call, RepeatBackward))
    if grad.dtype == np.float32 and (in_one_pass := _summing_short_rows(one, copies)):
        return in_one_pass
    dtype = FLOAT if grad.dtype.kind == "f" else call.grad.dtype
    return in_sequence(partial(clear, grad), summing(one, copies, dtype))


def _cut(one: Array, copies: Array, times: Shape, *, each_element: bool) -> tuple[Array, Array]:
    def shape(counts: Shape) -> list[int]:
        pairs = zip(one.shape, counts, strict=True)
        return [extent for pair in pairs for extent in (pair if each_element else pair[::-1])]

    return one.reshape(shape((1,) * one.ndim)), copies.reshape(shape(times))


def _summing_short_rows(one: Array, copies: Array) -> Bound | None:
    """A fast path for short rows, or None. A row is the last axis that is kept, with each element's adjacent copies."""
    axes = merged(zip(copies.shape, np.broadcast_to(one, copies.shape).strides, copies.strides, strict=True))
    beside = axes.pop()[0] if axes and not axes[-1][1] else 1
    width = beside * axes.pop()[0] if axes else 0
    if width not in _SHORT or (beside == 1 and one.size**2 < copies.size):  # Too few rows to share.
        return None
    firsts, terms = (
        _rows_along([axis for axis in axes if bool(axis[1]) == kept], 4 * width) for kept in (True, False)
    )
    arguments = copies.reshape(-1, width), firsts, terms, beside, one.ravel()
    return partial(spread, _sum_rows, len(firsts), copies.nbytes, *arguments)


def _rows_along(axes: list[Axis], row_size: int) -> Array:
    rows = np.zeros(1, np.int64)
    for extent, _, step in axes:
        rows = np.add.outer(rows, np.arange(extent) * (step // row_size)).ravel()
    return rows


@inlined
def _sum_groups(target: F1, source: F1, group: int) -> None:
    for i in range(len(target)):
        total = np.float32(0)
        for k in range(group):
            total += source[np.uint64(i * group + k)]
        target[i] = total


@compiled
def _sum_rows(start: int, stop: int, diff: F2, firsts: L1, terms: L1, beside: int, grad: F1) -> None:
    """Row `i` of `grad` comes from the rows `firsts[i] + terms` of `diff`."""
    width = diff.shape[1]
    sums = np.empty((_BATCH, width), np.float32)
    for top in range(start, stop, _BATCH):
        count = min(stop - top, _BATCH)
        for i in range(count):
            for column in range(0, width, lanes.WIDTH):
                total = lanes.zeros()
                for term in terms:
                    lanes.fetch(diff, firsts[top + i] + term, column + AHEAD // 4)
                    total = total + lanes.load(diff, firsts[top + i] + term, column)
                lanes.store(sums, i, column, total)
        target = grad[top * width // beside : (top + count) * width // beside]
        if beside == 1:  # The usual cases are spelled out, which lets them be vectorized.
            _sum_groups(target, sums.reshape(-1), 1)
        elif beside == 2:
            _sum_groups(target, sums.reshape(-1), 2)
        else:
            _sum_groups(target, sums.reshape(-1), beside)
