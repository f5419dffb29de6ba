"""Logspace. Each power is the product of two from short tables, in float64 so that it still rounds correctly."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import D1, F1, I1, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.math.logspace import Logspace

_ROW = 1024
_ROUNDING = 1e-14  # Bounds the relative error of a power that fits an int32.


@kernel(Logspace)
def logspace(call: Logspace, res: Array) -> None:
    if res.dtype == np.int32 and not call.vendor:
        # The settings came as float32, in which 0.1 ** -2 is below 100.
        decimals = [float(str(np.float32(one))) for one in (call.base, call.start, call.end)]
        spread(_whole_powers, len(res), 50 * len(res), *decimals, res)
        return
    powers = res if res.dtype == np.float32 else np.empty(len(res), np.float32)
    base, start, end, gaps = call.base, call.start, call.end, max(len(res) - 1, 1)
    # Within these bounds no factor is 0, infinite or NaN.
    if len(res) > _ROW and base > 0 and (abs(start) + abs(end)) * abs(np.log2(base)) < 1000:
        step = (end - start) / gaps
        firsts = base ** (start + step * np.arange(0, len(res), _ROW))
        ratios = base ** (step * np.arange(_ROW))
        spread(_products, len(firsts), 8 * len(res), firsts, ratios, powers)
    else:
        spread(_powers, len(res), 50 * len(res), base, start, end, powers)
    if powers is not res:
        res[:] = np.nan_to_num(powers.astype(np.float64).clip(-(2**31), 2**31 - 1))


@compiled
def _products(start: int, stop: int, firsts: D1, ratios: D1, powers: F1) -> None:
    for row in range(start, stop):
        first, part = firsts[row], powers[row * _ROW : (row + 1) * _ROW]
        for i in range(len(part)):
            part[i] = first * ratios[i]


@inlined
def _exponent(start: float, end: float, i: int, gaps: int) -> float:
    """Dividing last keeps an exponent that is an integer exact, which a negative base needs."""
    return start if i == 0 else end if i == gaps else (start * (gaps - i) + end * i) / gaps


@compiled
def _powers(first: int, stop: int, base: float, start: float, end: float, powers: F1) -> None:
    for i in range(first, stop):
        powers[i] = base ** _exponent(start, end, i, len(powers) - 1)


@compiled
def _whole_powers(first: int, stop: int, base: float, start: float, end: float, powers: I1) -> None:
    """A power that falls short of an integer only by rounding, as 1000 ** (1 / 3) does, is that integer."""
    for i in range(first, stop):
        power = base ** _exponent(start, end, i, len(powers) - 1) * (1 + _ROUNDING)
        powers[i] = int(min(max(power, -(2.0**31)), 2.0**31 - 1)) if power == power else 0
