"""Kneron's Invsqrt and Scale, in one pass. Results go through a scratch block, so the loops vectorize in place too."""

from collections.abc import Callable
from functools import partial
from math import prod

import numpy as np

from mlupool_devices.kernels.algorithms.nontemporal import BLOCK, WORTH_STREAMING, fetch_block, store
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import F1, compiled
from mlupool_devices.kernels.threads import WORTH_SHARING, spread
from mlupool_proto.libraries.kneron.values.arithmetic import Invsqrt, Scale

_NO_BIAS = np.empty(0, np.float32)


@staged_kernel(Invsqrt)
def invsqrt(call: Invsqrt, x: Array, y: Array) -> Bound:
    return _in_blocks(_inverse_roots, x, y)


@staged_kernel(Scale)
def scale(call: Scale, x: Array, scale: Array, bias: Array | None, y: Array) -> Bound:
    run = x.size if scale.size == 1 else prod(x.shape[call.axis % x.ndim + 1 :])
    return _in_blocks(_scale, x, y, scale.ravel(), _NO_BIAS if bias is None else bias.ravel(), run)


def _in_blocks(loop: Callable[..., None], x: Array, y: Array, *rest: object) -> Bound:
    blocks, cost = -(-x.size // BLOCK), 2 * x.nbytes
    arguments = x.ravel(), y.ravel(), y.nbytes >= WORTH_STREAMING, *rest
    if cost < WORTH_SHARING:
        return partial(loop, 0, blocks, *arguments)
    return partial(spread, loop, blocks, cost, *arguments)


@compiled
def _inverse_roots(start: int, stop: int, x: F1, y: F1, streamed: bool) -> None:
    block = np.empty(BLOCK, np.float32)
    for first in range(start * BLOCK, stop * BLOCK, BLOCK):
        for i in range(min(BLOCK, len(x) - first)):
            block[i] = np.float32(1) / np.float32(np.sqrt(x[np.uint64(first + i)]))
        fetch_block(x, first)
        store(block, y, first, streamed)


@compiled
def _scale(start: int, stop: int, x: F1, y: F1, streamed: bool, scale: F1, bias: F1, run: int) -> None:
    """Each `run` consecutive elements share a factor. With no bias it adds -0, which keeps even a zero's sign."""
    nothing, block = np.float32(-0.0), np.empty(BLOCK, np.float32)
    index, left = start * BLOCK // run % len(scale), run - start * BLOCK % run
    for first in range(start * BLOCK, stop * BLOCK, BLOCK):
        done, size = 0, min(BLOCK, len(x) - first)
        while done < size:
            if run > 1:
                count = min(size - done, left)
                factor, term = scale[index], bias[index] if len(bias) else nothing
                for i in range(done, done + count):
                    block[np.uint64(i)] = x[np.uint64(first + i)] * factor + term
                left -= count
                if not left:
                    index, left = index + 1, run
            else:
                count = min(size - done, len(scale) - index)
                for i in range(count):
                    at = np.uint64(index + i)
                    product = x[np.uint64(first + done + i)] * scale[at]
                    block[np.uint64(done + i)] = product + (bias[at] if len(bias) else nothing)
                index += count
            done += count
            if index == len(scale):
                index = 0
        fetch_block(x, first)
        store(block, y, first, streamed)
