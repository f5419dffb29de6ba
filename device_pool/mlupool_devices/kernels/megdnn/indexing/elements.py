"""MegDNN's one-hot and remap indexing, each expressed as one `Selection`."""

from functools import partial

from mlupool_devices.kernels.algorithms.copies import in_sequence
from mlupool_devices.kernels.algorithms.elements import clear
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.selections import Lookup, Selection, updating
from mlupool_proto.libraries.megdnn.indexing.elements import (
    IndexingOneHot,
    IndexingRemap,
    IndexingRemapBackward,
    IndexingSetOneHot,
)


@staged_kernel(IndexingOneHot, widen=False)
def one_hot(call: IndexingOneHot, src: Array, index: Array, dst: Array) -> Bound:
    return _one_in_each_line(src, index.reshape(dst.shape), call.axis).getting(dst)


@staged_kernel(IndexingSetOneHot, widen=False)
def set_one_hot(call: IndexingSetOneHot, data: Array, index: Array, sub: Array, updated: Array) -> Bound:
    return updating(
        data, updated, _one_in_each_line(updated, index.reshape(sub.shape), call.axis).setting(sub)
    )


@staged_kernel(IndexingRemap)
def remap(call: IndexingRemap, src: Array, map: Array, dst: Array) -> Bound:
    return _mapped(src, map).getting(dst)


@staged_kernel(IndexingRemapBackward)
def remap_backward(call: IndexingRemapBackward, diff: Array, map: Array, grad: Array) -> Bound:
    return in_sequence(partial(clear, grad), _mapped(grad, map).adding(diff, call.diff.dtype))


def _one_in_each_line(data: Array, index: Array, axis: int) -> Selection:
    return Selection(data, range(data.ndim), [Lookup("index", index, axis)])


def _mapped(data: Array, map: Array) -> Selection:
    lookups = [Lookup("map", map[..., axis], axis) for axis in range(data.ndim)]
    return Selection(data, [None] * (map.ndim - 1), lookups)
