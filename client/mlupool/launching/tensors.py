"""The bases of the vendor libraries' tensor types."""

from collections.abc import Hashable, Sequence

from mlupool.launching import keys
from mlupool_proto.declare.values import C_INT64S, POINTER
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.layouts import ARRAY
from mlupool_proto.types.tensors import Shape, TensorSpec, tensor_spec


class DeviceTensor:
    """A spec and a device pointer. It does not own the memory, and only a constructor may set its attributes.

    `spec` is None for an absent tensor. A subclass whose checks read more than the spec passes all of that as `key`.
    """

    __slots__ = ("key", "pointer", "spec")

    def __init__(self, spec: TensorSpec | None, pointer: int | None, key: Hashable = None) -> None:
        self.spec = spec
        self.pointer: int = POINTER.accept("the pointer", pointer)
        self.key = keys.intern(type(self).__name__, key or spec, not self.pointer)
        """The tensor's part of a launch's key."""


class FloatTensor(DeviceTensor):
    """Contiguous float32 elements, for the libraries that have no other type and no layouts."""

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
