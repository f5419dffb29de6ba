"""Log-gamma without branches or calls, so that it vectorizes: a polynomial about 2, or Stirling's series."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from mlupool_devices.kernels.algorithms.nontemporal import apply, mapping
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import L1, compiled, inlined
from mlupool_devices.kernels.simd.transcendental import log, polynomial
from mlupool_proto.libraries.mluop.math.lgamma import Lgamma

_HALF, _ONE, _TWO = map(np.float32, (0.5, 1, 2))
_STIRLING_FROM = np.float32(4.5)
_STIRLING_SERIES = tuple(map(np.float32, (1 / 1260, -1 / 360, 1 / 12)))
_STIRLING_CONSTANT = np.float32((math.log(2 * math.pi) - 1) / 2)
# Below this magnitude the sign of x does not show in the result.
_TINY = np.float32(1e-10)

# For |z| <= 1/2: lgamma(2 + z) / z in powers of z, and sin(pi z) / (pi z) in powers of z squared.
_FIT = Chebyshev.interpolate(np.vectorize(lambda z: math.lgamma(2 + z) / z), 9, [-0.5, 0.5])
_ABOUT_TWO = tuple(map(np.float32, _FIT.convert(kind=Polynomial).coef[::-1]))
_SINC = tuple(np.float32((-(math.pi**2)) ** k / math.factorial(2 * k + 1)) for k in range(6, -1, -1))


@staged_kernel(Lgamma, widen=False)
def lgamma(call: Lgamma, x: Array, y: Array) -> Bound:
    return mapping(_lgammas, call.x.dtype, x, y, flops=20)


@inlined
def _of_positive(x: np.float32, nearest: np.float32) -> np.float32:
    # The factor between gamma(2 + z) and gamma(x): a divisor below 2, and a multiplier above.
    shift = x * (x + _ONE) if nearest == 0 else x
    shift = _ONE if nearest == 2 else shift
    shift = x - _ONE if nearest == 3 else shift
    shift = (x - _ONE) * (x - _TWO) if nearest == 4 else shift
    large = x > _STIRLING_FROM
    logarithm = log(x if large else shift)
    z, inverse = x - nearest, _ONE / x
    near = z * polynomial(z, _ABOUT_TWO) + (-logarithm if nearest < 2 else logarithm)
    tail = _STIRLING_CONSTANT + inverse * polynomial(inverse * inverse, _STIRLING_SERIES)
    return (x - _HALF) * (logarithm - _ONE) + tail if large else near


@inlined
def _lgamma(x: np.float32, _: np.float32) -> np.float32:
    size = abs(x)
    nearest = np.rint(size)
    result, z = _of_positive(size, nearest), size - nearest
    # gamma(-x) gamma(x) is -pi / (x sin(pi x)).
    reflected = -log(size * abs(z) * polynomial(z * z, _SINC)) - result
    reflected = np.float32(np.inf) if size == nearest else reflected
    return reflected if x < -_TINY else result


@compiled
def _lgammas(start: int, stop: int, job: L1) -> None:
    apply(_lgamma, start, stop, job)
