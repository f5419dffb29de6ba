"""cvimath's table functions: sqrt, reciprocal, sigmoid, atan and atan2. They follow the chip, step by step in bf16.

Without `vendor`, an input that the tables do not cover is then *mended*: it gets the function's true value.
"""

from functools import partial
from typing import Any

import numpy as np
from numba import carray

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.cvimath.arithmetic import narrow, narrow_as, rounded, value
from mlupool_devices.kernels.cvimath.lookups import (
    Planes,
    by_exponent,
    by_lane,
    each,
    fast_or_general,
    lane_run,
    mapping,
    tabulate,
)
from mlupool_devices.kernels.cvimath.passes import BLOCK, LANES, PERMUTES, by_blocks, look_up, multiply, room
from mlupool_devices.kernels.jit import H1, H2, compiled, inlined
from mlupool_devices.kernels.simd.addresses import address_of
from mlupool_devices.kernels.simd.transcendental import exp
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.cvimath import tables
from mlupool_proto.libraries.cvimath.bf16 import NAN, to_bits
from mlupool_proto.libraries.cvimath.elements.functions import (
    Atan2FastDegreeEmit,
    Atan2MergeEmit,
    AtanEmit,
    EmitReciprocal,
    EmitSigmoid,
    EmitSqrt,
)
from mlupool_proto.libraries.cvimath.tables import BELOW_ONE, HALF

# Each lane's tables, in the order of the operator's parameters.
AtanTables = tuple[H2, H2, H2, H2, H2, H2]
Atan2Tables = tuple[H2, H2, H2, H2, H2]

_RECIPROCAL = tables.RECIPROCAL, tables.RECIPROCAL_MANTISSA
_SIDES = tables.INVERT, tables.SIGN
_MAGNITUDE = 0x7FFF
_BLOCK = 1024
# The bits of the least magnitude that the tables cover, and of the least above those.
_LEAST, _BEYOND = to_bits([2.0**-62, 2.0**64]).tolist()
# Which true function mends the product of an exponent's and a mantissa's table entries.
_UNMENDED, _ROOT, _INVERSE = range(3)


@staged_kernel(EmitSqrt, widen=False)
def sqrt(call: EmitSqrt, x: Array, powers: Array | None, mantissas: Array | None, y: Array) -> Bound:
    lanes = by_lane((powers, mantissas), (tables.SQRT, tables.SQRT_MANTISSA))
    return _multiplying_parts(x, y, lanes, _UNMENDED if call.vendor else _ROOT)


@staged_kernel(EmitReciprocal, widen=False)
def reciprocal(
    call: EmitReciprocal, x: Array, powers: Array | None, mantissas: Array | None, y: Array
) -> Bound:
    lanes = by_lane((powers, mantissas), _RECIPROCAL)
    return _multiplying_parts(x, y, lanes, _UNMENDED if call.vendor else _INVERSE)


@staged_kernel(EmitSigmoid, widen=False)
def sigmoid(call: EmitSigmoid, x: Array, values: Array | None, slopes: Array | None, y: Array) -> Bound:
    usual = tables.sigmoid(-HALF / call.scale, HALF / call.scale)
    return mapping(_each_sigmoid, x, y, by_lane((values, slopes), usual), call.scale, call.vendor)


@staged_kernel(AtanEmit, widen=False)
def atan(call: AtanEmit, x: Array, *rest: Any) -> Bound:
    *given, y = rest
    lanes = by_lane(given, (tables.RADIANS, tables.ATAN_SLOPE, *_SIDES, *_RECIPROCAL))
    return mapping(_each_atan, x, y, lanes, call.vendor)


@staged_kernel(Atan2MergeEmit, widen=False)
@staged_kernel(Atan2FastDegreeEmit, widen=False)
def atan2(call: Atan2MergeEmit | Atan2FastDegreeEmit, y: Array, x: Array, *rest: Any) -> Bound:
    *given, angle = rest
    angles, half_turn = (
        (tables.RADIANS, np.pi) if isinstance(call, Atan2MergeEmit) else (tables.DEGREES, 180.0)
    )
    lanes = by_lane(given, (angles, *_SIDES, *_RECIPROCAL))

    def by_values() -> None:
        values = tabulate(_each_by_parts, lanes[-2:], _UNMENDED), tabulate(_each_nearest_atan, lanes)
        flat = y.ravel(), x.ravel(), angle.ravel()
        spread(_atan2_by_values, x.size, 16 * x.nbytes, *flat, values, half_turn, call.vendor)

    return fast_or_general(by_values, _each_atan2, [y, x, angle], lanes, half_turn, call.vendor)


