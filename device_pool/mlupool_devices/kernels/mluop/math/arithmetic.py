"""Sqrt, SqrtBackward and Div, each in one pass at the speed of memory."""

import numpy as np

from mlupool_devices.kernels.algorithms.elements import bind_elements
from mlupool_devices.kernels.algorithms.nontemporal import apply, mapping
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import L1, compiled, inlined
from mlupool_proto.libraries.mluop.math.arithmetic import Div, Sqrt, SqrtBackward


@staged_kernel(Sqrt, widen=False)
def sqrt(call: Sqrt, x: Array, y: Array) -> Bound:
    if x.dtype == np.int32:
        return bind_elements(np.sqrt, x, y)
    return mapping(_roots, call.x.dtype, x, y)


@staged_kernel(SqrtBackward, widen=False)
def sqrt_backward(call: SqrtBackward, y: Array, diff_y: Array, diff_x: Array) -> Bound:
    return mapping(_slopes, call.y.dtype, y, diff_y, diff_x)


@staged_kernel(Div, widen=False)
def div(call: Div, x: Array, y: Array, z: Array) -> Bound:
    return mapping(_quotients, call.x.dtype, x, y, z)


@inlined
def _root(x: np.float32, _: np.float32) -> np.float32:
    return np.float32(np.sqrt(x))


@compiled
def _roots(start: int, stop: int, job: L1) -> None:
    apply(_root, start, stop, job)


@inlined
def _slope(y: np.float32, diff_y: np.float32) -> np.float32:
    return diff_y / (y + y)


@compiled
def _slopes(start: int, stop: int, job: L1) -> None:
    apply(_slope, start, stop, job)


@inlined
def _quotient(x: np.float32, y: np.float32) -> np.float32:
    return x / y


@compiled
def _quotients(start: int, stop: int, job: L1) -> None:
    apply(_quotient, start, stop, job)
