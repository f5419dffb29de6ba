"""The bytes that a call touches, as its declaration or its arguments give them."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from mlupool.tools.sanitizer.spans import Spans, strided
from mlupool_proto.declare import Operator
from mlupool_proto.declare.parameters import Output, Overwrites
from mlupool_proto.types.dtypes import size_of
from mlupool_proto.types.regions import Region
from mlupool_proto.types.tensors import TensorSpec


class Role(Enum):
    INPUT = auto()
    OUTPUT = auto()
    """Counts as written in full, as which parts of a `partial` or `valid` output are depends on the data."""
    UPDATE = auto()
    """An input that the call overwrites."""
    SCRATCH = auto()
    RESERVE = auto()
    """Memory that a descriptor keeps for its own tables."""


_READERS = (Role.INPUT, Role.UPDATE)
_WRITERS = (Role.OUTPUT, Role.UPDATE, Role.SCRATCH)


class Operand:
    """What a call does behind one pointer, wherever that points."""

    def __init__(self, name: str, role: Role, low: int, high: int, exact: Spans | None) -> None:
        self.name = name
        self.role = role
        self.needs_data = role in _READERS
        self.writes = role in _WRITERS
        self.verb = "writes" if self.writes else "reads"
        self.is_watched = False
        """Whether the device looks through all that it writes for NaN and infinity."""
        self.is_exact = exact is not None
        """False if the strides make too many runs. `spans` then includes the gaps, and only bounds are checked."""
        self.spans = Spans(low, high) if exact is None else exact.shifted(low)


def block(name: str, role: Role, size: int) -> Operand:
    return Operand(name, role, 0, size, Spans(0, size))


def rows(name: str, role: Role, region: Region) -> Operand:
    return Operand(name, role, 0, region.span, strided(region.size, [(region.pitch, region.rows)]))


class OperandAt(NamedTuple):
    operand: Operand
    pointer: int


class Footprint:
    """The operands of a checked launch, which are the same whatever its pointers."""

    def __init__(self, call: Operator) -> None:
        scope = vars(call)
        self.operands = {one.name: one for one in _tensors(call)}
        self.shortfalls: list[tuple[Operand, int]] = []
        """Each workspace whose size argument is below what its size query gives, with the size that it needs."""
        for workspace in () if call.clears else call.workspaces:
            if (needed := int(workspace.size(scope))) > 0:
                size = min(needed, scope.get(f"{workspace.name}_size", needed))
                operand = self.operands[workspace.name] = block(workspace.name, Role.SCRATCH, size)
                if size < needed:
                    self.shortfalls.append((operand, needed))
        self.reserves = [
            OperandAt(block(name, Role.RESERVE, size), pointer)
            for uses in call.uses
            for name, pointer, size in scope[uses.name].regions()
            if size
        ]
        self.in_place = {
            (input, output)
            for input in call.in_place
            for output in call.outputs
            if call.works_in_place(scope[input], scope[output])
        }
        """The pairs of an input and an output that may have the same pointer."""

    def place(self, pointers: dict[str, int]) -> list[OperandAt]:
        return [OperandAt(one, pointers[name]) for name, one in self.operands.items()] + self.reserves


def _tensors(call: Operator) -> Iterator[Operand]:
    """The operand of each tensor. An overwritten input comes twice, and its later entry must win."""
    for name, spec in call.specs.items():
        if spec.count:
            tensor = call.tensors[name]
            role = Role.OUTPUT if name in call.outputs else Role.INPUT
            operand = _tensor(tensor.pointer, Role.UPDATE if isinstance(tensor, Overwrites) else role, spec)
            operand.is_watched = isinstance(tensor, Output) and not tensor.valid and operand.is_exact
            yield operand


def _tensor(name: str, role: Role, spec: TensorSpec) -> Operand:
    size = size_of(spec.dtype)
    axes = [(size * stride, extent) for stride, extent in zip(spec.strides, spec.dims, strict=True)]
    return Operand(name, role, *spec.reach, strided(size, axes))
