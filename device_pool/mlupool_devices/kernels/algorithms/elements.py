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
    bind_elements(function, *arrays)()


def bind_elements(function: Callable[..., object], *arrays: Array, flops: int = 0) -> Bound:
    """Binds `function(*inputs, output)`, to run on flat pieces in parallel if the tensors are large and allow it.

    All have the same number of elements. `flops` is the work on one, if that outweighs moving it.
    """
    output = arrays[-1]
    if output.size <= _BLOCK:
        return partial(function, *arrays)
    if not output.flags.c_contiguous:  # A permuted layout may still be flat, in the order of its strides.
        order = np.argsort(output.strides)[::-1]
        arrays = tuple(array.reshape(output.shape).transpose(order) for array in arrays)
    if not can_flatten(arrays):
        return partial(function, *arrays)
    flat = [array.ravel() for array in arrays]

    def piece(first: int, last: int) -> None:
        function(*[array[first * _BLOCK : last * _BLOCK] for array in flat])

    # NumPy's vector loops move bytes so fast that they count half, or a second thread would slow a small tensor down.
    cost = (flops + len(arrays) * output.itemsize / 2) * output.size
    return partial(spread, piece, -(-output.size // _BLOCK), cost)


def can_flatten(arrays: Sequence[Array]) -> bool:
    """Whether the arrays are contiguous, and each input is either separate from the output (the last) or exactly it."""
    return all(array.flags.c_contiguous and _apart_or_alike(array, arrays[-1]) for array in arrays)


def _apart_or_alike(first: Array, second: Array) -> bool:
    if first is second or not np.may_share_memory(first, second):
        return True
    return first.ctypes.data == second.ctypes.data and first.itemsize == second.itemsize


def clear(*arrays: Array) -> None:
    for array in arrays:
        map_elements(lambda block: block.fill(0), array)


def fill_during(task: Callable[[], T], array: Array, value: float) -> T:
    """Runs a single-threaded task while the other threads fill an array. Returns the task's result."""
    results, pieces = [], 1 + array.size // (4 * _BLOCK)
    jobs = iter(range(-1, pieces))  # The threads share it, and ignore the ranges that `spread` gives them.

    def work(*_: int) -> None:
        for job in jobs:
            if job < 0:
                results.append(task())
            else:
                array[len(array) * job // pieces : len(array) * (job + 1) // pieces].fill(value)

    spread(work, 1 + pieces, array.nbytes)
    return results[0]
