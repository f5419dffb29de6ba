"""Element-wise loops in compiled code that write a large result with non-temporal stores.

Such a result is *streamed*: stored past the cache, which the inputs keep.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mlupool_devices.kernels.algorithms.elements import bind_elements, can_flatten
from mlupool_devices.kernels.binding import Array, Bound
from mlupool_devices.kernels.jit import F2, L1, inlined
from mlupool_devices.kernels.simd import addresses, floats
from mlupool_devices.kernels.simd.addresses import AHEAD, LINE, address_of, fetch_run, keep_alive, move_run
from mlupool_devices.kernels.simd.floats import BFLOAT16, FLOAT, HALF
from mlupool_devices.kernels.threads import spread
from mlupool_proto.types.limits import MIB

# A smaller result is likely to be in the cache still when the next kernel reads it.
WORTH_STREAMING = 16 * MIB
BLOCK = 128

_BLOCK_BYTES = 4 * BLOCK


def mapping(loop: Callable[[int, int, L1], None], dtype: int, *arrays: Array, flops: int = 0) -> Bound:
    """Binds `loop`, which calls `apply`, to one or two inputs and an output: floats of `dtype`, with any strides."""

    def flat(*pieces: Array) -> Bound:
        x, y, output = (piece.ctypes.data for piece in (pieces[0], *pieces[-2:]))
        streamed = arrays[-1].nbytes >= WORTH_STREAMING and output not in (x, y)
        count, cost = pieces[-1].size, (flops + len(pieces) * pieces[-1].itemsize) * pieces[-1].size
        job = np.array([dtype, streamed, count, x, y, output], np.int64)
        return keep_alive(pieces, partial(spread, loop, -(-count // BLOCK), cost, job))

    def strided(*pieces: Array) -> None:
        if can_flatten(pieces):
            flat(*pieces)()
            return
        modes: Any = [["readonly"]] * (len(pieces) - 1) + [["writeonly", "contig"]]
        with np.nditer(pieces, ["external_loop", "buffered", "copy_if_overlap"], modes) as blocks:
            for *inputs, output in blocks:
                flat(*[block.copy() for block in inputs], output)()

    return flat(*arrays) if can_flatten(arrays) else bind_elements(strided, *arrays, flops=flops)


@inlined
def _apply_as(dtype: int, function: Any, start: int, stop: int, job: L1) -> None:
    _, streamed, length, x, y, output = job
    size, block = floats.size_of(dtype), addresses.scratch(_BLOCK_BYTES)
    for first in range(start * BLOCK, stop * BLOCK, BLOCK):
        count, at = min(length - first, BLOCK), size * first
        fetch_run(x + at + AHEAD, size * BLOCK)
        fetch_run(y + at + AHEAD, size * BLOCK * (y != x))
        for i in range(count):
            floats.write(
                dtype, block, i, function(floats.read(dtype, x + at, i), floats.read(dtype, y + at, i))
            )
        move_run(output + at, block, size * count, streamed != 0)


@inlined
def apply(function: Callable[[Any, Any], Any], start: int, stop: int, job: L1) -> None:
    """Sets each element to `function(x, y)`. Results pass through a scratch block, so it vectorizes in place too."""
    if job[0] == FLOAT:
        _apply_as(FLOAT, function, start, stop, job)
    elif job[0] == HALF:
        _apply_as(HALF, function, start, stop, job)
    else:
        _apply_as(BFLOAT16, function, start, stop, job)


@inlined
def fetch_block(array: Array, start: int) -> None:
    """Prefetches for a loop over blocks that has reached element `start`."""
    fetch_run(address_of(array, start) + AHEAD, BLOCK * array.itemsize)


@inlined
def store(block: Array, output: Array, start: int, streamed: bool) -> None:
    """Copies `BLOCK` elements, or as many as fit, to `output[start:]`. `start` must be a multiple of `BLOCK`."""
    count = min(len(output) - start, BLOCK)
    if count > 0:
        move_run(address_of(output, start), address_of(block, 0), count * output.itemsize, streamed)


@inlined
def row_destination(output: F2, input: F2) -> tuple[F2, bool]:
    """Returns (output, False) or, if the output should be streamed, (a scratch row for `stream_row`, True)."""
    streamed = output.nbytes >= WORTH_STREAMING and output.strides[0] % LINE == 0 and len(output) >= BLOCK
    streamed &= output.ctypes.data != input.ctypes.data
    return np.empty((1, output.shape[1]), np.float32) if streamed else output, streamed


@inlined
def stream_row(destination: F2, output: F2, row: int) -> None:
    move_run(address_of(output, row * output.shape[1]), address_of(destination, 0), destination.nbytes, True)
