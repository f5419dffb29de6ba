"""cvimath's ReduceHwMul and Upsample2d. Each loop is written once, and compiled for bf16 and for bytes.

It takes a `multiply` function, and the `settings` that follow that function's two factors.
"""

from functools import partial
from typing import Annotated, Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.cvimath import passes
from mlupool_devices.kernels.cvimath.arithmetic import narrow_as, sign_bit, value, whole
from mlupool_devices.kernels.jit import H2, H3, U2, U3, compiled, inlined
from mlupool_devices.kernels.simd.addresses import LINE, address_of, fetch
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.cvimath.images.planes import ReduceHwMul, Upsample2d

StridedBits = Annotated[NDArray[np.uint16], types.uint16[:]]
StridedBytes = Annotated[NDArray[np.uint8], types.uint8[:]]


@staged_kernel(ReduceHwMul, widen=False)
def reduce_hw_mul(call: ReduceHwMul, x: Array, product: Array) -> Bound:
    loop, setting = (_reduce_bytes, sign_bit(x)) if x.itemsize == 1 else (_reduce_bf16, call.vendor)
    planes, products = _unsigned(x).reshape(x.shape[1], -1), _unsigned(product)[0, :, 0, 0]
    return partial(spread, loop, len(planes), 4 * x.nbytes, planes, products, setting)


@staged_kernel(Upsample2d, widen=False)
def upsample2d(call: Upsample2d, x: Array, weight: Array, y: Array) -> Bound:
    signs = sign_bit(x), sign_bit(weight)
    loop, settings = (_enlarge_bytes, signs) if x.itemsize == 1 else (_enlarge_bf16, (call.vendor,))
    rows, enlarged = (_unsigned(one).reshape(-1, one.shape[3]) for one in (x, y))
    arguments = rows, x.shape[2], _unsigned(weight)[0], enlarged, *settings
    return partial(spread, loop, len(rows), 4 * y.nbytes, *arguments)


def _unsigned(array: Array) -> Array:
    return array.view(f"u{array.itemsize}")


@inlined
def _rounded_product(first: Any, second: Any, vendor: bool) -> Any:
    return narrow_as(value(first) * value(second), vendor)


@inlined
def _saturated_product(first: Any, second: Any, sign: int, second_sign: int) -> Any:
    """The product of two bytes, saturated to the type of the first."""
    product = np.int32(whole(first, sign) * whole(second, second_sign))
    return np.uint8(min(max(product, np.int32(-sign)), np.int32(255 - sign)))


@inlined
def _address(rows: Array, row: int, column: int) -> Any:
    return address_of(rows, row * rows.shape[1] + column)


@inlined
def _halve(
    multiply: Any, source: Array, row: int, count: int, work: Array, turn: int, settings: Any, following: int
) -> int:
    """Multiplies the two halves of a row of `source` into row `turn` of `work`. Returns the new count.

    The rounds also prefetch the next plane, at address `following`.
    """
    half, odd, kept = count // 2, count % 2, (count + 1) // 2
    work[turn, 0] = source[row, 0]
    vectors = half // passes.LANES if source.itemsize == 2 else 0
    target, first = _address(work, turn, odd), _address(source, row, odd)
    for offset in range(0, vectors * LINE, LINE):
        fetch(following + 2 * kept + offset)
        passes.multiply(target + offset, first + offset, first + 2 * half + offset, settings[0])
    for i in range(np.uint64(odd + vectors * passes.LANES), np.uint64(kept)):
        work[turn, i] = multiply(source[row, i], source[row, i + np.uint64(half)], *settings)
    return kept


@inlined
def _reduce(multiply: Any, start: int, stop: int, planes: Array, products: Array, settings: Any) -> None:
    work = np.empty((2, (planes.shape[1] + 1) // 2), planes.dtype)
    for channel in range(start, stop):
        following = _address(planes, channel + 1, 0)
        count, turn = _halve(multiply, planes, channel, planes.shape[1], work, 0, settings, following), 0
        while count > 1:
            count, turn = _halve(multiply, work, turn, count, work, 1 - turn, settings, following), 1 - turn
        products[channel] = work[turn, 0]


@inlined
def _enlarge(
    multiply: Any, start: int, stop: int, x: Array, height: int, weights: Array, y: Array, settings: Any
) -> None:
    channels, down, across = weights.shape
    for row in range(start, stop):
        source, channel = x[row], row // height % channels
        for step in range(down):
            target, factors = y[row * down + step], weights[channel, down - 1 - step]
            repeats = step > 0
            for j in range(across if repeats else 0):
                repeats &= factors[j] == weights[channel, down - step, j]
            if repeats:
                above = y[row * down + step - 1]
                for i in range(len(target)):
                    target[i] = above[i]
            elif across == 2:  # With a known stride the loop vectorizes.
                right, left = factors[0], factors[1]
                for i in range(len(source)):
                    pixel = source[i]
                    target[np.uint64(2 * i)] = multiply(pixel, left, *settings)
                    target[np.uint64(2 * i + 1)] = multiply(pixel, right, *settings)
            else:
                for j in range(across):
                    factor = factors[across - 1 - j]
                    for i in range(len(source)):
                        target[np.uint64(across * i + j)] = multiply(source[i], factor, *settings)


@compiled
def _reduce_bf16(start: int, stop: int, planes: H2, products: StridedBits, vendor: bool) -> None:
    _reduce(_rounded_product, start, stop, planes, products, (vendor,))


@compiled
def _reduce_bytes(start: int, stop: int, planes: U2, products: StridedBytes, sign: int) -> None:
    _reduce(_saturated_product, start, stop, planes, products, (sign, sign))


@compiled
def _enlarge_bf16(start: int, stop: int, x: H2, height: int, weights: H3, y: H2, vendor: bool) -> None:
    _enlarge(_rounded_product, start, stop, x, height, weights, y, (vendor,))


@compiled
def _enlarge_bytes(
    start: int, stop: int, x: U2, height: int, weights: U3, y: U2, sign: int, other: int
) -> None:
    _enlarge(_saturated_product, start, stop, x, height, weights, y, (sign, other))
