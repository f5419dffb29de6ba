"""cvimath's comparisons with zero. As on the chip, each combines a table lookup of the sign with one of zero-ness."""

from functools import partial
from typing import Any

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.cvimath import lookups
from mlupool_devices.kernels.cvimath.arithmetic import narrow, value
from mlupool_devices.kernels.cvimath.lookups import by_exponent, by_lane, each, fast_or_general, tabulate
from mlupool_devices.kernels.cvimath.passes import by_blocks, look_up
from mlupool_devices.kernels.jit import H1, H2, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.cvimath import tables
from mlupool_proto.libraries.cvimath.bf16 import INFINITY
from mlupool_proto.libraries.cvimath.elements.masks import (
    Emit0Idx,
    Emit01RevertInput,
    EmitMask,
    EmitNegIdx,
    EmitPosIdx,
)
from mlupool_proto.libraries.cvimath.enums import CvmMaskType

_GT, _GE, _EQ, _LT, _LE = map(int, CvmMaskType)
_MINUS_ZERO, _MAGNITUDE = 0x8000, 0x7FFF
# One input for each case that a mask can tell apart: each exponent's table entry, and both zeros.
_CASES = np.append(lookups.ONE_PER_EXPONENT, np.array([0, _MINUS_ZERO], np.uint16))


@staged_kernel(Emit0Idx, widen=False)
def zero(call: Emit0Idx, x: Array, zeros: Array | None, y: Array) -> Bound:
    return _comparing(_EQ, x, None, zeros, y)


@staged_kernel(EmitNegIdx, widen=False)
def negative(call: EmitNegIdx, x: Array, signs: Array | None, y: Array) -> Bound:
    return _comparing(_LT, x, signs, None, y)


@staged_kernel(EmitPosIdx, widen=False)
def positive(call: EmitPosIdx, x: Array, signs: Array | None, y: Array) -> Bound:
    return _comparing(_GE, x, signs, None, y)


@staged_kernel(EmitMask, widen=False)
def mask(call: EmitMask, x: Array, signs: Array | None, zeros: Array | None, y: Array) -> Bound:
    return _comparing(int(call.mask), x, signs, zeros, y, by_bits=call.vendor)


@staged_kernel(Emit01RevertInput, widen=False)
def revert(call: Emit01RevertInput, x: Array, y: Array) -> Bound:
    return partial(spread, _revert, x.size, 2 * x.nbytes, x.ravel(), y.ravel())


def _comparing(
    kind: int, x: Array, signs: Array | None, zeros: Array | None, y: Array, *, by_bits: bool = True
) -> Bound:
    """Binds a comparison. `by_bits` is the chip's way; without it, -0 is 0 and NaN passes no test."""
    lanes = by_lane((signs, zeros), (tables.SIGN, tables.IS_ZERO))

    def by_cases() -> None:
        answers = tabulate(_each_mask, lanes, kind, by_bits, at=_CASES)
        spread(_masks_by_cases, x.size, 2 * x.nbytes, x.ravel(), y.ravel(), answers, by_bits)

    return fast_or_general(by_cases, _each_mask, [x, y], lanes, kind, by_bits)


@inlined
def _fails_all(x: Any, by_bits: bool) -> Any:
    return np.uint16(x & _MAGNITUDE) > np.uint16(_MAGNITUDE if by_bits else INFINITY)


@inlined
def _mask_of_number(x: Any, lane: int, signs: H2, zeros: H2, kind: int) -> Any:
    answer = _mask_of_bits(np.uint16(0) if x == _MINUS_ZERO else x, lane, signs, zeros, kind)
    return np.uint16(0) if _fails_all(x, False) else answer


@inlined
def _mask_of_bits(x: Any, lane: int, signs: H2, zeros: H2, kind: int) -> Any:
    one, half = np.float32(1), np.float32(0.5)
    sign, is_zero = value(signs[lane, by_exponent(x)]), value(zeros[lane, np.uint8(value(x) != 0)])
    positive, negative = (sign + one) * half, abs(sign - one) * half
    if kind == _GT:
        return narrow(positive * abs(is_zero - one))
    if kind == _LE:
        return narrow(max(negative, is_zero))
    return narrow(positive if kind == _GE else negative if kind == _LT else is_zero)


@inlined
def _block_of_cases(block: H1, x: H1, first: int, count: int, answers: H1, by_bits: bool) -> None:
    for i in range(count):
        block[i] = by_exponent(x[first + i])
    look_up(answers, block, count)
    at_zero, at_minus_zero = answers[-2], answers[-1]
    for i in range(count):
        bits = x[first + i]
        answer = np.uint16(0) if _fails_all(bits, by_bits) else block[i]
        block[i] = at_zero if bits == 0 else at_minus_zero if bits == _MINUS_ZERO else answer


@inlined
def _reverted_block(block: H1, x: H1, first: int, count: int) -> None:
    for i in range(count):
        block[i] = narrow(abs(value(x[first + i]) - np.float32(1)))


@compiled
def _masks_by_cases(start: int, stop: int, x: H1, y: H1, answers: H1, by_bits: bool) -> None:
    by_blocks(_block_of_cases, start, stop, x, y, (answers, by_bits))


@compiled
def _each_mask(
    start: int,
    stop: int,
    x: H1,
    y: H1,
    planes: lookups.Planes,
    lanes: tuple[H2, H2],
    kind: int,
    by_bits: bool,
) -> None:
    if by_bits:
        each(_mask_of_bits, start, stop, x, y, planes, (*lanes, kind))
    else:
        each(_mask_of_number, start, stop, x, y, planes, (*lanes, kind))


@compiled
def _revert(start: int, stop: int, x: H1, y: H1) -> None:
    by_blocks(_reverted_block, start, stop, x, y, ())
