"""Reduces an axis of floats. They are folded into a row of totals in double, whatever the axis."""

from functools import partial
from typing import Any

import numpy as np
from numba import types

from mlupool_devices.kernels.algorithms.copies import in_sequence
from mlupool_devices.kernels.binding import Array, Bound
from mlupool_devices.kernels.jit import F3, compiled, inlined
from mlupool_devices.kernels.simd.addresses import (
    AHEAD,
    fetch_run,
    intrinsic,
    keep_alive,
    load,
    scratch,
    store,
)
from mlupool_devices.kernels.simd.floats import BFLOAT16, FLOAT, HALF, read, size_of, widened
from mlupool_devices.kernels.threads import WORTH_SHARING, spread
from mlupool_proto.libraries.megdnn.reductions.reduce import ReduceMode as Mode

_SUM, _SUM_SQR, _PRODUCT, _MIN, _MAX, _MEAN = np.array(list(Mode), np.int64)
_STARTS = (0.0, 0.0, 1.0, np.inf, -np.inf, 0.0)

# A task has at most so many columns.
_TILE = 2048
# A row is summed in runs of this length, each fetched ahead.
_RUN = 1024
# Several rows narrower than this are folded side by side, to fill the vectors.
_ABREAST = 256
# The bytes of scratch for a tile's totals, and for its values widened to float32.
_TOTALS, _SPARE = 8 * _TILE, 4 * _TILE
# A block with at most so many columns, and elements, is over before a vector loop has started.
_NARROW, _SMALL = 6, 48
# With fewer tasks than this, the axis is cut into segments, whose results are then combined.
_TASKS = 16


