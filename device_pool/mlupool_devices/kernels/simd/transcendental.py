"""Float32 exp and log for compiled loops. The C library's are calls, which keep a loop from vectorizing.

Each is within 2 ulp, treats NaN, infinities, zeros and subnormals as IEEE 754 says, and gives the same bits
in a loop's vector part as in its remainder.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mlupool_devices.kernels.jit import inlined

_ONE = np.float32(1)
_INFINITY = np.float32(np.inf)
_LEAST_NORMAL = np.float32(2.0**-126)
_ROOT_HALF_BITS = int(np.float32(0.5**0.5).view(np.int32))
# The high part is so short that its product with any exponent is exact.
_LN2_HIGH = np.float32(355 / 512)
_LN2_LOW = np.float32(math.log(2) - 355 / 512)
# Adding this rounds a number to an integer, which the sum holds in its low bits.
_ROUNDER = np.float32(3 << 22)

_EXP_SERIES = tuple(np.float32(1 / math.factorial(power)) for power in range(7, -1, -1))
_ATANH_SERIES = tuple(np.float32(2 / power) for power in (9, 7, 5, 3))


@intrinsic  # type: ignore[untyped-decorator]
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c for floats of one type, fused if the processor can."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        function = builder.module.declare_intrinsic("llvm.fmuladd", [kind], ir.FunctionType(kind, [kind] * 3))
        return builder.call(function, arguments)

    return (a(a, b, c), generate) if a == b == c and isinstance(a, types.Float) else None


@inlined
def polynomial(x: np.float32, coefficients: tuple[np.float32, ...]) -> np.float32:
    """The coefficients start with that of the highest power."""
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = multiply_add(total, x, coefficient)
    return total


@inlined
def _power_of_two(exponent: int) -> np.float32:
    """Only the low nine bits of the exponent count."""
    return np.int32(exponent + 127 << 23).view(np.float32)


@inlined
def exp(x: np.float32) -> np.float32:
    x = np.float32(x)
    x = np.float32(-104) if x < -104 else x
    x = np.float32(89) if x > 89 else x
    shifted = multiply_add(x, np.float32(1 / math.log(2)), _ROUNDER)
    twos = _ROUNDER - shifted
    rest = multiply_add(twos, _LN2_LOW, multiply_add(twos, _LN2_HIGH, x))
    exponent = int(np.uint32(np.float32(shifted).view(np.int32)))
    # In two steps, as the whole power is out of range for subnormal results and for the largest.
    first = exponent >> 1
    return polynomial(rest, _EXP_SERIES) * _power_of_two(first) * _power_of_two(exponent - first)


@inlined
def log(x: np.float32) -> np.float32:
    x = np.float32(x)
    subnormal = x < _LEAST_NORMAL
    bits = np.float32(x * np.float32(2.0**23) if subnormal else x).view(np.int32)
    # x is 2**twos * (1 + f), with 1 + f between the roots of 1/2 and 2.
    exponent = np.int32(bits - _ROOT_HALF_BITS) >> 23
    f = np.int32(bits - (exponent << 23)).view(np.float32) - _ONE
    twos = np.float32(np.int32(exponent)) - np.float32(23 if subnormal else 0)
    # log(1 + f) is 2 atanh(s), whose first term 2 s is f - s f.
    s = f / (f + np.float32(2))
    fraction = multiply_add(s, multiply_add(s * s, polynomial(s * s, _ATANH_SERIES), -f), f)
    result = multiply_add(twos, _LN2_HIGH, multiply_add(twos, _LN2_LOW, fraction))
    result = result if x < _INFINITY else x
    result = -_INFINITY if x == 0 else result
    return np.float32(np.nan) if x < 0 else result


@inlined
def log1p(x: np.float32) -> np.float32:
    x = np.float32(x)
    rounded = _ONE + x
    lost = (x - (rounded - _ONE)) / rounded
    result = log(rounded) + (lost if lost == lost else np.float32(0))
    return x if rounded == 1 else result
