"""The values of `random_data`: those that the vendor's test tool draws when it is built with GCC's C++ library."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

Floats = Iterator[NDArray[np.float32]]
"""Block after block, without end."""

_MULTIPLIER, _MODULUS = 16807, (1 << 31) - 1
_BLOCK = 1 << 16
_BELOW_ONE = np.nextafter(np.float32(1), np.float32(0))


def uniform(seed: int, lower: float, upper: float) -> Floats:
    low, high = np.float32(lower), np.float32(upper)
    while low == high:
        yield np.full(_BLOCK, low)
    width = np.nextafter(high, np.float32(-np.inf)) - low
    for fractions in _fractions(seed):
        yield fractions * width + low


def gaussian(seed: int, mu: float, sigma: float) -> Floats:
    """Marsaglia's polar method, which gives each pair's second value first."""
    for fractions in _fractions(seed):
        pairs = 2 * fractions.reshape(-1, 2) - 1
        squares = np.sum(pairs * pairs, axis=1)
        inside = (squares > 0) & (squares <= 1)
        scales = np.sqrt(-2 * np.log(squares[inside]) / squares[inside])
        yield (pairs[inside, ::-1] * scales[:, None]).ravel() * np.float32(sigma) + np.float32(mu)


def _fractions(seed: int) -> Floats:
    """From 0 up to 1. The generator only multiplies, so a block is its last state times a table of powers."""
    state = seed % (1 << 64) % _MODULUS or 1
    while True:
        states = _powers() * np.uint64(state) % np.uint64(_MODULUS)
        state = int(states[-1])
        yield np.minimum((states.astype(np.int32) - 1).astype(np.float32) * np.float32(2.0**-31), _BELOW_ONE)


@cache
def _powers() -> NDArray[np.uint64]:
    powers = np.array([_MULTIPLIER], np.uint64)
    while len(powers) < _BLOCK:
        powers = np.concatenate([powers, powers * powers[-1] % np.uint64(_MODULUS)])
    return powers
