"""Transposes part of a matrix in vector registers, for compiled code."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from mlupool_devices.kernels.jit import F2, inlined

SIDE = 16
_ROW = ir.VectorType(ir.FloatType(), SIDE)
_PLACE = types.float32[:, ::1], types.int64, types.int64


def _row_pointers(context: Any, builder: Any, matrix: Any, row: Any, column: Any) -> list[Any]:
    array = context.make_array(_PLACE[0])(context, builder, matrix)
    _, width = cgutils.unpack_tuple(builder, array.shape)
    starts = [builder.add(builder.mul(builder.add(row, row.type(k)), width), column) for k in range(SIDE)]
    return [builder.bitcast(builder.gep(array.data, [start]), _ROW.as_pointer()) for start in starts]


def interleaved(builder: Any, rows: list[Any], times: int) -> list[Any]:
    """Interleaves the first half of the vectors with the second, `times` over. log2(SIDE) times transposes a square."""
    half, order = len(rows) // 2, ir.VectorType(ir.IntType(32), SIDE)
    zips = [order([first + k // 2 + k % 2 * SIDE for k in range(SIDE)]) for first in (0, SIDE // 2)]
    for _ in range(times):
        rows = [builder.shuffle_vector(rows[k], rows[k + half], lanes) for k in range(half) for lanes in zips]
    return rows


def store_past_the_cache(builder: Any, line: Any, pointer: Any) -> None:
    """Writes an aligned cache line without fetching it."""
    hint = builder.module.add_metadata([ir.IntType(32)(1)])
    builder.store(line, pointer, align=64).set_metadata("nontemporal", hint)


def emit_stores(builder: Any, stores: list[Any], streamed: Any, align: int) -> None:
    """Writes each (cache line, pointer), past the cache if `streamed` holds at run time."""
    with builder.if_else(streamed) as (past_the_cache, plainly):
        with past_the_cache:
            for line, pointer in stores:
                store_past_the_cache(builder, line, pointer)
        with plainly:
            for line, pointer in stores:
                builder.store(line, pointer, align=align)


def _emit_square(context: Any, builder: Any, _: Any, arguments: Any) -> None:
    rows = [builder.load(pointer, align=4) for pointer in _row_pointers(context, builder, *arguments[:3])]
    rows = interleaved(builder, rows, SIDE.bit_length() - 1)
    *place, streamed = arguments[3:]
    targets = list(zip(rows, _row_pointers(context, builder, *place), strict=True))
    emit_stores(builder, targets, streamed, align=4)


_SQUARE = types.void(*_PLACE, *_PLACE, types.boolean)
_square = extending.intrinsic(lambda _, source, i, j, target, k, l, streamed: (_SQUARE, _emit_square))


@inlined
def transpose(
    source: F2,
    start: tuple[int, int],
    shape: tuple[int, int],
    target: F2,
    to: tuple[int, int],
    streamed: bool,
) -> None:
    """Copies the block of this `shape` at `start` in the source, transposed, to `to` in the target.

    If `streamed`, whole cache lines go straight to memory, as in `nontemporal.py`.
    """
    if min(shape) < SIDE:
        for row in range(shape[0]):
            for column in range(shape[1]):
                value = source[np.uint64(start[0] + row), np.uint64(start[1] + column)]
                target[np.uint64(to[0] + column), np.uint64(to[1] + row)] = value
        return
    streamed &= (np.int64(target.ctypes.data) | 4 * (target.shape[1] | to[1] | shape[0])) % (4 * SIDE) == 0
    # The last square along an axis overlaps the one before, so that every square is whole.
    for top in range(0, shape[0], SIDE):
        for left in range(0, shape[1], SIDE):
            i, j = min(top, shape[0] - SIDE), min(left, shape[1] - SIDE)
            _square(source, start[0] + i, start[1] + j, target, to[0] + j, to[1] + i, streamed)
