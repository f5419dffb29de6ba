"""Tunes glibc's malloc for a process that moves bulk bytes."""

import ctypes

import numpy as np

from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES, MIB

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # From <malloc.h>.
_MOST_KEPT_BYTES = 256 * MIB
_ALWAYS_KEPT_BYTES = 16 * MIB


def keep_freed_buffers() -> None:
    """Stops glibc from returning each large buffer to the OS, only to fault it in again for the next message.

    The array is dropped on purpose: freeing one large block raises glibc's "dynamic mmap threshold" (mallopt(3)).
    """
    np.empty(16 * MIB, np.uint8)


def keep_until_trimmed() -> None:
    """As `keep_freed_buffers`, for a server's largest messages too. Call it before any thread starts, and `trim` often.

    gRPC copies a message three times, and faulting in fresh pages for those costs more than all else in a large call.
    """
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_ARENA_MAX, 1)  # `trim` cannot shrink the heaps that other threads would get.
    mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT_BYTES)
    for size in 32 * MIB, MAX_ONE_SHOT_BYTES + MIB:  # Older versions of glibc refuse the second.
        mallopt(_M_MMAP_THRESHOLD, size)


def trim() -> None:
    """Returns the freed buffers to the OS."""
    ctypes.CDLL(None).malloc_trim(ctypes.c_size_t(_ALWAYS_KEPT_BYTES))
