"""A launch that has passed its checks, less its pointers."""

import math
from collections.abc import Sequence
from functools import cache, cached_property

from mlupool_devices.kernels import binding
from mlupool_devices.memory.allocations import Memory
from mlupool_devices.memory.steps import tensor_footprint
from mlupool_devices.memory.temporaries import guess_for
from mlupool_proto.declare import Operator, roofline
from mlupool_proto.declare.expressions import Expression
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types.errors import Error, Fault
from mlupool_proto.types.models import Model
from mlupool_proto.v1.launch_pb2 import Launch

# In FLOPs and bytes together: about a tenth of a millisecond.
TINY = 1 << 20

_expression = cache(Expression)


def decode(launch: Launch, model: Model) -> Operator:
    """Runs the same checks as a client, which the device cannot trust to have run them."""
    operator, message = catalog.open_launch(launch)
    try:
        return operator.checked(operator.decode(message), model)
    except Error as error:
        raise error.within(operator.c_name) from None


def _worst_flops(call: Operator) -> float:
    if call.clears:
        return 0
    bound: float = _expression(call.worst_flops)(vars(call)) if call.worst_flops else math.inf
    return bound


class Signature:
    isolated = False
    """Whether its launches keep apart from the context's float status."""
    weight = 0
    """Roughly the memory that it takes."""
    bound_weight = 0
    """The same once it is bound to arrays, or 0 until then."""
    outgrown = 0
    """The bytes of temporaries that its kernel last ran out of. A later launch starts with more."""

    def __init__(self, call: Operator) -> None:
        self.call = call
        self.specs = call.specs
        self.modules = binding.modules_for(call)
        size = sum(map(tensor_footprint, self.specs.values()))
        self.tiny = call.idle or (size < TINY and size + _worst_flops(call) < TINY)
        """Whether the shapes alone show that the kernel is brief enough to run in the device's own process."""

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.call)

    @cached_property
    def seconds(self) -> float:
        """By the device's model."""
        return roofline.launch_seconds(self.call)

    @cached_property
    def temporaries(self) -> int:
        """A guess, in bytes."""
        return guess_for(self.specs.values())

    @cached_property
    def encoded(self) -> bytes:
        return self.call.encode_launch()

    def pointers(self) -> list[int]:
        """The pointers that the launch came with."""
        return self.call.addresses(vars(self.call))

    def place(self, memory: Memory, pointers: Sequence[int]) -> list[int]:
        """Checks every byte that the launch may touch, and returns the arena offsets of its tensors."""
        call, scope = self.call, vars(self.call)
        by_name = dict(zip(call.pointers, pointers))  # noqa: B905 (faster)
        for workspace in () if call.clears else call.workspaces:
            needed = workspace.size(scope)
            if (given := scope.get(f"{workspace.name}_size", needed)) < needed:
                raise Fault(f"{workspace.name}_size is {given}, but its query gives {needed}")
            if needed > 0:
                memory.resolve(workspace.name, by_name[workspace.name], 0, needed)
        for uses in call.uses:
            for name, pointer, size in scope[uses.name].regions():
                memory.resolve(name, pointer, 0, size)
        offsets = []
        for name, spec in self.specs.items():
            pointer, (low, high) = by_name[call.tensors[name].pointer], spec.reach
            offsets.append(memory.resolve(name, pointer, low, high) if spec.count else 0)
        return offsets
