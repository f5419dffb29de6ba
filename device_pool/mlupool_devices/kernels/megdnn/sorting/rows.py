"""MegDNN's Argsort, its gradient, and TopK. The sorting is in `sorts.py`."""

from functools import partial

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import I2, compiled
from mlupool_devices.kernels.megdnn.pieces import by_slices
from mlupool_devices.kernels.megdnn.sorts import FEW, as_words, put_words, room_for, sort_rows
from mlupool_proto.libraries.megdnn.sorting.rows import Argsort, ArgsortBackward, ArgsortOrder, TopK, TopKMode
from mlupool_proto.types.dtypes import BFLOAT16, HALF
from mlupool_proto.types.errors import Fault


@staged_kernel(Argsort, widen=False)
def argsort(call: Argsort, src: Array, dst: Array, indices: Array) -> Bound:
    descends = call.order == ArgsortOrder.DESCENDING
    return by_slices(partial(sort_rows, call.src.dtype, descends, src.shape[1], True), src, dst, indices)


@staged_kernel(TopK, widen=False)
def top_k(call: TopK, data: Array, values: Array, indices: Array | None) -> Bound:
    count, dtype, descends = min(abs(call.k), data.shape[1]), call.data.dtype, call.k < 0
    if indices is not None:
        sorts = call.mode == TopKMode.VALUE_IDX_SORTED
        return by_slices(partial(sort_rows, dtype, descends, count, sorts), data, values, indices)
    place = data.shape[1] - count if descends else count - 1

    def find(rows: Array, found: Array) -> None:
        if dtype in (HALF, BFLOAT16) or count * FEW <= rows.shape[1]:
            sort_rows(dtype, descends, count, False, rows, found, np.empty(found.shape, np.int32))
        else:
            found[:, 0] = np.partition(rows, place)[:, place]

    return by_slices(find, data, values[:, None])


@staged_kernel(ArgsortBackward, widen=False)
def argsort_backward(call: ArgsortBackward, diff: Array, indices: Array, grad: Array) -> Bound:
    def scatter(values: Array, columns: Array, rows: Array) -> None:
        results = room_for(rows)
        if column := _scatter(as_words(values), columns, results):
            raise Fault(f"indices has {column}, but each must be from 0 to {rows.shape[1] - 1}")
        put_words(results, rows)

    return by_slices(scatter, diff, indices, grad, copies=grad.itemsize != 4)


@compiled
def _scatter(values: I2, columns: I2, rows: I2) -> int:
    """Gives the first column that is out of range, or else 0."""
    for row in range(len(rows)):
        for j in range(rows.shape[1]):
            rows[row, j] = 0
        for j in range(values.shape[1]):
            column = columns[row, j]
            if not 0 <= column < rows.shape[1]:
                return int(column)
            rows[row, column] = values[row, j]
    return 0
