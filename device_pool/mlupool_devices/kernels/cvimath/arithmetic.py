"""Conversions for compiled code that match the CV18xx chip: bf16 to and from float32, and bytes to integers."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from mlupool_devices.kernels.jit import inlined
from mlupool_devices.kernels.simd.halves import from_bfloat16
from mlupool_proto.libraries.cvimath.bf16 import INFINITY, LARGEST, NAN

# Contiguous arrays of 32-bit words, by rank.
W1 = Annotated[NDArray[np.uint32], types.uint32[::1]]
W2 = Annotated[NDArray[np.uint32], types.uint32[:, ::1]]

value: Callable[[Any], Any] = from_bfloat16


def emit_narrow(builder: Any, number: Any, vendor: Any, word: Any, upper_half: Callable[[Any], Any]) -> Any:
    """Emits the IR of `narrow_as`, for a float or a vector. `word` is the integer type of the same size."""
    wide = builder.bitcast(number, word)
    bias = builder.add(builder.and_(builder.lshr(wide, word(16)), word(1)), word(0x7FFF))
    bits = upper_half(builder.add(wide, bias))
    half = bits.type
    tested = builder.select(vendor, half(INFINITY), half(0))
    overflows = builder.icmp_unsigned("==", builder.and_(bits, tested), half(INFINITY))
    finite = builder.select(overflows, half(LARGEST), bits)
    return builder.select(builder.fcmp_unordered("uno", number, number), half(NAN), finite)


@intrinsic  # type: ignore[untyped-decorator]
def narrow_as(_: Any, number: Any, vendor: Any) -> Any:
    """Rounds float32 to bf16 bits: as `cvimath.bf16.to_bits` if `vendor`, and otherwise with IEEE's infinities.

    It is written in IR because Numba widens integers to 64 bits, which halves the SIMD lanes.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def upper_half(word: Any) -> Any:
            return builder.trunc(builder.lshr(word, word.type(16)), ir.IntType(16))

        return emit_narrow(builder, arguments[0], arguments[1], ir.IntType(32), upper_half)

    return types.uint16(types.float32, types.boolean), generate


@inlined
def narrow(number: Any) -> Any:
    return narrow_as(number, True)


@inlined
def rounded(number: Any) -> Any:
    return value(narrow(number))


def sign_bit(array: NDArray[Any]) -> int:
    """The `sign` argument of `whole`, which reads a byte as a signed or an unsigned integer."""
    return 0x80 if array.dtype == np.int8 else 0


@inlined
def whole(byte: Any, sign: Any) -> Any:
    return np.int32((byte ^ sign) - sign)
