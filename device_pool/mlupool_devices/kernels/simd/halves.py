"""Runs a float32 kernel on 16-bit floats, which Numba lacks and NumPy converts slowly."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mlupool_devices.kernels.binding import Array, Kernel
from mlupool_devices.kernels.jit import F1, H1, Function, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.declare import Operator
from mlupool_proto.types.dtypes import BFLOAT16, COMPLEX_HALF, HALF

_REBIAS = (127 - 15) << 23
_INFINITY = 0xFF << 23
_LEAST_NORMAL_HALF = (127 - 14) << 23
_BEYOND_HALF = (127 + 16) << 23


def run_widened(function: Kernel, call: Operator, arrays: Sequence[Array | None]) -> int | None:
    scope = vars(call)
    wide, results = list(arrays), []
    for index, (name, bits) in enumerate(zip(call.tensors, arrays, strict=True)):
        if bits is None or (dtype := scope[name].dtype) not in (HALF, BFLOAT16, COMPLEX_HALF):
            continue
        wide[index] = floats = np.empty(bits.shape, np.complex64 if dtype == COMPLEX_HALF else np.float32)
        output = call.outputs.get(name)
        if output is None or output.partial or output.valid:
            widen(bits, floats, dtype)
        if output is not None:
            results.append((floats, bits, dtype))
    count = function(call, *wide)
    for floats, bits, dtype in results:
        narrow(floats, bits, dtype)
    return count


def widen(bits: Array, floats: Array, dtype: int) -> None:
    source = np.ascontiguousarray(bits).reshape(-1).view(np.uint16)
    target = floats.reshape(-1).view(np.float32)
    spread(_widen, source.size, 6 * source.size, source, target, dtype == BFLOAT16)


def narrow(floats: Array, bits: Array, dtype: int) -> None:
    packed = bits if bits.flags.c_contiguous else np.empty(bits.shape, bits.dtype)
    source, target = floats.reshape(-1).view(np.float32), packed.reshape(-1).view(np.uint16)
    spread(_narrow, target.size, 6 * target.size, source, target, dtype == BFLOAT16)
    if packed is not bits:
        bits[...] = packed


@inlined
def _as_float(bits: int) -> np.float32:
    return np.uint32(bits).view(np.float32)


@inlined
def _as_bits(value: np.float32) -> int:
    return np.int64(np.float32(value).view(np.uint32))  # type: ignore[return-value]


def _by_instruction(
    lower: Callable[[Any, Any], Any], gives: Any, takes: Any
) -> Callable[[Function], Function]:
    """Replaces a conversion with the processor's own, where it has one. Elsewhere LLVM would call a missing library."""

    def decorate(function: Function) -> Function:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            triple, _, features = context.codegen().magic_tuple()
            if "+f16c" in features or triple.startswith("aarch64"):
                return lower(builder, *values)
            return context.compile_internal(builder, function, signature, values)

        return cast(Function, intrinsic(lambda _, value: (gives(takes), generate)))

    return decorate


def _extend(builder: Any, bits: Any) -> Any:
    return builder.fpext(builder.bitcast(bits, ir.HalfType()), ir.FloatType())


def _truncate(builder: Any, value: Any) -> Any:
    return builder.bitcast(builder.fptrunc(value, ir.HalfType()), ir.IntType(16))


def _add_pair(builder: Any, bits: Any) -> Any:
    halves, floats = (ir.VectorType(kind, 2) for kind in (ir.HalfType(), ir.FloatType()))
    pair = builder.fpext(builder.bitcast(bits, halves), floats)
    return _truncate(builder, builder.fadd(*(builder.extract_element(pair, bits.type(k)) for k in (0, 1))))


@_by_instruction(_extend, types.float32, types.uint16)
def from_half(half: int) -> np.float32:
    magnitude = np.uint32((half & 0x7FFF) << 13)
    if magnitude >= 0x1F << 23:
        bits = np.uint32(magnitude | _INFINITY)
    elif magnitude >= 1 << 23:
        bits = np.uint32(magnitude + _REBIAS)
    else:
        bits = np.uint32(_as_bits(_as_float(int(magnitude) + _LEAST_NORMAL_HALF) - np.float32(2.0**-14)))
    return _as_float(int(bits) | (half & 0x8000) << 16)


@_by_instruction(_truncate, types.uint16, types.float32)
def to_half(value: np.float32) -> int:
    """Rounds to nearest, ties to even."""
    bits = _as_bits(value)
    magnitude = bits & 0x7FFFFFFF
    if magnitude >= _BEYOND_HALF:
        half = 0x7E00 if magnitude > _INFINITY else 0x7C00
    elif magnitude >= _LEAST_NORMAL_HALF:
        half = (magnitude - _REBIAS + 0xFFF + (magnitude >> 13 & 1)) >> 13
    else:  # Next to 0.5, float32's last bit equals a subnormal half's, so the addition rounds.
        half = _as_bits(_as_float(magnitude) + np.float32(0.5)) & 0x7FF
    return half | bits >> 16 & 0x8000


@_by_instruction(_add_pair, types.uint16, types.uint32)
def sum_of_halves(pair: int) -> int:
    """Adds the two halves packed in a word. In a scalar loop on x86, converting one alone has a false dependency."""
    return to_half(from_half(pair & 0xFFFF) + from_half(pair >> 16))


@inlined
def from_bfloat16(bits: int) -> np.float32:
    return _as_float(bits << 16)


@inlined
def to_bfloat16(value: np.float32) -> int:
    """Rounds to nearest, ties to even."""
    bits = _as_bits(value)
    rounded = np.uint32(bits | 0x400000 if value != value else bits + 0x7FFF + (bits >> 16 & 1))
    return int(rounded) >> 16  # Cutting to 32 bits first doubles the SIMD lanes.


@compiled
def _widen(start: int, stop: int, bits: H1, floats: F1, is_bfloat16: bool) -> None:
    bits, floats = bits[start:stop], floats[start:stop]
    for i in range(len(bits)):
        floats[i] = from_bfloat16(bits[i]) if is_bfloat16 else from_half(bits[i])


@compiled
def _narrow(start: int, stop: int, floats: F1, bits: H1, is_bfloat16: bool) -> None:
    bits, floats = bits[start:stop], floats[start:stop]
    for i in range(len(bits)):
        bits[i] = to_bfloat16(floats[i]) if is_bfloat16 else to_half(floats[i])