def _multiplying_parts(x: Array, y: Array, lanes: list[Array], mends: int) -> Bound:
    """Binds a function that multiplies two table entries. With AVX-512, two register lookups beat one in memory."""
    if not PERMUTES:
        return mapping(_each_by_parts, x, y, lanes, mends)
    arguments = x.ravel(), y.ravel(), *(table[0] for table in lanes), mends
    in_registers = partial(spread, _by_parts_in_blocks, x.size, 4 * x.nbytes, *arguments)
    return fast_or_general(in_registers, _each_by_parts, [x, y], lanes, mends)


@inlined
def _product(first: Any, second: Any) -> Any:
    return narrow(value(first) * value(second))


@inlined
def _of_parts(x: Any, lane: int, powers: H2, mantissas: H2) -> Any:
    return _product(powers[lane, by_exponent(x)], mantissas[lane, np.uint8(x)])


@inlined
def _is_uncovered(magnitude: Any) -> Any:
    return np.uint16(magnitude - _LEAST) >= np.uint16(_BEYOND - _LEAST)


@inlined
def _needs_mending(x: Any, mends: int) -> Any:
    """For a root, the sign bit puts a negative number beyond the tables."""
    return _is_uncovered(x & np.uint16(0xFFFF if mends == _ROOT else _MAGNITUDE))


@inlined
def _mended(x: Any, result: Any, mends: int) -> Any:
    if mends == _UNMENDED or not _needs_mending(x, mends):
        return result
    return narrow_as(np.sqrt(value(x)) if mends == _ROOT else np.float32(1) / value(x), False)


@inlined
def _mended_parts(x: Any, lane: int, powers: H2, mantissas: H2, mends: int) -> Any:
    return _mended(x, _of_parts(x, lane, powers, mantissas), mends)


@inlined
def _block_of_parts(block: H1, x: H1, first: int, count: int, powers: H1, mantissas: H1, mends: int) -> None:
    others = carray(room(), BLOCK, np.uint16)
    uncovered = np.uint16(0)
    for i in range(count):
        bits = x[first + i]
        block[i], others[i] = by_exponent(bits), bits
        uncovered = np.uint16(uncovered | np.uint16(_needs_mending(bits, mends)))
    look_up(powers, block, count)
    look_up(mantissas, others, count)
    for i in range(0, np.int64(count), LANES):
        multiply(address_of(block, i), address_of(block, i), address_of(others, i), True)
    if uncovered and mends != _UNMENDED:
        for i in range(count):
            block[i] = _mended(x[first + i], block[i], mends)


@inlined
def _limited(number: Any, low: int, high: int) -> Any:
    """Clamps a number and truncates it to an integer. NaN gives `low`."""
    return np.int32(min(number, np.float32(high)) if number > low else np.float32(low))


@inlined
def _sigmoid(x: Any, lane: int, values: H2, slopes: H2, scale: np.float32, vendor: bool) -> Any:
    place = rounded(value(x) * scale)
    if not (vendor or abs(place) < HALF):
        return narrow(np.float32(1) / (np.float32(1) + exp(-value(x))))
    point = _limited(place, -HALF, HALF - 1)
    entry = np.uint8(point)
    return narrow(
        value(values[lane, entry]) + rounded(place - np.float32(point)) * value(slopes[lane, entry])
    )


@inlined
def _hundredths(x: Any, lane: int, powers: H2, mantissas: H2) -> Any:
    """100 times the lesser of |x| and 1 / |x|, not rounded."""
    size = np.uint16(x & _MAGNITUDE)
    return np.float32(100) * min(value(size), value(_of_parts(size, lane, powers, mantissas)))


