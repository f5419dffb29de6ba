"""An index vector together with the axis that it indexes."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from mlupool.launching.tensors import DeviceTensor
from mlupool.megdnn.tensors import TensorLayout, TensorND
from mlupool_proto.declare.values import C_INT
from mlupool_proto.types.errors import Refused

__all__ = ["AxisIndexer", "AxisIndexerLayoutOnly", "IndexDesc", "IndexDescLayoutOnly"]


class AxisIndexer(DeviceTensor):
    """An index vector and its axis. Like a tensor, it is immutable."""

    __slots__ = ("_axis", "_vec")

    def __init__(self, axis: int, vec: TensorND) -> None:
        if not isinstance(vec, TensorND):
            raise Refused(f"vec is {vec!r:.80}, but must be a TensorND")
        self._axis: int = C_INT.accept("axis", axis)
        self._vec = vec
        super().__init__(vec.spec, vec.pointer, (self._axis, vec.key))

    @property
    def axis(self) -> int:
        return self._axis

    @property
    def vec(self) -> TensorND:
        return self._vec

    def __repr__(self) -> str:
        return f"AxisIndexer({self.axis}, {self.vec})"


class AxisIndexerLayoutOnly(NamedTuple):
    axis: int
    layout: TensorLayout


IndexDesc: TypeAlias = Sequence[AxisIndexer]
IndexDescLayoutOnly: TypeAlias = Sequence[AxisIndexerLayoutOnly]
