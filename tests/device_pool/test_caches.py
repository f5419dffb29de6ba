import mmap
from functools import partial

import numpy as np

from mlupool_devices.launching.caches import held_bytes


def test_a_bound_kernel_is_weighed_by_its_own_arrays_and_not_by_device_memory():
    view, scratch = np.ndarray(4096, np.uint8, mmap.mmap(-1, 4096)), np.empty(1000, np.uint8)
    stages = [partial(np.copyto, scratch[:10], view[:10]), partial(np.copyto, view[:500], scratch[500:])]
    assert held_bytes(lambda: [stage() for stage in stages]) == 1000
