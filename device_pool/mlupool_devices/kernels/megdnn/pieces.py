"""Cuts tensors into pieces that fit the cache, and shares them among threads.

The pieces follow from the shapes alone, so no result depends on the number of threads.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound
from mlupool_devices.kernels.threads import spread

Step = Callable[..., object]

_PIECE = 1 << 17
_SHARES = 32
_LEAST_COLUMNS = 256


def by_elements(step: Step, *arrays: Array, copies: bool = True) -> Bound:
    """Binds `step(*inputs, output)` to pieces of the arrays. The inputs broadcast to the output.

    A step that makes no temporary `copies` gets longer pieces, as threads contend for the GIL between pieces.
    """
    *inputs, output = arrays
    if output.size <= _PIECE:
        return partial(step, *arrays)
    views = [one if one.shape == output.shape else np.broadcast_to(one, output.shape) for one in inputs]
    views.append(output)
    if all(view.flags.c_contiguous for view in views):
        views = [view.ravel() for view in views]
    shape, most = views[-1].shape, _PIECE if copies else _share_of(output.size)
    axis = next(axis for axis in range(len(shape)) if prod(shape[axis + 1 :]) <= most)
    runs = _slices(shape[axis], most // prod(shape[axis + 1 :]))
    return _sharing(step, views, [(*outer, run) for outer in np.ndindex(shape[:axis]) for run in runs])


def around(axis: int, array: Array) -> Array:
    """Views a contiguous array with three axes: all those before `axis`, `axis` itself, and all those after."""
    return array.reshape(prod(array.shape[:axis]), array.shape[axis], prod(array.shape[axis + 1 :]))


def places_of(parts: list[Array], whole: Array, axis: int) -> list[Array]:
    """The views of `whole` that the parts take up, one after another along an axis."""
    edges = accumulate((part.shape[axis] for part in parts), initial=0)
    return [whole[*[slice(None)] * axis, start:stop] for start, stop in pairwise(edges)]


def by_slices(step: Step, *arrays: Array, copies: bool = True) -> Bound:
    """Like `by_elements`, for matrices or arrays from `around`, but never cuts along axis 1."""
    longest = max(arrays, key=np.size)
    if longest.size <= _PIECE:
        return partial(step, *arrays)
    most = _PIECE if copies else _share_of(longest.size)
    places: list[Any] = _slices(len(longest), max(1, most * len(longest) // longest.size))
    if longest.ndim == 3:
        columns = _slices(longest.shape[2], max(_LEAST_COLUMNS, most // longest.shape[1]))
        places = [(rows, slice(None), tile) for rows in places for tile in columns]
    return _sharing(step, arrays, places)


def _share_of(size: int) -> int:
    return _PIECE * max(1, size // (_PIECE * _SHARES))


def _slices(extent: int, length: int) -> list[slice]:
    return [slice(start, start + length) for start in range(0, extent, length)]


def _sharing(step: Step, arrays: Sequence[Array], places: Sequence[Any]) -> Bound:
    def run(start: int, stop: int) -> None:
        for place in places[start:stop]:
            step(*[array[place] for array in arrays])

    return partial(spread, run, len(places), 4 * sum(array.size for array in arrays))
