"""MegDNN's Concat and Split: one copy of raw bits for each part."""

from mlupool_devices.kernels.algorithms.copies import copying
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.pieces import places_of
from mlupool_proto.libraries.megdnn.moving.parts import Concat, Split


@staged_kernel(Concat, widen=False)
def concat(call: Concat, srcs: list[Array], dst: Array) -> Bound:
    return copying(zip(places_of(srcs, dst, call.axis), srcs, strict=True))


@staged_kernel(Split, widen=False)
def split(call: Split, src: Array, dsts: list[Array]) -> Bound:
    return copying(zip(dsts, places_of(dsts, src, call.axis), strict=True))
