"""MegDNN's RelayoutFormat. Axes are split into blocks: the whole blocks are one copy, and a partial block another."""

from functools import partial
from itertools import product
from math import prod

import numpy as np

from mlupool_devices.kernels.algorithms.copies import copying, in_sequence
from mlupool_devices.kernels.algorithms.elements import map_elements
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.conversions import Kind, converting
from mlupool_proto.libraries.megdnn.moving.formats import Rearrangement, RelayoutFormat, RelayoutFormatMode

_Span = tuple[int, int, int, int]
"""A part of an axis: the length of its blocks, the first block, their number, and the elements used in each."""

_PADS_BITS = (
    RelayoutFormatMode.NCHW_NHWCD4I,
    RelayoutFormatMode.INTER_WEIGHT_DENSE,
    RelayoutFormatMode.INTER_WEIGHT_DENSEI,
    RelayoutFormatMode.INTER_WEIGHT_DENSEI_DOT,
)


@staged_kernel(RelayoutFormat, widen=False)
def relayout_format(call: RelayoutFormat, src: Array, dst: Array) -> Bound:
    old = Kind(call.src.dtype, call.src_scale, call.src_zero_point)
    new = Kind(call.dst.dtype, call.dst_scale, call.dst_zero_point)
    if old == new:
        return _rearranging(call, src, dst, old)
    if not old.scale:
        old = Kind(old.dtype, 1.0, 128)

    def requantise() -> None:
        moved = np.empty(dst.shape, src.dtype)
        _rearranging(call, src, moved, old)()
        converting(moved, old, dst, new, exact=not call.vendor)()

    return requantise


def _rearranging(call: RelayoutFormat, src: Array, dst: Array, kind: Kind) -> Bound:
    plan = Rearrangement(call.src, call.mode, call.oc, call.group)
    lengths, sides = plan.kept(), [(dst, plan.format.target.split()), (src, plan.format.source.split())]
    if plan.groups > 1:
        lengths["G"] = plan.groups
        sides = [
            (array.reshape(len(array), plan.groups, -1, *array.shape[2:]), [words[0], "G", *words[1:]])
            for array, words in sides
        ]
    spans = [_spans(length, plan.format.block(axis)) for axis, length in lengths.items()]
    boxes = [dict(zip(lengths, box, strict=True)) for box in product(*spans)]
    copy = copying((_view(*sides[0], box), _view(*sides[1], box)) for box in boxes)
    if dst.size == prod(lengths.values()):
        return copy
    filler = 0 if call.vendor and call.mode in _PADS_BITS else kind.zero_point
    return in_sequence(partial(map_elements, lambda block: block.fill(filler), dst), copy)


def _spans(length: int, block: int) -> list[_Span]:
    whole, rest = divmod(length, block)
    return [(block, 0, whole, block)] * bool(whole) + [(block, whole, 1, rest)] * bool(rest)


def _view(array: Array, words: list[str], box: dict[str, _Span]) -> Array:
    """One box of an array, with all the block axes and then all the in-block axes, each in alphabetical order."""
    index: list[slice | int] = []
    extents: dict[str, int] = {}
    for word in words:
        if word == "1":
            index.append(0)
            continue
        block, first, count, places = box[(axis := word[0]).upper()]
        if "/" in word:
            index.append(slice(first, first + count))
            extents[axis] = count
        elif axis.islower():
            index.append(slice(places))
            extents[axis] = places
        else:
            index.append(slice(first * block, first * block + count * places))
            extents |= {axis: count, axis.lower(): places}
    order = sorted(range(len(extents)), key=list(extents).__getitem__)
    return array[tuple(index)].reshape(list(extents.values()), copy=False).transpose(order)
