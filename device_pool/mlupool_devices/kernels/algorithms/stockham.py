"""Stockham's FFT of several signals at once, one in each lane of a vector.

A real signal of length 2 m is transformed as m complex numbers. An inverse transform is a forward one whose input is
read backwards. A length with large prime factors uses Bluestein's algorithm: a convolution of a smooth length.
"""

import math
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from mlupool_devices.kernels.binding import Array
from mlupool_devices.kernels.jit import L1, compiled, inlined
from mlupool_devices.kernels.simd.addresses import address_of, move
from mlupool_devices.kernels.simd.complex_lanes import WIDTH, Lanes, conjugate, load, store, transpose, turn
from mlupool_devices.kernels.threads import spread

Roots = Annotated[NDArray[np.complex64], types.complex64[::1]]
# complex64 viewed as int64: these arrays are only copied, so each number is one word.
Signals = Annotated[NDArray[np.int64], types.int64[:, :, :]]

FORWARD, INVERSE, FROM_REAL, TO_REAL = range(4)

# Beyond this, the signals of one vector outgrow the cache.
_LONGEST = 1 << 15
# Above this, the lanes must be half full to beat SciPy's transform of one signal at a time.
_LONGEST_ALONE = 1 << 13
# A pass takes time in proportion to its radix. With radices that add up to more, the convolution is quicker.
_MOST_RADICES = 110
_WORD = 8
_LINE = WIDTH * _WORD
_REAL_PART = int(np.array([-1, 0], np.int32).view(np.int64)[0])

_HALF, _SIN_THIRD = np.float32(0.5), np.float32(math.sin(math.tau / 3))
_COS_FIFTH, _COS_TWO_FIFTHS = (np.float32(math.cos(k * math.tau / 5)) for k in (1, 2))
_SIN_FIFTH, _SIN_TWO_FIFTHS = (np.float32(math.sin(k * math.tau / 5)) for k in (1, 2))


class _Plan(NamedTuple):
    radices: L1
    roots: Roots
    """The roots of unity of twice the length that the passes work on."""
    twists: Roots
    """The roots of unity of twice the signal's length."""
    response: Roots
    """The spectrum of Bluestein's chirp, or empty if the length needs no convolution."""


def _radices(length: int) -> list[int] | None:
    radices = []
    for radix in (4, 2, *range(3, _MOST_RADICES, 2)):
        while length % radix == 0:
            radices.append(radix)
            length //= radix
    return radices if length == 1 and sum(radices) <= _MOST_RADICES else None


def _roots(length: int) -> Array:
    roots: Array = np.exp(-1j * np.pi / length * np.arange(2 * length))
    return roots.round(14)  # Zeros become exact.


