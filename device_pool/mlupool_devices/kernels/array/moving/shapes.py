"""Reshape, Transpose and Full: each a copy of one view."""

import numpy as np

from mlupool_devices.kernels.algorithms.copies import copying
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.pieces import by_elements
from mlupool_proto.libraries.array.moving.shapes import Full, Reshape, Transpose


@staged_kernel(Reshape, widen=False)
def reshape(call: Reshape, x: Array, result: Array) -> Bound:
    return copying([(result.ravel(), x.ravel())])


@staged_kernel(Transpose, widen=False)
def transpose(call: Transpose, x: Array, result: Array) -> Bound:
    return copying([(result, x.transpose(call.axes))])


@staged_kernel(Full, widen=False)
def full(call: Full, value: Array, result: Array) -> Bound:
    return by_elements(lambda source, target: np.copyto(target, source), value, result, copies=False)
