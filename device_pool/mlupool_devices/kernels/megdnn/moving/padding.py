"""MegDNN's Padding and its gradient. Each axis has up to three ranges, and each box of them is one copy or one sum."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from mlupool_devices.kernels.algorithms.copies import copying, in_sequence
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.conversions import Kind, assign
from mlupool_devices.kernels.megdnn.selections import summing
from mlupool_proto.declare import Operator
from mlupool_proto.libraries.megdnn.moving.padding import Padding, PaddingBackward, PaddingMode
from mlupool_proto.types.dtypes import FLOAT


@staged_kernel(Padding, widen=False)
def padding(call: Padding, src: Array, dst: Array) -> Bound:
    middle, *margins = _boxes(call, src, dst)
    if vars(call)["padding_mode"] == PaddingMode.CONSTANT:
        constant = np.empty(1, dst.dtype)
        assign(constant, Kind(call.dst.dtype), np.full(1, vars(call)["padding_val"]))
        margins = [(outer, constant) for outer, _ in margins]
    return copying([middle, *[(outer, np.broadcast_to(inner, outer.shape)) for outer, inner in margins]])


@staged_kernel(PaddingBackward)
def padding_backward(call: PaddingBackward, src: Array, dst: Array) -> Bound:
    middle, *margins = _boxes(call, dst, src)
    if vars(call)["padding_mode"] == PaddingMode.CONSTANT:
        margins = []
    return in_sequence(copying([middle[::-1]]), *[summing(inner, outer, FLOAT) for outer, inner in margins])


def _boxes(call: Operator, tensor: Array, padded: Array) -> Iterator[tuple[Array, Array]]:
    """Each box of the padded tensor, the middle first, and the elements that it copies."""
    scope = vars(call)
    mirrors = scope["padding_mode"] == PaddingMode.REFLECT
    axes = [
        _stretches(*axis, mirrors) for axis in zip(tensor.shape, scope["front"], scope["back"], strict=True)
    ]
    for box in product(*axes):
        outer, inner = zip(*box, strict=True)
        yield padded[outer], tensor[inner]


def _stretches(length: int, front: int, back: int, mirrors: bool) -> list[tuple[slice, slice]]:
    stretches = [(slice(front, front + length), slice(None))]
    if front:
        stretches.append((slice(front), slice(front, 0, -1) if mirrors else slice(1)))
    if back:
        stretches.append((slice(-back, None), slice(-2, -2 - back, -1) if mirrors else slice(-1, None)))
    return stretches
