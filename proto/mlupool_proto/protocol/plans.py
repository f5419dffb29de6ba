"""What a `Call` command takes and gives, which the caller and the device must see alike."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlupool_proto.declare import Operator
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.types import dtypes
from mlupool_proto.types.tensors import Shape, TensorSpec


class Returned(NamedTuple):
    """An output that the caller gets."""

    name: str
    spec: TensorSpec
    valid: str | None
    """The name of the count that gives its length along `axis`, if the data decides that."""
    axis: int
    member_of: str | None = None
    """The list that it is in, if any."""

    @property
    def dtype(self) -> np.dtype[Any]:
        """The NumPy dtype. A device must not ask for it, as bfloat16 needs an import that would stall the device."""
        return dtypes.to_numpy(self.spec.dtype)

    def cut(self, count: int) -> Shape:
        dims = self.spec.dims
        return (*dims[: self.axis], count, *dims[self.axis + 1 :])


class Plan:
    """The operands of a checked call, in the command's order, and the outputs that the caller gets."""

    def __init__(self, call: Operator) -> None:
        scope = vars(call)
        self.call = call
        self.operands = call.specs
        self.returned = [
            Returned(one.name, spec, one.valid, one.cut_axis(scope), one.member_of)
            for output in array_form(type(call)).results
            for one, spec in output.spread(scope[output.name])
            if spec is not None
        ]

    def shapes(self, counts: Iterable[int]) -> list[Shape]:
        """The shapes of `returned`, given Result.counts. A call with nothing to do has no counts."""
        counts = iter(counts)
        return [one.cut(next(counts, 0)) if one.valid else one.spec.dims for one in self.returned]

    def blank(self, output: Returned) -> NDArray[Any]:
        """The element that fills a result of a call with nothing to do."""
        return np.array(self.call.outputs[output.name].blank(vars(self.call)), output.dtype)

    def idle_results(self) -> list[NDArray[Any]]:
        """The results of a call with nothing to do, as read-only arrays that take no memory."""
        return [
            np.broadcast_to(self.blank(one), shape)
            for one, shape in zip(self.returned, self.shapes([]), strict=True)
        ]
