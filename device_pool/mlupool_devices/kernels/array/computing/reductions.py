"""Reduce and Argsort. The axes are viewed as one, for the loops of MegDNN's Reduce, Argmax and Argsort."""

from functools import partial
from math import prod

import numpy as np

from mlupool_devices.kernels.algorithms.copies import copying
from mlupool_devices.kernels.array.values import HALVES, on_values, store
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.folds import folding
from mlupool_devices.kernels.megdnn.pieces import around, by_slices
from mlupool_devices.kernels.megdnn.searches import searching
from mlupool_devices.kernels.megdnn.sorts import sort_rows
from mlupool_proto.libraries.array.computing.reductions import SEARCHES, Argsort, Reduce, Reduction
from mlupool_proto.libraries.megdnn.reductions.reduce import ReduceMode
from mlupool_proto.types.dtypes import FLOAT, INT32, UINT32

_FOLDS = {int(one): int(ReduceMode[one.name]) for one in Reduction if one.name in ReduceMode.__members__}
_METHODS = [partial(getattr(np.ndarray, one.name.lower()), axis=1, keepdims=True) for one in Reduction]


@staged_kernel(Reduce, widen=False)
def reduce(call: Reduce, x: Array, result: Array) -> Bound:
    return _reducing(call, x, sorted([axis % x.ndim for axis in call.axes if x.shape[axis] > 1]), result)


def _reducing(call: Reduce, x: Array, axes: list[int], result: Array) -> Bound:
    """`axes` rise, and leave out those of extent 1."""
    dims, length = x.shape, x.size // result.size
    first, stop = (axes[0], axes[-1] + 1) if axes else (0, 0)
    if prod(dims[first:stop]) == length:
        return _along_middle(call, x.reshape(prod(dims[:first]), length, -1), result)
    kept = [axis for axis in range(stop) if axis not in axes]

    def in_two_passes() -> None:
        """Reduces the axes after the last kept one first."""
        last = max(axis for axis in kept if dims[axis] > 1) + 1
        partials = np.empty((*dims[:last], *dims[stop:]), np.float32)
        _along_middle(call, x.reshape(prod(dims[:last]), prod(dims[last:stop]), -1), partials)()
        _reducing(call, partials, [axis for axis in axes if axis < last], result)()

    def through_a_copy() -> None:
        """Moves the kept axes in front of the reduced ones."""
        moved = x.transpose(*kept, *axes, *range(stop, x.ndim))
        copying([(packed := np.empty(moved.shape, x.dtype), moved)])()
        _along_middle(call, packed.reshape(-1, length, prod(dims[stop:])), result)()

    return in_two_passes if call.mode in _FOLDS and call.x.dtype == FLOAT else through_a_copy


def _along_middle(call: Reduce, src: Array, result: Array) -> Bound:
    """Binds the reduction of axis 1 of three."""
    mode, dtype, dst = call.mode, call.x.dtype, result.reshape(len(src), 1, -1)
    if mode in _FOLDS and dtype == FLOAT:
        return folding(_FOLDS[mode], dtype, src, dst)
    if mode in _FOLDS and dtype in HALVES:
        return partial(_fold_halves, _FOLDS[mode], dtype, src, dst)
    if mode in SEARCHES and dtype in (FLOAT, INT32):
        return searching(1 if mode == Reduction.ARGMAX else -1, src.dtype.type, src, dst, skips_nan=False)
    return by_slices(on_values(_METHODS[mode], [dtype], call.result.dtype), src, dst)


def _fold_halves(mode: int, dtype: int, src: Array, dst: Array) -> None:
    floats = np.empty(dst.shape, np.float32)
    folding(mode, dtype, src, floats)()
    store(floats, dst, dtype)


@staged_kernel(Argsort, widen=False)
def argsort(call: Argsort, x: Array, result: Array) -> Bound:
    axis = call.axis % x.ndim
    return by_slices(partial(_sort, call.x.dtype), around(axis, x), around(axis, result))


def _sort(dtype: int, src: Array, dst: Array) -> None:
    # `sort_rows` takes the types whose order an int32 can stand for.
    if src.itemsize > 4 or dtype == UINT32:
        # The copy cannot change under NumPy's sort, as device memory could.
        dst[...] = src.copy().argsort(1, kind="stable")
        return
    length, target = src.shape[1], dst.transpose(0, 2, 1)
    rows = src.transpose(0, 2, 1).reshape(-1, length)
    indices = target if target.flags.c_contiguous else np.empty(target.shape, np.int32)
    sort_rows(dtype, False, length, True, rows, np.empty(rows.shape, np.int32), indices.reshape(rows.shape))
    if indices is not target:
        target[...] = indices
