"""What MegDNN's declarations share."""

from collections.abc import Sequence
from typing import ClassVar

from mlupool_proto.declare import Countable, Inputs, Need, Operator, Scope, term
from mlupool_proto.declare.parameters import Tensor
from mlupool_proto.declare.rules import OfEachTensor
from mlupool_proto.types.tensors import TensorSpec

MAX_NDIM = 7


class MegDnnOperator(Operator):
    """Lists the arguments of `exec` but the workspace, and after the last tensor the fields of `Param`."""

    names: ClassVar[Sequence[str]] = ()
    """The header's name for the class and then its aliases, unless that is only the declaration's name."""
    by_hand: ClassVar[Sequence[str] | None] = None
    """If a subclass in `mlupool.megdnn` completes the generated class, the methods that it replaces.

    They are then generated with an underscore in front, for it to call. The subclass declares the aliases.
    """
    deducible: ClassVar[bool] = True
    """Whether the class can have a `deduce_layout`, as far as the parameters do not show it."""
    may_be_quantised: ClassVar[bool] = False
    """Whether it only moves bits, so that all its tensors but the indices may have one quantised type."""


class Indexers(Inputs):
    """The vectors of an IndexDesc. Their axes are the setting `axes`."""


@term
def is_apart(tensor: TensorSpec) -> bool:
    """Whether each axis steps past all that the axes with shorter steps reach, so that no two elements meet."""
    reach = 1
    for step, extent in sorted(zip(map(abs, tensor.strides), tensor.dims, strict=True)):
        if extent > 1 and step < reach:
            return not tensor.count
        reach += step * (extent - 1)
    return True


class Apart(OfEachTensor):
    summary = "strides that keep the elements apart"

    def _condition(self, tensor: Tensor) -> str:
        return f"{tensor.name}.contiguous or is_apart({tensor.name})"

    def _fault(self, tensor: Tensor, spec: TensorSpec, scope: Scope) -> str:
        return f"has shape {spec.dims} and strides {spec.strides}, but must not overlap itself"


HOLDABLE = Need("dst.count < 2**48", "no device holds a larger result")
"""A check on the result's size, for an operator whose settings multiply it."""


class Bounded(Countable):
    summary = "fewer than 2^31 elements where strides repeat them"

    def _condition(self, tensor: Tensor) -> str:
        return f"{super()._condition(tensor)} or not {tensor.name}.crowded"


class Ndims(OfEachTensor):
    summary = f"ranks from 1 to {MAX_NDIM}"

    def _condition(self, tensor: Tensor) -> str:
        return f"1 <= {tensor.name}.rank <= {MAX_NDIM}"

    def _fault(self, tensor: Tensor, spec: TensorSpec, scope: Scope) -> str:
        return f"has shape {spec.dims}, but must have 1 to {MAX_NDIM} axes"
