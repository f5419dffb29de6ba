"""A signature is a launch that has passed its checks, less its pointers: an operator, its settings and its shapes."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from mlupool_devices.kernels import binding
from mlupool_devices.launching.caches import Budget, Cache
from mlupool_devices.launching.operands import Operands
from mlupool_devices.memory.steps import tensor_footprint
from mlupool_devices.memory.temporaries import guess_for
from mlupool_proto.declare import Operator, roofline
from mlupool_proto.declare.expressions import Expression
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types.errors import Error, Fault
from mlupool_proto.types.limits import KIB
from mlupool_proto.types.models import Model
from mlupool_proto.v1.launch_pb2 import Launch

K = TypeVar("K")

TINY = 1 << 20
"""The most FLOPs and bytes together of a kernel that runs in the device's own process: about 0.1 ms."""

Resolve = Callable[[str, int, int, int], int]
"""As `Memory.resolve`."""

_expression = cache(Expression)


def _places(call: Operator | type[Operator]) -> dict[str, int]:
    """Which of a launch's pointers belongs to each tensor."""
    places = {name: place for place, name in enumerate(call.pointers)}
    return {name: places[tensor.pointer] for name, tensor in call.tensors.items()}


_places_by_operator: Callable[[Any], dict[str, int]] = cache(_places)


def decode(launch: Launch, model: Model, on_arrays: bool = False) -> "Signature":
    """Runs the same checks as a client, which the device cannot trust to have run them."""
    operator, message = catalog.open_launch(launch)
    try:
        return Signature(operator.checked(operator.decode(message), model, on_arrays), launch.ByteSize())
    except Error as error:
        raise error.within(operator.c_name) from None


class Signature:
    """A checked call, and all that the device derives from it once for every launch that shares it."""

    isolated = False
    """True if its launches neither see nor change the context's float status."""
    bound_size = 0
    """Roughly the bytes of memory that one of its bound kernels takes, or 0 until one is cached."""
    is_cached = False
    """True while a `SignatureCache` has it. Only then may other caches keep what is made from it."""
    is_loaded = False
    """True once it is known to be tiny, with its modules loaded in the device's process."""
    queued = 0
    """How many tasks in backlogs hold it. Its size counts against the tenant once."""
    operands: Operands | None = None
    """As its latest `call` passed them."""
    outgrown = 0
    """The bytes of temporaries that its kernel last ran out of. A later launch starts with more."""

    def __init__(self, call: Operator, encoded_bytes: int = 0) -> None:
        """`encoded_bytes` is the size of its shapes and settings in a message."""
        self.call = call
        self.size = KIB + 512 * len(call.tensors) + 16 * encoded_bytes
        """Roughly the bytes of memory that it takes."""
        self.specs = call.specs
        self.modules = binding.modules_for(call)
        self._ranges: list[tuple[str, int, tuple[int, int]]] = []
        """For each tensor: its name, which pointer is its own, and the bytes from there that it spans."""
        cost, places = 0.0, _places(call) if call.lists else _places_by_operator(type(call))
        for name, spec in call.specs.items():
            self._ranges.append((name, places[name], spec.reach))
            cost += spec.bytes if spec.contiguous else tensor_footprint(spec)
        if cost < TINY and not (call.clears or call.idle):
            cost += _expression(call.worst_flops)(vars(call)) if call.worst_flops else math.inf
        self.tiny = call.idle or cost < TINY
        """True if the shapes alone show that the kernel is brief enough to run in the device's own process."""

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.call)

    @cached_property
    def seconds(self) -> float:
        """How long a launch takes on the modelled hardware."""
        return roofline.launch_seconds(self.call)

    @cached_property
    def temporaries(self) -> int:
        """A guess at the bytes that the kernel allocates."""
        return guess_for(self.specs.values())

    @cached_property
    def encoded(self) -> bytes:
        return self.call.encode_launch()

    def place(self, resolve: Resolve, pointers: Sequence[int]) -> list[int]:
        """Checks every byte that a launch may touch, and returns the arena offsets of its tensors."""
        if self.call.workspaces or self.call.uses:
            self._check_other_memory(resolve, pointers)
        offsets = []
        for name, place, (low, high) in self._ranges:
            offsets.append(resolve(name, pointers[place], low, high) if low < high else 0)
        return offsets

    def _check_other_memory(self, resolve: Resolve, pointers: Sequence[int]) -> None:
        """Workspaces, and what descriptors point to. No kernel here touches them, but the hardware's would."""
        call, scope = self.call, vars(self.call)
        for workspace in () if call.clears else call.workspaces:
            needed = workspace.size(scope)
            if (given := scope.get(f"{workspace.name}_size", needed)) < needed:
                raise Fault(f"{workspace.name}_size is {given}, but its query gives {needed}")
            if needed > 0:
                resolve(workspace.name, pointers[call.pointers.index(workspace.name)], 0, needed)
        for uses in call.uses:
            for name, pointer, size in scope[uses.name].regions():
                resolve(name, pointer, 0, size)


class SignatureCache(Generic[K]):
    """Signatures by a key. When one goes, so does all that the `dependents` made from it."""

    def __init__(self, budget: Budget, *dependents: Callable[[Hashable], None]) -> None:
        self.cache: Cache[K, Signature] = Cache(budget, on_drop=self._drop)
        self._dependents = dependents

    def keep(self, key: K, signature: Signature) -> Signature:
        signature.is_cached = self.cache.put(key, signature, signature.size)
        return signature

    def _drop(self, key: K) -> None:
        (signature := self.cache.entries[key]).is_cached = False
        for drop_made_from in self._dependents:
            drop_made_from(signature)
