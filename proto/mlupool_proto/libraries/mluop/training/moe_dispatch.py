"""Sends each sample of a batch to a slot of one expert in a mixture of experts."""

from typing import Any

from mlupool_proto.declare import (
    ClearIf,
    Contiguous,
    Countable,
    Deduced,
    DoneIfEmpty,
    Dtypes,
    Input,
    Need,
    Operator,
    Output,
    Pointers,
    Query,
    Scalar,
    Shapes,
    Workspace,
    term,
)
from mlupool_proto.types.dtypes import FLOAT, INT32

_CAPACITY = "The slots of each expert."
_HIDDEN = "The length of a sample."

_SIZES = (Need("min(samples, capacity, hidden, num_experts) >= 0"), Dtypes(), Shapes())
_BACKWARD = (*_SIZES, Need("R == num_experts * capacity"), Contiguous(), Countable())
_CORES = "device.clusters * device.cores_per_cluster"


@term
def surviving(indices: Any, locations: Any, experts: int, capacity: int) -> Any:
    """On PyTorch's tensors: the indices, with -1 for each sample that a later one overwrites in its slot."""
    placed = (indices >= 0) & (indices < experts) & (locations >= 0) & (locations < capacity)
    slots = (indices.long() * capacity + locations).where(placed, experts * capacity)
    numbers = slots.new_ones(slots.shape).cumsum(0)
    last = slots.new_zeros(experts * capacity + 1).scatter_reduce(0, slots, numbers, "amax")
    return indices.where(last[slots] == numbers, -1)


class MoeDispatchForward(Operator):
    """Copies each sample, times its gate, to the slot `index * capacity + location`.

    A sample whose index or location is out of range is dropped. A slot that gets no sample keeps its old contents,
    which in the array interfaces are zeros.
    """

    gates = Input(FLOAT, "samples", "Each sample's weight.")
    indices = Input(INT32, "samples", "Each sample's expert.")
    locations = Input(INT32, "samples", "Each sample's place among its expert's slots.")
    input = Input(FLOAT, "samples hidden", "The samples.")
    samples = Scalar(int, "The number of samples.", fixed=Deduced("indices.count"))
    capacity = Scalar(int, _CAPACITY)
    hidden = Scalar(int, _HIDDEN, fixed=Deduced("input.dims[1]"))
    num_experts = Scalar(int, "The number of experts.")
    dispatch = Output(FLOAT, "num_experts*capacity hidden", "The slots, expert by expert.", partial=True)

    checks = (
        *_SIZES,
        Contiguous(),
        Need("samples <= num_experts * capacity"),
        Countable(),
        DoneIfEmpty(),
        Pointers(),
    )
    gradients = {
        "gates": "moe_dispatch_backward_gate("
        "surviving(indices, locations, num_experts, capacity), locations, input, grad_dispatch)",
        "input": "moe_dispatch_backward_data("
        "gates, surviving(indices, locations, num_experts, capacity), locations, grad_dispatch)",
    }
    example = {
        "samples": 512,
        "hidden": 256,
        "num_experts": 8,
        "capacity": "samples // num_experts + 1",
        "indices": "np.arange(samples) % num_experts",
        "locations": "np.arange(samples) // num_experts",
    }
    flops = "samples * (hidden + 8)"
    worst_flops = flops
    differences = ("Of the samples that share a slot, the last is kept. In the real library they race.",)


class MoeDispatchBackwardData(Operator):
    """Gives the gradient of each sample: that of its slot times its gate, or 0 if it was dropped."""

    gates = MoeDispatchForward.gates
    indices = MoeDispatchForward.indices
    locations = MoeDispatchForward.locations
    dispatch = Input(FLOAT, "R hidden", "The gradient of the slots.")
    samples = MoeDispatchForward.samples
    capacity = Scalar(int, _CAPACITY, fixed=Deduced("R // max(num_experts, 1)"))
    hidden = Scalar(int, _HIDDEN, fixed=Deduced("dispatch.dims[1]"))
    num_experts = MoeDispatchForward.num_experts
    grad_input = Output(FLOAT, "samples hidden", "The gradient of the samples.")

    checks = (
        *_BACKWARD,
        DoneIfEmpty("grad_input"),
        Pointers("grad_input"),
        ClearIf("R == 0", "grad_input"),
        Pointers(),
    )
    example = {**MoeDispatchForward.example, "R": "num_experts * capacity"}
    flops = "samples * (hidden + 8)"
    worst_flops = flops
    differences = (
        "A call refused for a NULL input leaves grad_input alone. The real library has zeroed it by then.",
    )


class MoeDispatchBackwardGate(Operator):
    """Gives the gradient of each gate: its sample's dot product with the slot's gradient, or 0 if it was dropped."""

    indices = MoeDispatchForward.indices
    locations = MoeDispatchForward.locations
    input = MoeDispatchForward.input
    dispatch = MoeDispatchBackwardData.dispatch
    samples = MoeDispatchForward.samples
    capacity = MoeDispatchBackwardData.capacity
    hidden = Scalar(int, _HIDDEN, fixed=Deduced("input.dims[1]"))
    num_experts = MoeDispatchForward.num_experts
    workspace = Workspace(f"4 * {_CORES} if input.rank and 0 < input.dims[0] < {_CORES} else 0")
    grad_gates = Output(FLOAT, "samples", "The gradient of the gates.")

    checks = (*_BACKWARD, DoneIfEmpty("grad_gates"), ClearIf("dispatch.count == 0", "grad_gates"), Pointers())
    example = MoeDispatchBackwardData.example
    queries = (Query("mluOpGetMoeDispatchBackwardGateWorkspaceSize", "input"),)
    flops = "2 * samples * (hidden + 32)"
    worst_flops = flops
