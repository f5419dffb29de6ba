"""The error functions and their inverses in float32, for compiled loops.

Each is made of polynomials, which are fitted here to the standard library's functions.
"""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.polynomial import chebyshev

from mlupool_devices.kernels.jit import inlined
from mlupool_devices.kernels.simd.transcendental import exp, log, multiply_add, polynomial

Fit = tuple[np.float32, ...]
"""The middle of an interval, 2 over its width, and the coefficients for that interval mapped to [-1, 1]."""

_DEGREE = 10
_ONE, _TWO = np.float32(1), np.float32(2)
# From here on, erfc rounds to 0.
_FAR = np.float32(10.5)
# The value of -log(1 - erf²) at which the inverse changes its polynomial.
_TAIL = 4


def _fitted(function: Callable[[float], float], low: float, high: float) -> Fit:
    middle, radius = (low + high) / 2, (high - low) / 2
    series = chebyshev.chebinterpolate(np.vectorize(lambda u: function(middle + radius * u)), _DEGREE)
    return tuple(map(np.float32, (middle, 1 / radius, *chebyshev.cheb2poly(series)[::-1])))


def _scaled_erfc(t: float) -> float:
    x = 2 / t - 2
    return math.erfc(x) * math.exp(x * x) / t


def _erf_at(w: float) -> float:
    return math.sqrt(-math.expm1(-w))


def _inverse_at(w: float) -> float:
    """The x for which -log(1 - erf(x)²) is w."""
    return -NormalDist().inv_cdf(math.exp(-w) / (1 + _erf_at(w)) / 2) / math.sqrt(2)


_ERF = _fitted(lambda square: math.erf(math.sqrt(square)) / math.sqrt(square), 0, 1)
_ERFC = _fitted(_scaled_erfc, 2 / (2 + float(_FAR)), 1)
_INVERSE_MIDDLE = _fitted(lambda w: _inverse_at(w) / _erf_at(w), 0, _TAIL)
_INVERSE_TAIL = _fitted(lambda t: _inverse_at(t**-2) * t, 1 / float(_FAR), _TAIL**-0.5)


@inlined
def _at(fit: Fit, x: np.float32) -> np.float32:
    return polynomial((x - fit[0]) * fit[1], fit[2:])


@inlined
def erfc(x: np.float32) -> np.float32:
    size = _FAR if abs(x) > _FAR else abs(x)
    square, t = size * size, _TWO / (_TWO + size)
    lost = multiply_add(size, size, -square)
    tail = t * _at(_ERFC, t) * (_ONE - lost) * exp(-square)
    return np.float32(_TWO - tail if x < 0 else tail)


@inlined
def erf(x: np.float32) -> np.float32:
    return np.float32(x * _at(_ERF, x * x) if abs(x) < 1 else np.copysign(_ONE - erfc(abs(x)), x))


@inlined
def inverse(erf: np.float32, product: np.float32) -> np.float32:
    """The x with this erf(x). `product` is (1 - erf) * (1 + erf), which a caller with erfc can compute more exactly."""
    w = -log(product)
    root = np.sqrt(w)
    tail = np.copysign(root * _at(_INVERSE_TAIL, _ONE / root), erf)
    return np.float32(erf * _at(_INVERSE_MIDDLE, w) if w < _TAIL else tail)
