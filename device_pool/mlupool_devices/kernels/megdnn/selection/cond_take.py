"""MegDNN's CondTake. The work is in `takes.py`."""

from collections.abc import Callable

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.megdnn.takes import take_where
from mlupool_proto.libraries.megdnn.selection.cond_take import CondTake, CondTakeMode
from mlupool_proto.types import dtypes

_COMPARISONS = [np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal]


@kernel(CondTake)
def cond_take(call: CondTake, data: Array, mask: Array, values: Array, indices: Array) -> int:
    return take_where(_test(call, mask.dtype.kind), mask.ravel(), data.ravel(), values, indices)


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
