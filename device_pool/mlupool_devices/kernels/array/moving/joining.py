"""Concat and Stack: one copy for each array."""

from typing import Any

from mlupool_devices.kernels.algorithms.copies import copying
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.pieces import places_of
from mlupool_proto.libraries.array.moving.joining import Concat, Stack


@staged_kernel(Concat, widen=False)
def concat(call: Concat, arrays: list[Array], result: Array) -> Bound:
    return copying(zip(places_of(arrays, result, call.axis % result.ndim), arrays, strict=True))


@staged_kernel(Stack, widen=False)
def stack(call: Stack, arrays: list[Array], result: Array) -> Bound:
    before: list[Any] = [slice(None)] * (call.axis % result.ndim)
    return copying((result[*before, number, ...], one) for number, one in enumerate(arrays))
