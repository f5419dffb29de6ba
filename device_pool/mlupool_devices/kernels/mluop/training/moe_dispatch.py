"""MoeDispatch and its gradients. Each row is read once, and scaled or multiplied on the way."""

import numpy as np

from mlupool_devices.kernels.algorithms.nontemporal import row_destination, stream_row
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F1, F2, I1, compiled
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.training.moe_dispatch import (
    MoeDispatchBackwardData,
    MoeDispatchBackwardGate,
    MoeDispatchForward,
)

# The slot of a dropped sample, and the sample of an empty slot.
_NONE = -1


@kernel(MoeDispatchForward)
def forward(
    call: MoeDispatchForward, gates: Array, indices: Array, locations: Array, input: Array, dispatch: Array
) -> None:
    slots = _slots(indices, locations, call.num_experts, call.capacity)
    samples = _last_samples(slots, len(dispatch))
    spread(_scale_rows, len(samples), 2 * input.nbytes, input, samples, gates[samples], dispatch)


@kernel(MoeDispatchBackwardData)
def backward_data(
    call: MoeDispatchBackwardData,
    gates: Array,
    indices: Array,
    locations: Array,
    dispatch: Array,
    grad_input: Array,
) -> None:
    slots = _slots(indices, locations, call.num_experts, call.capacity)
    spread(_scale_rows, len(slots), 2 * grad_input.nbytes, dispatch, slots, gates, grad_input)
    grad_input[slots == _NONE] = 0


@kernel(MoeDispatchBackwardGate)
def backward_gate(
    call: MoeDispatchBackwardGate,
    indices: Array,
    locations: Array,
    input: Array,
    dispatch: Array,
    grad_gates: Array,
) -> None:
    slots = _slots(indices, locations, call.num_experts, call.capacity)
    spread(_dot_slots, len(slots), 2 * input.nbytes, slots, input, dispatch, grad_gates)


@compiled
def _slots(indices: I1, locations: I1, experts: int, capacity: int) -> I1:
    slots = np.empty(len(indices), np.int32)
    for sample in range(len(slots)):
        expert, location = indices[sample], locations[sample]
        placed = 0 <= expert < experts and 0 <= location < capacity
        slots[sample] = expert * capacity + location if placed else _NONE
    return slots


@compiled
def _scale_rows(start: int, stop: int, source: F2, origins: I1, gates: F1, target: F2) -> None:
    """Sets `target[row] = source[origins[row]] * gates[row]`, and skips the rows that have no origin."""
    out, streamed = row_destination(target, source)
    for row in range(start, stop):
        origin, following = origins[row], origins[min(row + 1, stop - 1)]
        if origin != _NONE:
            for h in range(0, source.shape[1], lanes.WIDTH):
                lanes.fetch(source, following, h)  # The rows come in no predictable order.
                lanes.store(out, 0 if streamed else row, h, lanes.load(source, origin, h) * gates[row])
            if streamed:
                stream_row(out, target, row)


@compiled
def _dot_slots(start: int, stop: int, slots: I1, input: F2, dispatch: F2, grad_gates: F1) -> None:
    for sample in range(start, stop):
        slot, following = slots[sample], slots[min(sample + 1, stop - 1)]
        products = lanes.zeros()
        if slot != _NONE:
            for h in range(0, input.shape[1], lanes.WIDTH):
                lanes.fetch(input, sample + 1, h)
                lanes.fetch(dispatch, following, h)
                products = products + lanes.load(input, sample, h) * lanes.load(dispatch, slot, h)
        grad_gates[sample] = lanes.total(products)


@compiled
def _last_samples(slots: I1, count: int) -> I1:
    """For each of `count` slots, the last sample that goes to it."""
    samples = np.full(count, _NONE, np.int32)
    for sample, slot in enumerate(slots):
        if slot != _NONE:
            samples[slot] = sample
    return samples