def folding(mode: int, dtype: int, src: Array, dst: Array) -> Bound:
    """Binds a reduction of axis 1 into float32, for arrays from `around`. `mode` is a ReduceMode."""
    blocks, length, columns = src.shape
    tasks, divisor = blocks * -(-columns // _TILE), length if mode == _MEAN else 1
    cost, job = 4 * src.size, (int(mode), int(dtype), src.ctypes.data, length, divisor)
    if cost < WORTH_SHARING:
        return keep_alive(src, partial(_reduce, 0, tasks, *job, dst))
    if tasks >= _TASKS or length < _TASKS**2:
        return keep_alive(src, partial(spread, _reduce, tasks, cost, *job, dst))
    parts = np.empty((blocks, _TASKS, columns), np.float32)
    return in_sequence(
        keep_alive(src, partial(spread, _reduce, tasks * _TASKS, cost, *job, parts)),
        folding(_SUM if mode in (_SUM_SQR, _MEAN) else mode, FLOAT, parts, dst),
    )


@inlined
def _combined(mode: int, total: float, value: float) -> float:
    if mode == _MIN:
        return value if (value < total) | (value != value) else total
    if mode == _MAX:
        return value if (value > total) | (value != value) else total
    if mode == _PRODUCT:
        return total * value
    return total + (value * value if mode == _SUM_SQR else value)


@inlined
def _fold_each(mode: int, totals: int, count: int, kind: Any, size: int, values: int) -> None:
    for j in range(count):
        value = np.float64(load(kind, values, size * j))
        store(totals, 8 * j, _combined(mode, load(np.float64, totals, 8 * j), value))


@inlined
def _fold(mode: int, totals: int, count: int, kind: Any, size: int, values: int) -> None:
    """Combines each total with a value. The modes are spelled out, which lets each be vectorized."""
    if mode == _SUM_SQR:
        _fold_each(_SUM_SQR, totals, count, kind, size, values)
    elif mode == _PRODUCT:
        _fold_each(_PRODUCT, totals, count, kind, size, values)
    elif mode == _MIN:
        _fold_each(_MIN, totals, count, kind, size, values)
    elif mode == _MAX:
        _fold_each(_MAX, totals, count, kind, size, values)
    else:
        _fold_each(_SUM, totals, count, kind, size, values)


@intrinsic
def _add_in_lanes(_: Any, total: Any, value: Any) -> Any:
    """An addition that LLVM may reassociate to vectorize a loop. The order depends only on the loop's length."""
    double = types.float64
    return double(double, double), lambda context, builder, _, terms: builder.fadd(*terms, flags=["reassoc"])


@inlined
def _ranked(bits: np.int32) -> np.int32:
    """Turns a float's bits into an integer of the same order, and back. NaN lies beyond each infinity."""
    return np.int32(bits ^ 0x7FFFFFFF) if bits < 0 else bits


@inlined
def _extreme(mode: int, values: int, count: int) -> float:
    least = most = _ranked(load(np.int32, values, 0))
    for i in range(count):
        rank = _ranked(load(np.int32, values, 4 * i))
        least, most = min(least, rank), max(most, rank)
    low, high = np.int32(_ranked(least)).view(np.float32), np.int32(_ranked(most)).view(np.float32)
    return np.float64(low if low != low or (mode == _MIN and high == high) else high)


@inlined
def _sum(squares: bool, dtype: int, row: int, length: int) -> float:
    total = 0.0
    for first in range(0, length, _RUN):
        run = row + size_of(dtype) * first
        fetch_run(run + AHEAD, size_of(dtype) * min(length - first, _RUN))
        for i in range(min(length - first, _RUN)):
            value = np.float64(read(dtype, run, i))
            total = _add_in_lanes(total, value * value if squares else value)
    return total


@inlined
def _of_row(mode: int, dtype: int, row: int, length: int, spare: int) -> float:
    """Reduces one contiguous row, with the totals in registers."""
    if mode not in (_MIN, _MAX):
        if dtype == FLOAT:
            return _sum(mode == _SUM_SQR, FLOAT, row, length)
        if dtype == HALF:
            return _sum(mode == _SUM_SQR, HALF, row, length)
        return _sum(mode == _SUM_SQR, BFLOAT16, row, length)
    total = _STARTS[mode]
    for first in range(0, length, _TILE):
        count = min(length - first, _TILE)
        values = widened(dtype, row + size_of(dtype) * first, count, spare)
        total = _combined(mode, total, _extreme(mode, values, count))
    return total


@inlined
def _of_each_column(start: int, stop: int, mode: int, src: int, length: int, divisor: int, dst: F3) -> None:
    columns = dst.shape[2]
    for block in range(start, stop):
        for j in range(columns):
            total = _STARTS[mode]
            for i in range(block * length, (block + 1) * length):
                total = _combined(mode, total, np.float64(load(np.float32, src, 4 * (i * columns + j))))
            dst[block, 0, j] = total / divisor if divisor > 1 else total


@inlined
def _of_small_blocks(start: int, stop: int, mode: int, src: int, length: int, divisor: int, dst: F3) -> None:
    """Reduces float32 with each total in a register. The usual mode is spelled out, which spares a test per element."""
    if mode in (_SUM, _MEAN):
        _of_each_column(start, stop, _SUM, src, length, divisor, dst)
    else:
        _of_each_column(start, stop, mode, src, length, divisor, dst)


@compiled
def _reduce(
    start: int, stop: int, mode: int, dtype: int, src: int, length: int, divisor: int, dst: F3
) -> None:
    """`src` is an address. A task is a tile of columns, in one of the segments that `dst` has along axis 1."""
    _, segments, columns = dst.shape
    tiles, totals = -(-columns // _TILE), scratch(_TOTALS)
    size, spare, abreast = size_of(dtype), scratch(_SPARE), 1
    while 2 * abreast * columns <= _ABREAST and 8 * abreast <= length // segments:
        abreast *= 2
    if dtype == FLOAT and segments == 1 and columns <= _NARROW and length * columns <= _SMALL:
        _of_small_blocks(start, stop, mode, src, length, divisor, dst)
        return
    for task in range(start, stop):
        line, tile = divmod(task, tiles) if tiles > 1 else (task, 0)
        block, segment = divmod(line, segments) if segments > 1 else (line, 0)
        low, high = block * length, (block + 1) * length
        if segments > 1:
            low, high = low + length * segment // segments, low + length * (segment + 1) // segments
        if columns == 1 and mode != _PRODUCT:
            dst[block, segment, 0] = _of_row(mode, dtype, src + size * low, high - low, spare) / divisor
            continue
        width = min(_TILE, columns - tile * _TILE)
        for j in range(abreast * width):
            store(totals, 8 * j, _STARTS[mode])
        while low < high:
            count = min(abreast, high - low) * width
            for first in range(0, count, _ABREAST):
                run, at = min(count - first, _ABREAST), src + size * (low * columns + tile * _TILE + first)
                if tiles > 1:  # The hardware does not prefetch the next row.
                    fetch_run(at + size * columns, size * run)
                _fold(mode, totals + 8 * first, run, np.float32, 4, widened(dtype, at, run, spare))
            low += abreast
        half = abreast // 2
        while half:
            _fold(
                _SUM if mode == _SUM_SQR else mode,
                totals,
                half * width,
                np.float64,
                8,
                totals + 8 * half * width,
            )
            half //= 2
        for j in range(width):
            dst[block, segment, np.uint64(tile * _TILE + j)] = load(np.float64, totals, 8 * j) / divisor
