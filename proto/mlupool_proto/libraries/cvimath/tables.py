"""The lookup tables that cvimath's generators write for each of the chip's lanes, as bf16 bits. Some are partial."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mlupool_proto.libraries.cvimath.bf16 import INFINITY, to_bits

Entries = NDArray[np.uint16]

HEIGHT, WIDTH = 32, 8
SIZE = HEIGHT * WIDTH
ONE = 63
"""In a table indexed by exponent, the entry for numbers from 1 to 2. A negative number's is `HALF` further on."""
HALF = SIZE // 2
BELOW_ONE = 102
"""The entry of an arctangent's table at which the angles of the numbers below 1 start."""

_index = np.arange(SIZE)
_sign = np.where(_index < HALF, 1, -1)
_exponent = _index % HALF - ONE
# The low byte of a bf16 has the last bit of its exponent, so the two tables split it into 4^k and 1 <= m < 4.
_mantissa = (1 + _index % HALF / HALF) * np.where(_index < HALF, 2, 1)
_angles = np.arctan(np.arange(BELOW_ONE) / 100)
_both_angles = np.concatenate([np.pi / 2 - _angles, _angles])

SQRT = to_bits(np.where(_index, 2.0 ** ((_index - ONE) // 2), 0)[: HALF + 1])
SQRT_MANTISSA = to_bits(np.sqrt(_mantissa))
RECIPROCAL = np.where(_index % HALF, to_bits(_sign * 0.25 ** (_exponent // 2)), np.uint16(INFINITY))
RECIPROCAL_MANTISSA = to_bits(1 / _mantissa)
IS_ZERO = to_bits(_index == 0)
SIGN = to_bits(_sign)
INVERT = to_bits(np.where(_exponent < 0, 1, -1))
RADIANS = to_bits(_both_angles)
DEGREES = to_bits(np.degrees(_both_angles))
ATAN_SLOPE = to_bits(np.diff(_angles))


def sigmoid_scale(start: float, end: float) -> np.float32:
    return np.float32(SIZE / abs(end - start))


@lru_cache(maxsize=64)
def sigmoid(start: float, end: float) -> tuple[Entries, Entries]:
    """The sigmoid's tables of values and slopes. As in the library, the points are float32 and the values float64."""
    with np.errstate(all="ignore"):
        steps = np.arange(-1, HALF, dtype=np.float32) / sigmoid_scale(start, end)
        upper = _logistic(np.append(steps[1:], np.float32(end)))
        lower = _logistic(np.float32(start) + steps)
    # A flat stretch of the lower half has the slope -0.
    slopes = np.concatenate([np.diff(upper), -(lower[:-1] - lower[1:])])
    return to_bits(np.concatenate([upper[:-1], lower[1:]])), to_bits(slopes)


def _logistic(x: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(1 / (1 + np.exp(-x.astype(np.float64))))
