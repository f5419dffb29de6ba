"""Applies an element-wise function to whole tensors."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound
from mlupool_devices.kernels.threads import spread

T = TypeVar("T")

# The least share of a thread, in elements.
_BLOCK = 1 << 16


def map_elements(function: Callable[..., object], *arrays: Array) -> None:
    in_pieces(function, *arrays)()


def in_pieces(function: Callable[..., object], *arrays: Array, flops: int = 0) -> Bound:
    """What calls `function(*inputs, output)`: on flat pieces and in parallel, if the tensors are large and allow it.

    `flops` is the work on one element, if that outweighs moving it.
    """
    output = arrays[-1]
    if output.size <= _BLOCK:
        return at_once(function, *arrays)
    if not output.flags.c_contiguous:
        order = np.argsort(output.strides)[::-1]
        arrays = tuple(array.reshape(output.shape).transpose(order) for array in arrays)
    if not in_step(arrays):
        return at_once(function, *arrays)
    flat = [array.ravel() for array in arrays]

    def piece(first: int, last: int) -> None:
        function(*[array[first * _BLOCK : last * _BLOCK] for array in flat])

    return partial(
        spread, piece, -(-output.size // _BLOCK), (flops + len(arrays) * output.itemsize) * output.size
    )


def at_once(function: Callable[..., object], *arrays: Array) -> Bound:
    """What calls the function on whole tensors. It drops the result, which the device would take for a count."""

    def run() -> None:
        function(*arrays)

    return run


def in_step(arrays: Sequence[Array]) -> bool:
    """Whether one walk through memory serves all the arrays, and never writes the last ahead of its reads."""
    return all(array.flags.c_contiguous and _apart_or_alike(array, arrays[-1]) for array in arrays)


def _apart_or_alike(first: Array, second: Array) -> bool:
    if first is second or not np.may_share_memory(first, second):
        return True
    return first.ctypes.data == second.ctypes.data and first.itemsize == second.itemsize


def clear(*arrays: Array) -> None:
    for array in arrays:
        map_elements(lambda block: block.fill(0), array)


def fill_during(task: Callable[[], T], array: Array, value: float) -> T:
    """Runs a task that only one thread can do, while the others fill an array. Gives the task's result."""
    results, pieces = [], 1 + array.size // (4 * _BLOCK)
    turns = iter(range(-1, pieces))

    def work(*_: int) -> None:
        for turn in turns:
            if turn < 0:
                results.append(task())
            else:
                array[len(array) * turn // pieces : len(array) * (turn + 1) // pieces].fill(value)

    spread(work, 1 + pieces, array.nbytes)
    return results[0]
