"""cvimath's Gemm. Each block of the result packs slices of its operands into words, and sums them with `tiles.py`."""

from functools import partial
from typing import Any

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.cvimath import tiles
from mlupool_devices.kernels.cvimath.arithmetic import W2, narrow_as, sign_bit, whole
from mlupool_devices.kernels.cvimath.tiles import COLUMNS, ROWS
from mlupool_devices.kernels.jit import H2, U2, U3, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.cvimath.matrices.gemm import Gemm

# A block's sums and a slice of its operands, `_DEPTH` words deep, fit in a core's cache together.
_HEIGHT, _WIDTH, _DEPTH = 43 * ROWS, 4 * COLUMNS, 256
_SIGN = 0x80
_LINE = 16


@staged_kernel(Gemm, widen=False)
def gemm(call: Gemm, lhs: Array, rhs: Array, dest: Array) -> Bound:
    blocks, cost = -(-len(lhs) // _HEIGHT) * -(-rhs.shape[1] // _WIDTH), lhs.size * rhs.shape[1] / 4
    if lhs.itemsize == 2:
        return partial(spread, _bf16_blocks, blocks, cost, lhs, rhs, call.vendor, dest)
    words = np.empty((0, 0), np.uint32) if call.planes else dest.view(np.uint32)
    planes = dest if call.planes else np.empty((0, 0, 0), np.uint8)
    operands = lhs.view(np.uint8), rhs.view(np.uint8), sign_bit(lhs)
    return partial(spread, _byte_blocks, blocks, cost, *operands, words, planes)


@inlined
def _buffers(lhs: Array, rhs: Array, per_word: int) -> Any:
    """Scratch for a slice of the left operand, a slice of one panel of the right, and every panel's sums."""
    height = min(_HEIGHT, len(lhs) + -len(lhs) % ROWS)
    depth, panels = min(_DEPTH, len(rhs) // per_word + 1), -(-min(_WIDTH, rhs.shape[1]) // COLUMNS)
    room = np.zeros((depth + panels * height) * COLUMNS + _LINE, np.uint32)
    # Aligned, as a vector that spans two cache lines loads slowly.
    first = np.int64(_LINE - room.ctypes.data // 4 % _LINE)
    rows = room[first : first + len(room) - _LINE].reshape(-1, COLUMNS)
    return np.zeros((height, depth * per_word), lhs.dtype), rows[:depth], rows[depth:]


@inlined
def _extent(block: int, lhs: Array, rhs: Array) -> tuple[int, int, int, int]:
    """A block's first row, its rows, its first column and its columns."""
    down, across = divmod(block, -(-rhs.shape[1] // _WIDTH))
    top, first = down * _HEIGHT, across * _WIDTH
    return top, min(_HEIGHT, len(lhs) - top), first, min(_WIDTH, rhs.shape[1] - first)


@inlined
def _sum_block(
    tile: Any, lhs: Array, rhs: Array, extent: Any, buffers: Any, per_word: int, sign: int
) -> None:
    top, rows, first, columns = extent
    left, right, sums = buffers
    words, flip = left.view(np.uint32), _SIGN if per_word == 4 else 0
    sums.reshape(-1).fill(0)
    for begin in range(0, len(rhs), left.shape[1]):
        count = min(left.shape[1], len(rhs) - begin)
        depth = -(-count // per_word)
        for row in range(rows):
            words[row, depth - 1] = 0
            for k in range(count):
                left[row, k] = lhs[np.uint64(top + row), np.uint64(begin + k)]
        for panel in range(-(-columns // COLUMNS)):
            offset, width = first + panel * COLUMNS, min(COLUMNS, columns - panel * COLUMNS)
            for k in range(count):
                word, place = divmod(k, per_word)
                shift, kept = np.uint32(32 // per_word * place & 31), np.uint32(0xFFFFFFFF if place else 0)
                for i in range(width):
                    element = np.uint32(rhs[np.uint64(begin + k), np.uint64(offset + i)] ^ flip)
                    right[np.uint64(word), i] = right[np.uint64(word), i] & kept | np.uint32(element << shift)
            for row in range(0, rows, ROWS):
                at = panel * len(left) + row
                tile(words[row : row + ROWS], right[:depth], sums[at : at + ROWS], sign)


@inlined
def _bf16_tile(left: W2, right: W2, sums: W2, _: int) -> None:
    tiles.bf16_tile(left, right, sums)


@inlined
def _byte_tile(left: W2, right: W2, sums: W2, sign: int) -> None:
    if sign:
        tiles.signed_by_unsigned_tile(left, right, sums)
    else:
        tiles.unsigned_by_signed_tile(left, right, sums)


@compiled
def _bf16_blocks(start: int, stop: int, lhs: H2, rhs: H2, vendor: bool, dest: H2) -> None:
    buffers = left, _, sums = _buffers(lhs, rhs, 2)
    for block in range(start, stop):
        extent = top, rows, first, columns = _extent(block, lhs, rhs)
        _sum_block(_bf16_tile, lhs, rhs, extent, buffers, 2, 0)
        for offset in range(0, columns, COLUMNS):
            for row in range(rows):
                source = sums[offset // COLUMNS * len(left) + row]
                target = dest[top + row, first + offset : first + offset + COLUMNS]
                for i in range(len(target)):
                    target[i] = narrow_as(np.uint32(source[i]).view(np.float32), vendor)


@compiled
def _byte_blocks(start: int, stop: int, lhs: U2, rhs: U2, sign: int, words: W2, planes: U3) -> None:
    """A tile needs one signed and one unsigned operand. So `rhs` is shifted by 128, and row sums correct for that."""
    buffers = left, _, sums = _buffers(lhs, rhs, 4)
    for block in range(start, stop):
        extent = top, rows, first, columns = _extent(block, lhs, rhs)
        _sum_block(_byte_tile, lhs, rhs, extent, buffers, 4, sign)
        for row in range(top, top + rows):
            total = np.int32(0)
            for element in lhs[row]:
                total = np.int32(total + whole(element, sign))
            excess = np.uint32(total * (_SIGN if sign else -_SIGN))
            for offset in range(0, columns, COLUMNS):
                source = sums[offset // COLUMNS * len(left) + row - top]
                at, width = first + offset, min(COLUMNS, columns - offset)
                for i in range(width if len(words) else 0):
                    words[row, np.uint64(at + i)] = source[i] - excess
                for plane in range(len(planes)):
                    for i in range(width):
                        planes[plane, row, np.uint64(at + i)] = np.uint32(source[i] - excess) >> (
                            8 * plane & 31
                        )
