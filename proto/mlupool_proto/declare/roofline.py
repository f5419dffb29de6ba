"""How long a model of device takes for a launch or a copy. It is an estimate; docs/timing.md has its error."""

from functools import cache
from typing import NamedTuple

from mlupool_proto.declare import Operator
from mlupool_proto.declare.expressions import Expression
from mlupool_proto.types import dtypes
from mlupool_proto.types.models import Model

_HALVES = {dtypes.HALF, dtypes.BFLOAT16, dtypes.COMPLEX_HALF}
_SINGLES = {dtypes.FLOAT, dtypes.COMPLEX_FLOAT}

_expression = cache(Expression)


class Cost(NamedTuple):
    flops: float
    """In operations on float32. One on a 16-bit float counts as half."""
    bytes: int
    on_matrix_unit: bool = False


def cost_of(call: Operator) -> Cost:
    """The work of a call, assuming that each tensor is read or written once."""
    specs = call.specs.values()
    size = sum(spec.bytes for spec in specs)
    if call.clears:
        return Cost(0, size)
    flops = max(_expression(call.device_flops or call.flops)(vars(call)), 0)
    first_float = next((spec.dtype for spec in specs if spec.dtype in _HALVES | _SINGLES), None)
    return Cost(flops / 2 if first_float in _HALVES else flops, size, call.on_matrix_unit)


def seconds(cost: Cost, model: Model) -> float:
    peak = model.matrix_flops if cost.on_matrix_unit else model.vector_flops
    return model.launch_overhead + max(
        cost.flops / (peak * model.compute_efficiency),
        cost.bytes / (model.memory_bandwidth * model.memory_efficiency),
    )


def launch_seconds(call: Operator) -> float:
    """The time on the model that the call was checked for. A call with nothing to do takes none."""
    return 0.0 if call.idle else seconds(cost_of(call), call.device)


def link_seconds(size: int, model: Model) -> float:
    """How long a copy of this size to or from the host occupies the bus."""
    return size / model.link_bandwidth
