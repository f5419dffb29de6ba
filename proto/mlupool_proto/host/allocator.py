"""The C allocator, for a process that moves bulk bytes."""

import numpy as np

from mlupool_proto.types.limits import MIB


def keep_freed_buffers() -> None:
    """Stops glibc from returning each chunk's buffer to the kernel, only to fault it in again for the next.

    Freeing one large block raises its thresholds for good (see "dynamic mmap threshold" in mallopt(3)).
    """
    np.empty(16 * MIB, np.uint8)
