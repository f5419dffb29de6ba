"""Copies between views of any type, rank and strides, for operators that only move elements.

A copy is cut into 2-D tiles. Their columns run along the target's densest axis, and their rows along the source's if
that differs. An *item* is a run of bytes that is contiguous on both sides. If the two axes differ, blocks of a tile are
transposed in vector registers, which is called a *weave*.
"""

from collections.abc import Iterable
from functools import lru_cache, partial
from math import prod
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.np.unsafe.ndarray import to_fixed_tuple

from mlupool_devices.kernels.algorithms.nontemporal import WORTH_STREAMING
from mlupool_devices.kernels.binding import Array, Bound
from mlupool_devices.kernels.jit import L1, compiled, inlined
from mlupool_devices.kernels.simd.addresses import LINE, intrinsic, keep_alive, move_items, pointer
from mlupool_devices.kernels.simd.transposes import SIDE, emit_stores, interleaved
from mlupool_devices.kernels.threads import WORTH_SHARING, spread
from mlupool_proto.types.tensors import Axis, Shape, merged

Pair = tuple[Array, Array]
"""A target, and a source of its shape and type."""

_TILE = 32 << 10
# A thread's share has an equal part of every pair. It fits the cache, so interleaved pairs fetch each line once.
_SHARE = 8 * _TILE
_MOST_VISITS = 1 << 14
_SHORT = 8

# The size of an item, and the rows and columns of a block.
_WEAVES = [
    (size, *block)
    for size in (1, 2, 4)
    for block in [(SIDE, SIDE), *[(SIDE, few) for few in (2, 4, 8)], *[(few, SIDE) for few in (2, 4, 8)]]
]


class _Tiles(NamedTuple):
    """How one pair is tiled. `*_to` and `*_from` are the target's and the source's strides, in bytes.

    `_copy` reads a flat table: for each pair its two addresses, these fields, and its outer axes from the innermost.
    """

    number: int
    outer_axes: int
    size: int
    rows: int
    row_to: int
    row_from: int
    columns: int
    column_to: int
    column_from: int
    height: int
    width: int
    weave: int
    """An index into `_WEAVES`, or -1 for a plain copy."""
    block_height: int
    block_width: int


_FIELDS = len(_Tiles._fields)


