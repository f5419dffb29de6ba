"""MegDNN's Argmax and Argmin: NumPy's search along long contiguous rows, and otherwise a compiled running best."""

from functools import partial
from typing import Any

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import F3, I3, compiled, inlined
from mlupool_devices.kernels.megdnn.pieces import around, by_slices
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.megdnn.reductions.argmxx import Argmax, Argmin

_TILE = 1024
# In fewer elements than this, NumPy's own cost for each call or row outweighs its vector loops.
_LONG_ROW, _MANY = 32, 4096


@staged_kernel(Argmax)
@staged_kernel(Argmin)
def argmxx(call: Argmax, src: Array, dst: Array) -> Bound:
    """Types but int32 are compared in float32, which is exact."""
    src, dst, sign = around(call.axis, src), around(call.axis, dst), -1 if isinstance(call, Argmin) else 1
    kind = np.int32 if src.dtype == np.int32 and not call.vendor else np.float32
    if src.shape[2] == 1 and src.shape[1] >= _LONG_ROW and src.size >= _MANY:
        return by_slices(partial(_along_rows, sign, kind), src, dst, copies=src.dtype != kind)
    tasks = len(src) * -(-src.shape[2] // _TILE)
    if src.dtype == kind:
        loop = _across_integers if kind == np.int32 else _across_floats
        return partial(spread, loop, tasks, src.nbytes, sign, src, dst)
    return lambda: spread(_across_floats, tasks, src.nbytes, sign, src.astype(np.float32), dst)


def _along_rows(sign: int, kind: type, src: Array, dst: Array) -> None:
    values: Array = src.astype(kind, copy=False)
    dst[:, 0] = found = values.argmax(1) if sign > 0 else values.argmin(1)
    # NumPy picks a NaN, which the operator must skip.
    if np.isnan(values[np.arange(len(values)), found[:, 0]]).any():
        _across_floats(0, len(values), sign, values, dst)


@inlined
def _across_rows(start: int, stop: int, factor: Any, src: Array, dst: I3) -> None:
    """Compares the elements' products with `factor`, which is 1 or -1 in a float type that holds them all."""
    _, length, columns = src.shape
    bests, places = np.empty(_TILE, type(factor)), np.empty(_TILE, np.int32)
    for task in range(start, stop):
        block, tile = divmod(task, -(-columns // _TILE))
        width = min(_TILE, columns - tile * _TILE)
        for j in range(width):
            bests[j], places[j] = np.nan, 0
        for i in range(length):
            for j in range(width):
                value, best, place = factor * src[block, i, np.uint64(tile * _TILE + j)], bests[j], places[j]
                wins = (value == value) & ~(value <= best)
                bests[j], places[j] = value if wins else best, np.int32(i) if wins else place
        for j in range(width):
            dst[block, 0, np.uint64(tile * _TILE + j)] = places[j]


@compiled
def _across_floats(start: int, stop: int, sign: int, src: F3, dst: I3) -> None:
    _across_rows(start, stop, np.float32(sign), src, dst)


@compiled
def _across_integers(start: int, stop: int, sign: int, src: I3, dst: I3) -> None:
    _across_rows(start, stop, np.float64(sign), src, dst)
