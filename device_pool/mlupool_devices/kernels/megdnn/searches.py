"""Finds the place of an axis's extreme: by NumPy's search along long contiguous rows, or a compiled running best."""

from functools import partial
from typing import Any

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound
from mlupool_devices.kernels.jit import F3, I3, compiled, inlined
from mlupool_devices.kernels.megdnn.pieces import by_slices
from mlupool_devices.kernels.threads import spread

_TILE = 1024
# In fewer elements than this, NumPy's own cost for each call or row outweighs its vector loops.
_LONG_ROW, _MANY = 32, 4096


def searching(sign: int, kind: type, src: Array, dst: Array, *, skips_nan: bool) -> Bound:
    """Binds a search of axis 1, for arrays from `around`: for the greatest if `sign` is 1, and the least if it is -1.

    Elements are compared as `kind`, which is float32 or else their own int32. A NaN that is not skipped wins.
    """
    if src.shape[2] == 1 and src.shape[1] >= _LONG_ROW and src.size >= _MANY:
        return by_slices(partial(_along_rows, sign, skips_nan, kind), src, dst, copies=src.dtype != kind)
    tasks = len(src) * -(-src.shape[2] // _TILE)
    if src.dtype == kind:
        loop = _across_integers if kind == np.int32 else _across_floats
        return partial(spread, loop, tasks, src.nbytes, sign, skips_nan, src, dst)
    return lambda: spread(_across_floats, tasks, src.nbytes, sign, skips_nan, src.astype(np.float32), dst)


def _along_rows(sign: int, skips_nan: bool, kind: type, src: Array, dst: Array) -> None:
    values: Array = src.astype(kind, copy=False)
    dst[:, 0] = found = values.argmax(1) if sign > 0 else values.argmin(1)
    # NumPy picks a NaN.
    if skips_nan and np.isnan(values[np.arange(len(values)), found[:, 0]]).any():
        _across_floats(0, len(values), sign, True, values, dst)


@inlined
def _wins(value: Any, best: Any, skips_nan: bool) -> Any:
    """The first best is NaN if NaN is skipped, so that any number replaces it."""
    return (value == value if skips_nan else best == best) & ~(value <= best)


@inlined
def _across_rows(start: int, stop: int, factor: Any, skips_nan: bool, src: Array, dst: I3) -> None:
    """Compares the elements' products with `factor`, which is 1 or -1 in a float type that holds them all."""
    _, length, columns = src.shape
    bests, places = np.empty(_TILE, type(factor)), np.empty(_TILE, np.int32)
    if columns == 1:
        for row in range(start, stop):
            best, place = type(factor)(np.nan if skips_nan else -np.inf), 0
            for i in range(length):
                value = factor * src[row, i, 0]
                wins = _wins(value, best, skips_nan)
                best, place = value if wins else best, i if wins else place
            dst[row, 0, 0] = place
        return
    for task in range(start, stop):
        block, tile = divmod(task, -(-columns // _TILE))
        width = min(_TILE, columns - tile * _TILE)
        for j in range(width):
            bests[j], places[j] = np.nan if skips_nan else -np.inf, 0
        for i in range(length):
            for j in range(width):
                value, best, place = factor * src[block, i, np.uint64(tile * _TILE + j)], bests[j], places[j]
                wins = _wins(value, best, skips_nan)
                bests[j], places[j] = value if wins else best, np.int32(i) if wins else place
        for j in range(width):
            dst[block, 0, np.uint64(tile * _TILE + j)] = places[j]


@compiled
def _across_floats(start: int, stop: int, sign: int, skips_nan: bool, src: F3, dst: I3) -> None:
    _across_rows(start, stop, np.float32(sign), skips_nan, src, dst)


@compiled
def _across_integers(start: int, stop: int, sign: int, skips_nan: bool, src: I3, dst: I3) -> None:
    _across_rows(start, stop, np.float64(sign), skips_nan, src, dst)