def copying(every: Iterable[Pair]) -> Bound:
    """Binds a copy of each pair's source to its target. No target may overlap another, or a source."""
    pairs, size = [pair for pair in every if pair[0].size], 0
    table: list[int] = []
    for target, source in pairs:
        assert target.shape == source.shape and target.dtype == source.dtype
        table += target.ctypes.data, source.ctypes.data
        table += _tiled(target.shape, target.strides, source.strides, target.itemsize)
        size += target.nbytes
    words = np.array(table, np.int64)
    if 2 * size < WORTH_SHARING:
        return keep_alive(pairs, partial(_copy, 0, 1, 1, words, False))
    shares = max(min(size // _SHARE, _MOST_VISITS // len(pairs)), 2)
    return keep_alive(pairs, partial(spread, _copy, shares, 2 * size, shares, words, size >= WORTH_STREAMING))


def in_sequence(*steps: Bound) -> Bound:
    """Joins bound steps into one that runs them in order."""

    def run() -> None:
        for step in steps:
            step()

    return steps[0] if len(steps) == 1 else run


@lru_cache(maxsize=1024)
def _tiled(shape: Shape, target: Shape, source: Shape, size: int) -> tuple[int, ...]:
    axes = merged(sorted(zip(shape, target, source, strict=True), key=lambda axis: -abs(axis[1])))
    if axes and axes[-1][1:] == (size, size):
        size *= axes.pop()[0]
        if size > _TILE:
            axes, size = [*axes, (size, 1, 1)], 1
    axes = [(1, 0, 0)] * (2 - len(axes)) + axes
    columns = axes.pop()
    denser = [axis for axis in axes if 0 < abs(axis[2]) < abs(columns[2]) and size < LINE]
    if denser:
        axes.remove(rows := min(denser, key=lambda axis: abs(axis[2])))
        width = min(columns[0], max(4 * SIDE, _TILE // (size * rows[0]) // SIDE * SIDE))
        height = max(_TILE // (size * width) // SIDE, 1) * SIDE
    else:
        rows = axes.pop()
        width, height = (max(_TILE // max(abs(axis[1]), size), 1) for axis in (columns, rows))
    number = prod(axis[0] for axis in axes) * -(-rows[0] // height) * -(-columns[0] // width)
    tiles = _Tiles(number, len(axes), size, *rows, *columns, height, width, *_weave_for(size, rows, columns))  # type: ignore[call-arg]
    return (*tiles, *(word for axis in reversed(axes) for word in axis))


def _weave_for(size: int, rows: Axis, columns: Axis) -> tuple[int, int, int]:
    """A tile's last three fields. A block's short side must span its whole axis, so that vectors are contiguous."""
    weave = size, min(rows[0], SIDE), min(columns[0], SIDE)
    if (
        weave in _WEAVES
        and rows[2] == columns[1] == size
        and (columns[0] >= SIDE or rows[1] == size * columns[0])
        and (rows[0] >= SIDE or columns[2] == size * rows[0])
    ):
        return _WEAVES.index(weave), *weave[1:]
    return -1, 1, 1


def _emit_weave(builder: Any, size: int, rows: int, columns: int, arguments: Any) -> None:
    target, row_to, source, column_from, streamed = arguments
    vector, word = ir.VectorType(ir.IntType(8 * size), SIDE), target.type

    def places(address: Any, step: Any, together: bool) -> list[Any]:
        step = word(size * SIDE) if together else step
        return [
            pointer(builder, address, builder.mul(step, word(k)), vector) for k in range(min(rows, columns))
        ]

    vectors = [builder.load(place, align=1) for place in places(source, column_from, rows < SIDE)]
    vectors = interleaved(builder, vectors, columns.bit_length() - 1)
    stores = list(zip(vectors, places(target, row_to, columns < SIDE), strict=True))
    if size * SIDE == LINE:
        edges = target if columns < SIDE else builder.or_(target, row_to)
        aligned = builder.icmp_unsigned("==", builder.and_(edges, word(LINE - 1)), word(0))
        emit_stores(builder, stores, builder.and_(streamed, aligned), align=1)
    else:
        for one in stores:
            builder.store(*one, align=1)


@intrinsic
def _weave(_: Any, weave: Any, target: Any, row_to: Any, source: Any, column_from: Any, streamed: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        done = builder.append_basic_block()
        choice = builder.switch(arguments[0], done)
        for number, (size, rows, columns) in enumerate(_WEAVES):
            choice.add_case(number, case := builder.append_basic_block())
            builder.position_at_end(case)
            _emit_weave(builder, size, rows, columns, arguments[1:])
            builder.branch(done)
        builder.position_at_end(done)

    return types.void(*[types.int64] * 5, types.boolean), emit


@inlined
def _copy_plainly(tiles: _Tiles, target: int, source: int, rows: int, columns: int, streamed: bool) -> None:
    size, row_to, row_from = tiles.size, tiles.row_to, tiles.row_from
    column_to, column_from = tiles.column_to, tiles.column_from
    if column_to == size and column_from == size:
        size, columns = size * columns, 1
    if columns < min(_SHORT, rows) and (size < LINE or columns == 1):
        rows, row_to, row_from, columns, column_to, column_from = (
            columns, column_to, column_from, rows, row_to, row_from
        )  # fmt: skip
    for row in range(rows):
        move_items(
            target + row * row_to, column_to, source + row * row_from, column_from, columns, size, streamed
        )


@inlined
def _copy_tile(tiles: _Tiles, target: int, source: int, rows: int, columns: int, streamed: bool) -> None:
    high, wide = tiles.block_height, tiles.block_width
    if tiles.weave < 0 or rows < high or columns < wide:
        _copy_plainly(tiles, target, source, rows, columns, streamed)
        return
    # The last block along an axis may overlap the one before. Its lines are then cached, so it must not stream.
    streamed &= (rows & (high - 1) | columns & (wide - 1)) == 0
    for left in range(0, columns, wide):
        column = min(left, columns - wide)
        for top in range(0, rows, high):
            row = min(top, rows - high)
            to = target + row * tiles.row_to + column * tiles.column_to
            at = source + row * tiles.row_from + column * tiles.column_from
            _weave(tiles.weave, to, tiles.row_to, at, tiles.column_from, streamed)


@inlined
def _digit(number: int, base: int) -> tuple[int, int]:
    """`divmod`, with shortcuts that avoid the division in the usual cases."""
    if base == 1:
        return number, 0
    return (0, number) if number < base else divmod(number, base)


@compiled
def _copy(start: int, stop: int, shares: int, table: L1, streamed: bool) -> None:
    for share in range(start, stop):
        first = pair = 0
        while first < len(table):
            tiles = _Tiles(*to_fixed_tuple(table[first + 2 :], _FIELDS))
            axes = first + 2 + _FIELDS
            end, stagger = axes + 3 * tiles.outer_axes, pair % shares
            across, down = -(-tiles.columns // tiles.width), -(-tiles.rows // tiles.height)
            done = tiles.number * share + stagger
            for tile in range(done // shares, (done + tiles.number) // shares):
                rest, column = _digit(tile, across)
                rest, row = _digit(rest, down)
                row, column = row * tiles.height, column * tiles.width
                target = table[first] + row * tiles.row_to + column * tiles.column_to
                source = table[first + 1] + row * tiles.row_from + column * tiles.column_from
                for axis in range(axes, end, 3):
                    rest, place = _digit(rest, table[axis])
                    target += place * table[axis + 1]
                    source += place * table[axis + 2]
                rows, columns = min(tiles.rows - row, tiles.height), min(tiles.columns - column, tiles.width)
                _copy_tile(tiles, target, source, rows, columns, streamed)
            first, pair = end, pair + 1
