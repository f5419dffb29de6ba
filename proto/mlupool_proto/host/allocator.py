"""Tunes glibc's malloc for a process that moves bulk bytes."""

import numpy as np

from mlupool_proto.types.limits import MIB


def keep_freed_buffers() -> None:
    """Stops glibc from returning each large buffer to the OS, only to fault it in again for the next message.

    The array is dropped on purpose: freeing one large block raises glibc's "dynamic mmap threshold" (mallopt(3)).
    """
    np.empty(16 * MIB, np.uint8)
