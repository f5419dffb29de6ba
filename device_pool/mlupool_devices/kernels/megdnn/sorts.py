"""Sorts rows. An element and its column are packed into a 64-bit key, which NumPy sorts with SIMD.

The columns make the keys distinct and settle ties, and complementing the keys reverses both orders.
"""

import numpy as np

from mlupool_devices.kernels.binding import Array
from mlupool_devices.kernels.jit import I2, L1, L2, compiled, inlined
from mlupool_proto.types.dtypes import BFLOAT16, FLOAT, HALF

_INFINITY_BITS: dict[int, int] = {FLOAT: 0x7F800000, HALF: 0x7C00, BFLOAT16: 0x7F80}
# If no more than one element in so many is wanted, a heap finds them.
FEW = 64
# The heap skips this many elements at once if none of them can enter.
_RUN = 32


def sort_rows(
    dtype: int, descends: bool, count: int, sorts: bool, rows: Array, values: Array, indices: Array
) -> None:
    """Finds the first `count` of each row in sorted order. If `values` is narrower, it gets the last of those."""
    words, few = as_words(rows), count * FEW <= rows.shape[1]
    keys: Array = np.empty((len(rows), count) if few else rows.shape, np.int64)
    (_pack_least if few else _pack)(words, _INFINITY_BITS.get(dtype, 0), 8 * rows.itemsize, -descends, keys)
    if count < keys.shape[1] or not sorts:
        keys.partition(count - 1)
    if sorts:
        keys[:, :count].sort()
    results = room_for(values)
    _unpack(keys, count - values.shape[1], -descends, words, results, indices)
    put_words(results, values)


def as_words(array: Array) -> Array:
    """The elements as contiguous int32: integers by value, and floats by their bits."""
    return np.ascontiguousarray(array.view(np.int32) if array.itemsize == 4 else array, np.int32)


def room_for(array: Array) -> Array:
    """An int32 array to write results in: a view of `array`, or a temporary that `put_words` then narrows into it."""
    return array.view(np.int32) if array.itemsize == 4 else np.empty(array.shape, np.int32)


def put_words(words: Array, array: Array) -> None:
    if array.itemsize != 4:
        array[...] = words


@inlined
def _rank(word: int, infinity: int, width: int) -> np.int32:
    """An int32 that sorts as the element does, with NaN last. `infinity` is the bits of +inf, or 0 for integers."""
    sign = np.int32(1 << width - 1)
    size = np.int32(word & ~sign)
    rank = np.int32(-size) if np.int32(word & sign) else size
    return np.int32((np.int32(infinity + 1) if size > np.int32(infinity) else rank) if infinity else word)


@inlined
def _key(words: I2, row: int, column: int, infinity: int, width: int, flip: int) -> int:
    return (int(_rank(words[row, np.uint64(column)], infinity, width)) << 32 | column) ^ flip


@compiled
def _pack(words: I2, infinity: int, width: int, flip: int, keys: L2) -> None:
    for row in range(len(words)):
        for column in range(words.shape[1]):
            keys[row, column] = _key(words, row, column, infinity, width, flip)


@inlined
def _replace_greatest(heap: L1, key: int) -> None:
    place, child = 0, 1
    while child < len(heap):
        child += heap[min(child + 1, len(heap) - 1)] > heap[child]
        if heap[child] <= key:
            break
        heap[place], place, child = heap[child], child, 2 * child + 1
    heap[place] = key


@compiled
def _pack_least(words: I2, infinity: int, width: int, flip: int, keys: L2) -> None:
    """Keeps only as many of each row's least keys as there is room for, in no order."""
    length = words.shape[1]
    for row in range(len(words)):
        heap = keys[row]
        heap.fill(2**63 - 1)
        for start in range(0, length, _RUN):
            least = np.int32(-(2**31))
            if start + _RUN <= length:
                least = np.int32(2**31 - 1)
                for j in range(_RUN):
                    rank = _rank(words[row, np.uint64(start + j)], infinity, width)
                    least = min(least, np.int32(rank ^ flip))
            if least <= heap[0] >> 32:
                for column in range(start, min(start + _RUN, length)):
                    key = _key(words, row, column, infinity, width, flip)
                    if key < heap[0]:
                        _replace_greatest(heap, key)


@compiled
def _unpack(keys: L2, first: int, flip: int, words: I2, values: I2, indices: I2) -> None:
    for row in range(len(values)):
        for j in range(values.shape[1]):
            column = np.uint32(keys[row, first + j] ^ flip)
            values[row, j], indices[row, j] = words[row, column], column
