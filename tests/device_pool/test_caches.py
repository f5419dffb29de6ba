import mmap
from functools import partial

import numpy as np

from mlupool_devices.launching.bound_kernels import held_bytes
from mlupool_proto.libraries.mluop.math.fft import FFTPlan
from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import MAX_HOST_ARRAY
from mlupool_proto.types.tensors import TensorSpec


def test_a_bound_kernel_is_weighed_by_its_own_arrays_and_not_by_device_memory():
    view, scratch = np.ndarray(4096, np.uint8, mmap.mmap(-1, 4096)), np.empty(1000, np.uint8)
    stages = [partial(np.copyto, scratch[:10], view[:10]), partial(np.copyto, view[:500], scratch[500:])]
    assert held_bytes(lambda: [stage() for stage in stages]) == 1000


def test_a_descriptor_is_cached_unless_its_host_arrays_are_long():
    signal = TensorSpec(0, dtypes.COMPLEX_FLOAT, (8,), None, dtypes.FLOAT)

    def plan(n):
        return FFTPlan.checked({"input": signal, "output": signal, "rank": 1, "n": n, "reservespace": 0})

    padded = (8,) * MAX_HOST_ARRAY
    assert plan((8,)) is plan((8,))
    assert plan(padded) is not plan(padded)
