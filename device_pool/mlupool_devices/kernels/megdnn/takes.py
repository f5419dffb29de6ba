"""Takes entries by a mask. A first pass tests and counts, which tells a second where each block's output goes."""

from collections.abc import Callable
from itertools import accumulate

import numpy as np

from mlupool_devices.kernels.binding import Array
from mlupool_devices.kernels.threads import spread

_BLOCK = 1 << 17


def take_where(
    test: Callable[[Array], Array], mask: Array, data: Array, values: Array, indices: Array | None
) -> int:
    """Takes the entries of `data` at the places where a flat mask passes a test, and gives their number.

    The test must return a new array.
    """
    blocks = -(-mask.size // _BLOCK)
    # Kept apart from device memory, where a mask could change between the passes.
    passed: list[Array] = [mask] * blocks
    counts = [0] * blocks

    def count(start: int, stop: int) -> None:
        for block in range(start, stop):
            passed[block] = test(mask[block * _BLOCK : (block + 1) * _BLOCK])
            counts[block] = int(np.count_nonzero(passed[block]))

    def take(start: int, stop: int) -> None:
        for block in range(start, stop):
            (places,), part = passed[block].nonzero(), slice(edges[block], edges[block + 1])
            data[block * _BLOCK :].take(places, axis=0, out=values[part], mode="clip")
            if indices is not None:
                indices[part] = places
                indices[part] += block * _BLOCK

    spread(count, blocks, mask.nbytes)
    edges = list(accumulate(counts, initial=0))
    spread(take, blocks, 2 * data.nbytes)
    return edges[-1]