@inlined
def _angle(x: Any, lane: int, point: Any, rest: Any, angles: H2, invert: H2, signs: H2) -> Any:
    """The arctangent from table entry `point`, plus the interpolated `rest`. From |x| = 1 on, that of 1 / x is used."""
    side = value(invert[lane, by_exponent(x & _MAGNITUDE)])
    entry = _limited((side + np.float32(1)) * np.float32(BELOW_ONE // 2) + np.float32(point), 0, 255)
    size = rounded(value(angles[lane, np.uint8(entry)]) + side * rest)
    return narrow(value(signs[lane, by_exponent(x)]) * size + np.float32(0))


@inlined
def _atan(
    x: Any, lane: int, angles: H2, slopes: H2, invert: H2, signs: H2, powers: H2, mantissas: H2, vendor: bool
) -> Any:
    place = _hundredths(x, lane, powers, mantissas)
    point = _limited(np.rint(rounded(place)), 0, 255)
    rest = rounded(rounded(place - np.float32(point)) * value(slopes[lane, np.uint8(point)]))
    angle = _angle(x, lane, point, rest, angles, invert, signs)
    return angle if vendor | (value(x) == value(x)) else np.uint16(NAN)


@inlined
def _nearest_atan(x: Any, lane: int, angles: H2, invert: H2, signs: H2, powers: H2, mantissas: H2) -> Any:
    point = _limited(np.rint(rounded(_hundredths(x, lane, powers, mantissas))), 0, 255)
    return _angle(x, lane, point, np.float32(0), angles, invert, signs)


@inlined
def _in_quadrant(y: Any, x: Any, angle: Any, half_turn: np.float32) -> Any:
    """atan2(y, x), from `angle`, which is atan(y / x)."""
    zero = np.float32(0)
    turn = -half_turn if y < zero else half_turn
    result = (zero if y == zero else angle) + (turn if x < zero else zero)
    return narrow(turn * np.float32(0.5) if (x == zero) & (y != zero) else result)


@inlined
def _is_far_out(y: Any, x: Any) -> Any:
    y, x = y & _MAGNITUDE, x & _MAGNITUDE
    return (y != 0) & _is_uncovered(y) | (x != 0) & _is_uncovered(x)


@compiled
def _mend_angles(y: H1, x: H1, angles: H1, half_turn: float) -> None:
    found = np.uint16(0)
    for i in range(len(x)):
        found = np.uint16(found | np.uint16(_is_far_out(y[i], x[i])))
    for i in range(len(x) if found else 0):
        if _is_far_out(y[i], x[i]):
            angles[i] = narrow(np.arctan2(value(y[i]) + 0.0, value(x[i]) + 0.0) * (half_turn / np.pi))


@compiled
def _each_by_parts(
    start: int, stop: int, x: H1, y: H1, planes: Planes, lanes: tuple[H2, H2], mends: int
) -> None:
    each(_mended_parts, start, stop, x, y, planes, (*lanes, mends))


@compiled
def _by_parts_in_blocks(start: int, stop: int, x: H1, y: H1, powers: H1, mantissas: H1, mends: int) -> None:
    by_blocks(_block_of_parts, start, stop, x, y, (powers, mantissas, mends))


@compiled
def _each_sigmoid(
    start: int, stop: int, x: H1, y: H1, planes: Planes, lanes: tuple[H2, H2], scale: float, vendor: bool
) -> None:
    each(_sigmoid, start, stop, x, y, planes, (*lanes, rounded(scale), vendor))


@compiled
def _each_atan(start: int, stop: int, x: H1, y: H1, planes: Planes, lanes: AtanTables, vendor: bool) -> None:
    each(_atan, start, stop, x, y, planes, (*lanes, vendor))


@compiled
def _each_nearest_atan(start: int, stop: int, x: H1, y: H1, planes: Planes, lanes: Atan2Tables) -> None:
    each(_nearest_atan, start, stop, x, y, planes, lanes)


@compiled
def _each_atan2(
    start: int,
    stop: int,
    y: H1,
    x: H1,
    result: H1,
    planes: Planes,
    lanes: Atan2Tables,
    half_turn: float,
    vendor: bool,
) -> None:
    angles, invert, signs, powers, mantissas = lanes
    whole = slice(start, stop)
    while start < stop:
        lane, end = lane_run(start, stop, planes, len(angles))
        row: Any = np.uint64(lane)
        for i in range(np.uint64(start), np.uint64(end)):
            ratio = _product(y[i], _of_parts(x[i], row, powers, mantissas))
            angle = _nearest_atan(ratio, row, angles, invert, signs, powers, mantissas)
            result[i] = _in_quadrant(value(y[i]), value(x[i]), value(angle), rounded(half_turn))
        start = end
    if not vendor:
        _mend_angles(y[whole], x[whole], result[whole], half_turn)


@compiled
def _atan2_by_values(
    start: int, stop: int, y: H1, x: H1, result: H1, values: tuple[H1, H1], half_turn: float, vendor: bool
) -> None:
    """The lookups have loops of their own, so that the arithmetic between them vectorizes."""
    reciprocals, angles = values
    block = np.empty(_BLOCK, np.uint16)
    for first in range(start, stop, _BLOCK):
        part = slice(first, min(stop, first + _BLOCK))
        ys, xs, results = y[part], x[part], result[part]
        for i in range(len(xs)):
            block[i] = reciprocals[xs[i]]
        for i in range(len(xs)):
            block[i] = _product(ys[i], block[i])
        for i in range(len(xs)):
            block[i] = angles[block[i]]
        for i in range(len(xs)):
            results[i] = _in_quadrant(value(ys[i]), value(xs[i]), value(block[i]), rounded(half_turn))
        if not vendor:
            _mend_angles(ys, xs, results, half_turn)
