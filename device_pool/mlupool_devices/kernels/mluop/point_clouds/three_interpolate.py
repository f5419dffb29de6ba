"""ThreeInterpolate. Transposes a band of channels to lie side by side, so that each index serves a whole vector.

Lanes outside an array are zeros, which is what an index out of range gives in the real library.
"""

from collections.abc import Callable

import numpy as np

from mlupool_devices.kernels.algorithms.nontemporal import WORTH_STREAMING
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F3, I3, compiled
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.simd.lanes import WIDTH
from mlupool_devices.kernels.simd.transposes import transpose
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.point_clouds.three_interpolate import (
    ThreeInterpolateBackward,
    ThreeInterpolateForward,
)
from mlupool_proto.types.errors import Fault

_RUN = 256


@kernel(ThreeInterpolateForward)
def forward(
    call: ThreeInterpolateForward, features: Array, indices: Array, weights: Array, output: Array
) -> None:
    _in_bands(_gather, call.vendor, features, indices, weights, output)


@kernel(ThreeInterpolateBackward)
def backward(
    call: ThreeInterpolateBackward, grad_output: Array, indices: Array, weights: Array, grad_features: Array
) -> None:
    _in_bands(_scatter, call.vendor, grad_features, indices, weights, grad_output)


def _in_bands(
    function: Callable[..., None], vendor: bool, known: Array, indices: Array, weights: Array, new: Array
) -> None:
    if not vendor and (numbers := indices.view(np.uint32)).max() >= known.shape[2]:
        place = [int(index) for index in np.unravel_index(numbers.argmax(), indices.shape)]
        raise Fault(f"indices{place} is {indices[*place]}, but there are {known.shape[2]} known points")
    bands = -(-known.shape[1] // WIDTH)
    spread(function, len(known) * bands, 4 * new.nbytes + known.nbytes, bands, known, indices, weights, new)


@compiled
def _gather(start: int, stop: int, bands: int, features: F3, indices: I3, weights: F3, output: F3) -> None:
    (_, channels, known), points = features.shape, output.shape[2]
    rows, blends = lanes.new_rows(known, WIDTH), lanes.new_rows(_RUN, WIDTH)
    for job in range(start, stop):
        cloud, channel = job // bands, job % bands * WIDTH
        width, planes = min(WIDTH, channels - channel), output[cloud]
        transpose(features[cloud], (channel, 0), (width, known), rows, (0, 0), False)
        for first in range(0, points, _RUN):
            count = min(_RUN, points - first)
            for n in range(count):
                point, blend = np.uint64(first + n), lanes.zeros()
                for k in range(3):
                    blend = blend + lanes.load(rows, indices[cloud, point, k], 0) * weights[cloud, point, k]
                lanes.store(blends, n, 0, blend)
            transpose(
                blends, (0, 0), (count, width), planes, (channel, first), output.nbytes >= WORTH_STREAMING
            )


@compiled
def _scatter(
    start: int, stop: int, bands: int, grad_features: F3, indices: I3, weights: F3, grad_output: F3
) -> None:
    (_, channels, known), points = grad_features.shape, grad_output.shape[2]
    sums, grads = lanes.new_rows(known, WIDTH), lanes.new_rows(_RUN, WIDTH)
    for job in range(start, stop):
        cloud, channel = job // bands, job % bands * WIDTH
        width, planes = min(WIDTH, channels - channel), grad_output[cloud]
        sums.fill(0)
        for first in range(0, points, _RUN):
            count = min(_RUN, points - first)
            transpose(planes, (channel, first), (width, count), grads, (0, 0), False)
            for n in range(count):
                ahead = n * WIDTH  # Prefetches the next run, in memory order.
                lanes.fetch(planes, channel + ahead // _RUN, first + _RUN + ahead % _RUN)
                point, grad = np.uint64(first + n), lanes.load(grads, n, 0)
                for k in range(3):
                    index = indices[cloud, point, k]
                    lanes.store(sums, index, 0, lanes.load(sums, index, 0) + grad * weights[cloud, point, k])
        transpose(sums, (0, 0), (known, width), grad_features[cloud], (channel, 0), False)
