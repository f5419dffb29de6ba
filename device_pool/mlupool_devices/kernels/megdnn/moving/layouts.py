"""MegDNN's Transpose and Relayout, each as one strided copy."""

from contextlib import suppress
from functools import partial

import numpy as np

from mlupool_devices.kernels.algorithms.copies import copying
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_proto.libraries.megdnn.moving.layouts import Relayout, Transpose


@staged_kernel(Transpose, widen=False)
def transpose(call: Transpose, src: Array, dst: Array) -> Bound:
    return copying([(dst, src.T)])


@staged_kernel(Relayout, widen=False)
def relayout(call: Relayout, src: Array, dst: Array) -> Bound:
    with suppress(ValueError):
        return copying([(dst, src.reshape(dst.shape, copy=False))])
    with suppress(ValueError):
        return copying([(dst.reshape(src.shape, copy=False), src)])
    return partial(_by_way_of_a_vector, src, dst)


def _by_way_of_a_vector(src: Array, dst: Array) -> None:
    """Copies through a temporary, for strides that let neither side be viewed in the other's shape."""
    vector = np.empty(src.size, src.dtype)
    copying([(vector.reshape(src.shape), src)])()
    copying([(dst, vector.reshape(dst.shape))])()
