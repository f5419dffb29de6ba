"""cvimath's rounding to bf16, on the host."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

NAN = 0x7FC0
INFINITY = 0x7F80
LARGEST = 0x7F7F


def to_bits(numbers: ArrayLike) -> NDArray[np.uint16]:
    """Rounds to float32 and then to bf16, with ties to even. Either infinity gives the largest positive value."""
    with np.errstate(all="ignore"):
        floats = np.asarray(numbers, np.float32)
        wide = floats.view(np.uint32)
        bits = (wide + 0x7FFF + (wide >> 16 & 1)) >> 16
    finite = np.where(bits & INFINITY == INFINITY, LARGEST, bits)
    return np.where(np.isnan(floats), NAN, finite).astype(np.uint16)


def from_bits(bits: NDArray[np.uint16]) -> NDArray[np.float32]:
    return (bits.astype(np.uint32) << 16).view(np.float32)
