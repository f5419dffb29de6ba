"""MegDNN's Concat and Split: one copy of raw bits for each part."""

from itertools import accumulate, pairwise

from mlupool_devices.kernels.algorithms.copies import copying
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_proto.libraries.megdnn.moving.parts import Concat, Split


@staged_kernel(Concat, widen=False)
def concat(call: Concat, srcs: list[Array], dst: Array) -> Bound:
    return copying(zip(_places(dst, srcs, call.axis), srcs, strict=True))


@staged_kernel(Split, widen=False)
def split(call: Split, src: Array, dsts: list[Array]) -> Bound:
    return copying(zip(dsts, _places(src, dsts, call.axis), strict=True))


def _places(whole: Array, parts: list[Array], axis: int) -> list[Array]:
    edges = accumulate((part.shape[axis] for part in parts), initial=0)
    return [whole[*[slice(None)] * axis, start:stop] for start, stop in pairwise(edges)]
