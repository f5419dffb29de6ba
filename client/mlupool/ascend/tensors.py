"""Stands in for the graph engine's tensors, which the header does not define."""

from collections.abc import Sequence

from mlupool.launching.tensors import FloatTensor
from mlupool_proto.libraries.ascend.status.flags import FLAG_LENGTH

__all__ = ["Tensor"]


class Tensor(FloatTensor):
    """Float32 elements at a device pointer. A flag has eight."""

    __slots__ = ()

    def __init__(self, data: int | None, shape: Sequence[int] = (FLAG_LENGTH,)) -> None:
        super().__init__(data, shape)