@lru_cache(maxsize=256)
def _span(length: int) -> int:
    """The length that the passes work on."""
    if _radices(length) is not None:
        return length
    return min(odd << ((2 * length - 2) // odd).bit_length() for odd in (1, 3, 5, 9, 15, 25, 27, 45))


@lru_cache(maxsize=64)
def _plan(length: int) -> _Plan:
    span, twists = _span(length), _roots(length)
    response: Array = np.zeros(0)
    if span > length:
        lags, response = np.arange(1 - length, length), np.zeros(span, complex)
        response[lags] = twists[-lags * lags % (2 * length)]
        response = np.fft.fft(response, norm="forward")
    tables = _roots(span) if span > length else twists, twists, response
    return _Plan(np.array(_radices(span), np.int64), *(table.astype(np.complex64) for table in tables))


def suits(length: int, signals: int) -> bool:
    return _span(length) <= (_LONGEST if 2 * signals >= WIDTH else _LONGEST_ALONE)


def transform(source: Array, target: Array, length: int, kind: int, scale: float) -> None:
    """Works along the last of three axes of complex64, where the source is cut or padded as needed.

    The two may be the same array.
    """
    groups = len(source) * -(-source.shape[1] // WIDTH)
    arrays = source.view(np.int64), target.view(np.int64)
    spread(_transform_groups, groups, 30 * target.size, *arrays, _plan(length), kind, np.float32(scale))


@inlined
def _of_three(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, ...]:
    even, odd = a - (b + c) * _HALF, turn(b - c) * _SIN_THIRD
    return a + (b + c), even + odd, even - odd


@inlined
def _of_four(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, ...]:
    return (a + c) + (b + d), (a - c) + turn(b - d), (a + c) - (b + d), (a - c) - turn(b - d)


@inlined
def _of_five(a: Lanes, b: Lanes, c: Lanes, d: Lanes, e: Lanes) -> tuple[Lanes, ...]:
    outer, inner, outer_gap, inner_gap = b + e, c + d, turn(b - e), turn(c - d)
    even_1 = a + outer * _COS_FIFTH + inner * _COS_TWO_FIFTHS
    even_2 = a + outer * _COS_TWO_FIFTHS + inner * _COS_FIFTH
    odd_1 = outer_gap * _SIN_FIFTH + inner_gap * _SIN_TWO_FIFTHS
    odd_2 = outer_gap * _SIN_TWO_FIFTHS - inner_gap * _SIN_FIFTH
    return a + outer + inner, even_1 + odd_1, even_2 + odd_2, even_2 - odd_2, even_1 - odd_1


@inlined
def _put(terms: tuple[Lanes, ...], rows: L1, first: int, stride: int, roots: Roots, power: int) -> None:
    store(rows, first, terms[0])
    for k in range(1, len(terms)):
        store(rows, first + k * stride, terms[k] * roots[np.uint64(2 * k * power)])


@inlined
def _of_odd(rows: L1, at: int, to: int, radix: int, stride: int, roots: Roots, power: int) -> None:
    """Terms that mirror each other share their products. The last rows hold their sums and differences."""
    gap, spare = len(roots) // 2 // radix, len(rows) // WIDTH - radix - 1
    first = total = load(rows, at)
    for j in range(1, radix // 2 + 1):
        term, opposite = load(rows, at + j * gap), load(rows, at + (radix - j) * gap)
        store(rows, spare + 2 * j, term + opposite)
        store(rows, spare + 2 * j + 1, turn(opposite - term))
        total = total + (term + opposite)
    store(rows, to, total)
    for k in range(1, radix // 2 + 1):
        angle = step = 2 * gap * k
        root = roots[np.uint64(angle)]
        even, odd = first + load(rows, spare + 2) * root.real, load(rows, spare + 3) * root.imag
        for j in range(2, radix // 2 + 1):
            angle += step - len(roots) * (angle + step >= len(roots))
            root = roots[np.uint64(angle)]
            even = even + load(rows, spare + 2 * j) * root.real
            odd = odd + load(rows, spare + 2 * j + 1) * root.imag
        store(rows, to + k * stride, (even + odd) * roots[np.uint64(2 * k * power)])
        store(rows, to + (radix - k) * stride, (even - odd) * roots[np.uint64(2 * (radix - k) * power)])


@inlined
def _pass(rows: L1, source: int, target: int, radix: int, stride: int, roots: Roots) -> None:
    """Splits each of `stride` interleaved transforms into `radix` shorter ones."""
    gap = len(roots) // 2 // radix
    for power in range(0, gap, stride):
        for offset in range(stride):
            at, to = source + power + offset, target + radix * power + offset
            if radix > 5:
                _of_odd(rows, at, to, radix, stride, roots, power)
                continue
            a, b = load(rows, at), load(rows, at + gap)
            if radix == 2:
                _put((a + b, a - b), rows, to, stride, roots, power)
                continue
            c = load(rows, at + 2 * gap)
            if radix == 3:
                _put(_of_three(a, b, c), rows, to, stride, roots, power)
                continue
            d = load(rows, at + 3 * gap)
            if radix == 4:
                _put(_of_four(a, b, c, d), rows, to, stride, roots, power)
            else:
                _put(_of_five(a, b, c, d, load(rows, at + 4 * gap)), rows, to, stride, roots, power)


@inlined
def _chirp(rows: L1, source: int, step: int, target: int, twists: Roots) -> None:
    """Multiplies term k by the twist of k squared."""
    square = 0
    for k in range(len(twists) // 2):
        store(rows, target + k, load(rows, source + step * k) * twists[np.uint64(square)])
        square += 2 * k + 1 - len(twists) * (square + 2 * k + 1 >= len(twists))


@inlined
def _spectrum(rows: L1, here: int, there: int, plan: _Plan) -> tuple[int, int]:
    """Transforms the rows at `here`, with those at `there` as scratch. Returns where the result and the scratch are."""
    radices, roots, twists, response = plan
    length, span = len(twists) // 2, len(response)
    if span:
        _chirp(rows, here, 1, here, twists)
        rows[(here + length) * WIDTH : (here + span) * WIDTH] = 0
    for turns in range(2 if span else 1):
        for k in range(span * turns):
            store(rows, here + k, load(rows, here + k) * response[k])
        stride = 1
        for radix in radices:
            _pass(rows, here, there, radix, stride, roots)
            here, there, stride = there, here, stride * radix
    if not span:
        return here, there
    store(rows, here + span, load(rows, here))
    _chirp(rows, here + span, -1, there, twists)
    return there, here


@inlined
def _mirror(rows: L1, source: int, target: int, kind: int, roots: Roots, scale: np.float32) -> None:
    """Scales a spectrum. Also converts it between a real signal's and its packed one's, or reverses it for INVERSE."""
    length = len(roots) // 2
    for k in range(length + 1):
        term, opposite = load(rows, source + k), load(rows, source + length - k)
        if kind in (INVERSE, TO_REAL):
            term, opposite = opposite, term
        if kind in (FROM_REAL, TO_REAL):
            term = term + conjugate(opposite) + turn(term - conjugate(opposite)) * roots[k]
        store(rows, target + k, term * scale)


@inlined
def _move(signals: Array, rows: L1, inward: bool) -> None:
    """Copies between up to `WIDTH` signals and the columns of `rows`. Spare columns repeat the last signal."""
    count, length = signals.shape
    squares = length // WIDTH if count == WIDTH and signals.strides[1] == _WORD else 0
    for square in range(squares):
        outside = np.int64(signals.ctypes.data) + square * _LINE
        inside = np.int64(rows.ctypes.data) + square * WIDTH * _LINE
        if inward:
            transpose(outside, signals.strides[0], inside, _LINE)
        else:
            transpose(inside, _LINE, outside, signals.strides[0])
    if count == WIDTH and signals.strides[0] == _WORD:  # The signals are columns, already in lane order.
        for k in range(length):
            outside, inside = address_of(signals, 0) + k * signals.strides[1], address_of(rows, k * WIDTH)
            move(inside if inward else outside, 0, outside if inward else inside, 0, _LINE)
        return
    for k in range(squares * WIDTH, length):
        for lane in range(WIDTH):
            signal, at = np.uint64(min(lane, count - 1)), np.uint64(k * WIDTH + lane)
            if inward:
                rows[at] = signals[signal, np.uint64(k)]
            else:
                signals[signal, np.uint64(k)] = rows[at]


@compiled
def _transform_groups(
    start: int, stop: int, source: Signals, target: Signals, plan: _Plan, kind: int, scale: np.float32
) -> None:
    radices, roots, twists, _ = plan
    length, span, signals = len(twists) // 2, len(roots) // 2, source.shape[1]
    given, groups = min(source.shape[2], length + (kind == TO_REAL)), -(-signals // WIDTH)
    # Passes alternate between two runs of rows, and each row is one cache line.
    room = np.empty((2 * span + 4 + radices.sum()) * WIDTH, np.int64)
    rows = room[-(np.int64(room.ctypes.data) // _WORD) % WIDTH :]
    for group in range(start, stop):
        plane, first = group // groups, group % groups * WIDTH
        here, there = 0, span + 1
        _move(source[plane, first : first + WIDTH, :given], rows, True)
        for i in range(given * WIDTH, (length + 1) * WIDTH):
            rows[i] = 0
        if kind == TO_REAL:
            for lane in range(WIDTH):
                rows[lane] &= _REAL_PART
                rows[length * WIDTH + lane] &= _REAL_PART
        else:
            store(rows, length, load(rows, 0))
        if kind != FROM_REAL:
            _mirror(rows, here, there, kind, twists, scale)
            here, there = there, here
        here, there = _spectrum(rows, here, there, plan)
        if kind == FROM_REAL:
            store(rows, here + length, load(rows, here))
            _mirror(rows, here, there, kind, twists, scale * _HALF)
            here = there
        _move(target[plane, first : first + WIDTH, :], rows[here * WIDTH :], False)
