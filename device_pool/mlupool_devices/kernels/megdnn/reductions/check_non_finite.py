"""MegDNN's CheckNonFinite: one pass that looks for an exponent of all ones."""

from functools import partial

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import I1, compiled
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.megdnn.reductions.check_non_finite import CheckNonFinite

_EXPONENT = 0xFF << 23
_STRETCHES = 4


@staged_kernel(CheckNonFinite)
def check_non_finite(call: CheckNonFinite, src: Array, dst: Array) -> Bound:
    search = partial(spread, _flag, len(src), src.nbytes, src.view(np.int32), dst)

    def run() -> None:
        dst[0] = 0
        search()

    return run


@compiled
def _flag(start: int, stop: int, bits: I1, found: I1) -> None:
    """Reads several ranges side by side, which may overlap. A single one would stall at the start of each page."""
    highest, length = np.int32(0), -(-(stop - start) // _STRETCHES)
    for i in range(length):
        for stretch in range(_STRETCHES):
            place = min(start + stretch * length, stop - length) + i
            highest = max(highest, np.int32(bits[np.uint64(place)] & _EXPONENT))
    if highest == _EXPONENT:
        found[0] = 1
