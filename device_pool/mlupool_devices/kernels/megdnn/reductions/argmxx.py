"""MegDNN's Argmax and Argmin. The work is in `searches.py`."""

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.pieces import around
from mlupool_devices.kernels.megdnn.searches import searching
from mlupool_proto.libraries.megdnn.reductions.argmxx import Argmax, Argmin


@staged_kernel(Argmax)
@staged_kernel(Argmin)
def argmxx(call: Argmax, src: Array, dst: Array) -> Bound:
    """Types but int32 are compared in float32, which is exact."""
    sign = -1 if isinstance(call, Argmin) else 1
    kind = np.int32 if src.dtype == np.int32 and not call.vendor else np.float32
    return searching(sign, kind, around(call.axis, src), around(call.axis, dst), skips_nan=True)
