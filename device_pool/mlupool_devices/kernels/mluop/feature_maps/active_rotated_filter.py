"""ActiveRotatedFilter. Inverts the table of where each weight goes, so that the kernel is a gather."""

import numpy as np

from mlupool_devices.kernels.algorithms.columns import NO_COLUMN, take_columns
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import I1, I2, compiled
from mlupool_proto.libraries.mluop.feature_maps.active_rotated_filter import ActiveRotatedFilterForward
from mlupool_proto.types.errors import Fault


@kernel(ActiveRotatedFilterForward, widen=False)
def active_rotated_filter_forward(
    call: ActiveRotatedFilterForward, filters: Array, indices: Array, output: Array
) -> None:
    places = indices.reshape(-1, indices.shape[-1]).copy()
    weights = len(places)
    if not 1 <= places.min() <= places.max() <= weights:
        bad = places[(places < 1) | (places > weights)][0]
        raise Fault(f"indices holds {bad}, but its entries must be from 1 to {weights}")
    take_columns(filters, _sources(places, filters.shape[1]), output)


@compiled
def _sources(places: I2, planes: int) -> I1:
    weights, turns = places.shape
    sources = np.full(turns * planes * weights, NO_COLUMN, np.int32)
    for turn in range(turns):
        for plane in range(planes):
            for weight in range(weights):
                sources[(turn * planes + plane) * weights + places[weight, turn] - 1] = (
                    plane * weights + weight
                )
    return sources
