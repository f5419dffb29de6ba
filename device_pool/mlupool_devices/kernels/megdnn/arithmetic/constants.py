"""MegDNN's PowC and AddUpdate, each in one pass. Small powers are products, and the rest use NumPy."""

from functools import partial

import numpy as np

from mlupool_devices.kernels.algorithms.nontemporal import BLOCK, fetch_block, store
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import F1, compiled
from mlupool_devices.kernels.megdnn.conversions import in_float32
from mlupool_devices.kernels.megdnn.pieces import by_elements
from mlupool_proto.libraries.megdnn.arithmetic.constants import AddUpdate, PowC
from mlupool_proto.libraries.megdnn.types import FLOATS

_EPSILON = 2.0**-23
_ONE, _INFINITY = np.float32(1), np.float32(np.inf)


@staged_kernel(PowC, widen=False)
def pow_c(call: PowC, src: Array, dst: Array) -> Bound:
    whole = float(np.rint(call.exp))
    exponent = whole if abs(call.exp - whole) < _EPSILON else call.exp
    if abs(exponent) in (0.5, 1, 2, 3):
        return in_float32(partial(_small_power, exponent), call.dst.dtype, src, dst)
    return in_float32(lambda _, bases, powers: np.power(bases, exponent, powers), call.dst.dtype, src, dst)


@compiled
def _small_power(exponent: float, streamed: bool, src: F1, dst: F1) -> None:
    block, size = np.empty(BLOCK, np.float32), abs(exponent)
    for start in range(0, len(dst), BLOCK):
        for i in range(min(len(dst) - start, BLOCK)):
            x = src[np.uint64(start + i)]
            if size < 1:
                x = _INFINITY if x == -_INFINITY else abs(np.sqrt(x))
            if exponent < 0:
                x = _ONE / x
            block[i] = x * (x if size > 1 else _ONE) * (x if size > 2 else _ONE)
        fetch_block(src, start)
        store(block, dst, start, streamed)


@staged_kernel(AddUpdate, widen=False)
def add_update(call: AddUpdate, dst: Array, delta: Array, updated: Array) -> Bound:
    constants = call.alpha, call.beta, call.bias
    if call.dst.dtype in FLOATS:
        return in_float32(partial(_update, *constants), call.dst.dtype, dst, delta, updated)
    alpha, beta, bias = np.array([int(one) % 2**32 for one in constants]).astype(dst.dtype)
    arrays = dst, delta, updated
    return by_elements(lambda old, step, new: np.add(alpha * old, beta * step + bias, new), *arrays)


@compiled
def _update(alpha: float, beta: float, bias: float, streamed: bool, old: F1, delta: F1, new: F1) -> None:
    block = np.empty(BLOCK, np.float32)
    a, b, c = np.float32(alpha), np.float32(beta), np.float32(bias)
    streamed &= old.ctypes.data != new.ctypes.data  # In place, the lines are in the cache already.
    for start in range(0, len(new), BLOCK):
        for i in range(min(len(new) - start, BLOCK)):
            block[i] = a * old[np.uint64(start + i)] + b * delta[np.uint64(start + i)] + c
        fetch_block(old, start)
        fetch_block(delta, start)
        store(block, new, start, streamed)
