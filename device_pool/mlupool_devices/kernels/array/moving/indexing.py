"""Slice and Index. NumPy makes the key's view, which is then copied, or gathered from."""

import numpy as np

from mlupool_devices.kernels.algorithms.copies import copying
from mlupool_devices.kernels.array.narrowing import narrow_integers
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.selections import Lookup, Selection
from mlupool_proto.libraries.array import keys
from mlupool_proto.libraries.array.moving.indexing import Index, Slice


@staged_kernel(Slice, widen=False)
def slice_(call: Slice, x: Array, result: Array) -> Bound:
    return copying([(result, x[*keys.parse(call.key, x.ndim, 0).view, ...])])


@staged_kernel(Index, widen=False)
def index(call: Index, x: Array, indices: list[Array], result: Array) -> Bound:
    key = keys.parse(call.key, x.ndim, len(indices))
    view = x[*key.view, ...]
    if indices[0].dtype == np.int32:
        return _gathering(key, view, indices, result)

    def through_int32() -> None:
        narrow = [np.empty(one.shape, np.int32) for one in indices]
        for number, one in enumerate(indices):
            narrow_integers(f"indices[{number}]", one, narrow[number])
        _gathering(key, view, narrow, result)()

    return through_int32


def _gathering(key: keys.Key, view: Array, indices: list[Array], result: Array) -> Bound:
    along: list[int | None] = [axis for axis in range(view.ndim) if axis not in key.picked]
    after = (1,) * (len(along) - key.place)
    along[key.place : key.place] = [None] * (result.ndim - len(along))
    lookups = []
    for axis, number in key.picked.items():
        shape = indices[number].shape + after
        aligned = indices[number].reshape((1,) * (result.ndim - len(shape)) + shape)
        lookups.append(Lookup(f"indices[{number}]", aligned, axis))
    return Selection(view, along, lookups, wraps=True).getting(result)
