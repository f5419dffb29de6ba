"""Mask and Argwhere, on the two passes of CondTake."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.megdnn.takes import take_where
from mlupool_proto.libraries.array.moving.masks import Argwhere, Mask


@kernel(Mask, widen=False)
def mask_(call: Mask, x: Array, mask: Array, result: Array) -> int:
    return take_where(_is_set, mask.ravel(), x.reshape(result.shape), result, None)


@kernel(Argwhere, widen=False)
def argwhere(call: Argwhere, mask: Array, x: Array | None, result: Array) -> int:
    nothing, places = np.empty((mask.size, 0)), result[:, 0]
    count = take_where(_is_set, mask.ravel(), nothing, nothing, places)
    for axis in range(mask.ndim - 1, 0, -1):
        np.divmod(places[:count], mask.shape[axis], places[:count], result[:count, axis])
    return count


def _is_set(mask: Array) -> Array:
    passed: Array = mask.view(np.uint8) != 0
    return passed
