"""MegDNN's CondTake. A first pass tests and counts, which tells a second where each block's output goes."""

from collections.abc import Callable
from itertools import accumulate

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.megdnn.selection.cond_take import CondTake, CondTakeMode
from mlupool_proto.types import dtypes

_BLOCK = 1 << 17
_COMPARISONS = [np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal]


@kernel(CondTake)
def cond_take(call: CondTake, data: Array, mask: Array, values: Array, indices: Array) -> int:
    data, mask, test = data.ravel(), mask.ravel(), _test(call, mask.dtype.kind)
    blocks = -(-data.size // _BLOCK)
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
            data[block * _BLOCK :].take(places, out=values[part], mode="clip")
            indices[part] = places
            indices[part] += block * _BLOCK

    spread(count, blocks, mask.nbytes)
    edges = list(accumulate(counts, initial=0))
    spread(take, blocks, 2 * data.nbytes)
    return edges[-1]


def _test(call: CondTake, kind: str) -> Callable[[Array], Array]:
    compare, number = _COMPARISONS[call.mode], call.val
    if kind == "b":
        return lambda mask: compare(mask.view(np.uint8) != 0, number != 0 if call.vendor else number)
    if kind != "f":
        return lambda mask: compare(mask, int(number) if call.vendor or number.is_integer() else number)
    val = np.float32(number).astype(dtypes.to_numpy(call.mask.dtype)).astype(np.float32)

    def equals(mask: Array) -> Array:
        passed: Array = mask == val if np.isinf(val) and not call.vendor else abs(mask - val) < call.eps
        return passed

    if call.mode == CondTakeMode.EQ:
        return equals
    if call.mode == CondTakeMode.NEQ:
        return lambda mask: ~equals(mask)
    return lambda mask: compare(mask, val)
