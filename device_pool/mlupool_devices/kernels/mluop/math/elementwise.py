"""Abs and Log, by NumPy's vector loops, which need no compiling. Large tensors are shared among threads."""

import numpy as np

from mlupool_devices.kernels.algorithms.elements import bind_elements
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_proto.libraries.mluop.math.elementwise import Abs, Log
from mlupool_proto.types.enums import LogBase

_LOGARITHMS = {LogBase.MLUOP_LOG_E: np.log, LogBase.MLUOP_LOG_2: np.log2, LogBase.MLUOP_LOG_10: np.log10}


@staged_kernel(Abs, widen=False)
def absolute(call: Abs, x: Array, y: Array) -> Bound:
    return bind_elements(_clear_sign if x.dtype == np.uint16 else np.absolute, x, y)


@staged_kernel(Log)
def log(call: Log, x: Array, y: Array) -> Bound:
    return bind_elements(_LOGARITHMS[call.base], x, y)


def _clear_sign(x: Array, y: Array) -> None:
    np.bitwise_and(x, 0x7FFF, y)
