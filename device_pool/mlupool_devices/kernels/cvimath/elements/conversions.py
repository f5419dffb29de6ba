"""Conversions between float32 and bf16, in one pass at the speed of memory."""

from functools import partial

import numpy as np

from mlupool_devices.kernels.algorithms.nontemporal import BLOCK, WORTH_STREAMING, fetch_block, store
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.cvimath.arithmetic import W1, value
from mlupool_devices.kernels.cvimath.passes import by_blocks
from mlupool_devices.kernels.jit import F1, H1, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.cvimath.elements.conversions import Bf16Fp32, S2sFp32Bf16


@staged_kernel(S2sFp32Bf16, widen=False)
def truncate(call: S2sFp32Bf16, x: Array, y: Array) -> Bound:
    return partial(spread, _truncate, x.size, 3 * y.nbytes, x.ravel().view(np.uint32), y.ravel())


@staged_kernel(Bf16Fp32, widen=False)
def widen(call: Bf16Fp32, x: Array, y: Array) -> Bound:
    if not (x.flags.c_contiguous and y.flags.c_contiguous):
        return partial(_widen_strided, x, y.view(np.uint32))
    blocks = -(-x.size // BLOCK)
    return partial(spread, _widen, blocks, 3 * x.nbytes, x.ravel(), y.ravel(), y.nbytes >= WORTH_STREAMING)


def _widen_strided(x: Array, y: Array) -> None:
    np.left_shift(x, 16, y, dtype=np.uint32)


@inlined
def _truncated_block(block: H1, x: W1, first: int, count: int) -> None:
    for i in range(count):
        block[i] = x[first + i] >> 16


@compiled
def _widen(start: int, stop: int, x: H1, y: F1, streamed: bool) -> None:
    block = np.empty(BLOCK, np.float32)
    for first in range(start * BLOCK, stop * BLOCK, BLOCK):
        for i in range(min(len(x) - first, BLOCK)):
            block[i] = value(x[np.uint64(first + i)])
        fetch_block(x, first)
        store(block, y, first, streamed)


@compiled
def _truncate(start: int, stop: int, x: W1, y: H1) -> None:
    by_blocks(_truncated_block, start, stop, x, y, ())
