"""The tensor type of libraries that have only float32, and no layouts."""

from collections.abc import Sequence

from mlupool.launching.launches import Placed
from mlupool_proto.declare.values import C_INT64S
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.layouts import ARRAY
from mlupool_proto.types.tensors import Shape, TensorSpec, tensor_spec


class FloatTensor(Placed):
    """Contiguous float32 elements at a device pointer."""

    __slots__ = ()
    spec: TensorSpec

    def __init__(self, data: int | None, shape: Sequence[int]) -> None:
        super().__init__(float_spec(shape), data)

    @property
    def data(self) -> int:
        return self.pointer

    @property
    def shape(self) -> Shape:
        return self.spec.dims

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.data:#x}, {self.shape})"


def float_spec(shape: Sequence[int]) -> TensorSpec:
    if (dims := C_INT64S.accept("shape", shape)) is None:
        raise Refused("shape is None, but must be a sequence of integers")
    return tensor_spec(ARRAY, FLOAT, dims, None, 0)
