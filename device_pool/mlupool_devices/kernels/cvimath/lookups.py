"""Applies one of cvimath's table functions to each element.

Here a *lane* is the vendor's term for one of the chip's processors: each has its own tables, and channel c runs on lane
c % lanes. bf16 has only 65,536 values, so a large tensor tabulates the function and then looks elements up.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from typing import Any

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound
from mlupool_devices.kernels.jit import H1, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.cvimath.tables import HALF, ONE, SIZE, Entries

Loop = Callable[..., None]
"""A compiled function of (start, stop, inputs..., output, planes, tables, settings...)."""
Planes = tuple[int, int]
"""A tensor's channels, and the elements of each channel's plane, from which an element's lane follows."""

_EVERY_VALUE = np.arange(1 << 16, dtype=np.uint16)
_WORTH_TABULATING = 2 * len(_EVERY_VALUE)
_FLOPS = 32
_EXPONENT_OF_ONE = 127

ONE_PER_EXPONENT = np.array(
    [entry // HALF << 15 | entry % HALF + _EXPONENT_OF_ONE - ONE << 7 for entry in range(SIZE)], np.uint16
)
"""For each table entry, a bf16 value that `by_exponent` maps to it."""


def by_lane(tables: Sequence[Array | None], usual: Sequence[Entries]) -> list[Array]:
    """Each table as a matrix with a row for each lane. A table that is None gets its `usual` entries."""
    lanes = next((table.shape[1] for table in tables if table is not None), 1)
    return [
        _repeated(entries, lanes) if table is None else table.reshape(lanes, SIZE)
        for table, entries in zip(tables, usual, strict=True)
    ]


def _repeated(entries: Entries, lanes: int) -> Array:
    table = np.zeros((lanes, SIZE), np.uint16)
    table[:, : len(entries)] = entries
    return table


def mapping(loop: Loop, x: Array, y: Array, tables: Sequence[Array], *settings: Any) -> Bound:
    """Binds `loop`, a function of one input, to x and y."""
    flat = x.ravel(), y.ravel()

    def look_up() -> None:
        spread(_gather, y.size, 4 * y.nbytes, tabulate(loop, tables, *settings), *flat)

    return fast_or_general(look_up, loop, [x, y], tables, *settings)


def fast_or_general(
    by_values: Bound, loop: Loop, arrays: Sequence[Array], tables: Sequence[Array], *settings: Any
) -> Bound:
    """Binds the fast `by_values` for a large tensor whose lanes all have the same tables, and otherwise `loop`."""
    shape, count = arrays[0].shape, arrays[0].size
    planes = shape[-3] if len(shape) >= 3 else 1, prod(shape[-2:])
    arguments = *(array.ravel() for array in arrays), planes, tuple(tables), *settings
    if count < _WORTH_TABULATING:
        return partial(loop, 0, count, *arguments)

    def run() -> None:
        if all((table == table[0]).all() for table in tables):
            by_values()
        else:
            spread(loop, count, _FLOPS * count, *arguments)

    return run


def tabulate(loop: Loop, tables: Sequence[Array], *settings: Any, at: Array = _EVERY_VALUE) -> Array:
    """The results of a function of one input, at each value of `at`, with the first lane's tables."""
    values, count = np.empty_like(at), len(at)
    loop(0, count, at, values, (1, count), tuple(tables), *settings)
    return values


@inlined
def lane_run(start: int, stop: int, planes: Planes, lanes: int) -> tuple[int, int]:
    """The lane of element `start`, and where its channel or the range ends."""
    channels, plane = planes
    return start // plane % channels % lanes, min(stop, start - start % plane + plane)


@inlined
def each(function: Any, start: int, stop: int, x: H1, y: H1, planes: Planes, given: Any) -> None:
    """Sets `y[i]` to `function(x[i], lane, *given)`. The first of `given` is a table."""
    while start < stop:
        lane, end = lane_run(start, stop, planes, len(given[0]))
        for i in range(np.uint64(start), np.uint64(end)):
            y[i] = function(x[i], np.uint64(lane), *given)
        start = end


@inlined
def by_exponent(bits: Any) -> Any:
    entry = np.int16((bits >> 7 & 0xFF) - (_EXPONENT_OF_ONE - ONE))
    return np.uint8(min(max(entry, np.int16(0)), np.int16(HALF - 1)) + (bits >> 15) * HALF)


@compiled
def _gather(start: int, stop: int, values: H1, x: H1, y: H1) -> None:
    x, y = x[start:stop], y[start:stop]
    for i in range(len(y)):
        y[i] = values[x[i]]
