"""A hash table for compiled code, with which kernels number distinct keys that come from a huge range."""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from mlupool_devices.kernels.jit import L2, inlined

ABSENT = -1

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def new_table(keys: int) -> L2:
    """An open-addressing table of (key, number) rows, with room for so many keys. Keys are not negative."""
    return np.full((1 << (keys + keys // 2 + 1).bit_length(), 2), ABSENT, np.int64)


@inlined
def scatter(key: int, places: int) -> int:
    """Hashes a key into `range(places)`, a power of two, by Fibonacci hashing."""
    return int(np.int64(np.uint64(key) * _GOLDEN >> np.uint64(leading_zeros(places - 1))))


@inlined
def slot_of(table: L2, key: int) -> int:
    """The row that holds the key, or else the empty one where it belongs."""
    mask = len(table) - 1
    slot = scatter(key, len(table))
    while table[slot, 0] != key and table[slot, 0] != ABSENT:
        slot = (slot + 1) & mask
    return slot
