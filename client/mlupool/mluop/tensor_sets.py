"""Tensor sets: a grid of descriptors whose data lies end to end in one allocation."""

import ctypes
from collections import defaultdict

from mlupool.mluop.objects import Opaque, at_least, first, live
from mlupool.mluop.statuses import SUCCESS, library_call
from mlupool.mluop.tensors import Ints, TensorDescriptor
from mlupool_proto.declare.values import C_INT, C_INTS, POINTER
from mlupool_proto.types.enums import DataType, Status, TensorLayout
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import Shape

__all__ = [
    "TensorSetDescriptor",
    "mluOpCreateTensorSetDescriptor",
    "mluOpDestroyTensorSetDescriptor",
    "mluOpGetTensorAndDataFromTensorSet",
    "mluOpGetTensorSetDescriptor",
    "mluOpGetTensorSetDescriptorSize",
    "mluOpInitTensorSetMemberDescriptor",
    "mluOpInitTensorSetMemberDescriptorPositionAndScale",
]


class TensorSetDescriptor(Opaque):
    """An mluOpTensorSetDescriptor_t."""

    __slots__ = ("dims", "value")

    def __init__(self, dims: Shape) -> None:
        self.dims = dims
        self.value: defaultdict[Shape, TensorDescriptor] = defaultdict(TensorDescriptor)
        """The members that have been used, by index."""
        super().__init__()

    def end(self) -> None:
        for member in self.value.values():
            if hasattr(member, "value"):
                member.end()
        super().end()

    def index(self, setDimNb: int, tensorIndex: Ints) -> Shape:
        if C_INT.accept("setDimNb", setDimNb) != len(self.dims):
            raise Refused(f"setDimNb is {setDimNb}, but the set has {len(self.dims)} axes")
        index = first("tensorIndex", tensorIndex, setDimNb, C_INTS)
        if not all(0 <= place < extent for place, extent in zip(index, self.dims, strict=True)):
            raise Refused(f"tensorIndex is {index}, but the set has shape {self.dims}")
        return index

    def member(self, index: Shape) -> TensorDescriptor:
        return live(f"the member at {index}", self.value[index], TensorDescriptor)

    def bytes_before(self, stop: Shape | None) -> int:
        """The bytes of the members before an index, in row-major order, which is how tuples compare."""
        return sum(self.member(index).value.bytes for index in self.value if stop is None or index < stop)


def _live(tensorSetDesc: object) -> TensorSetDescriptor:
    return live("tensorSetDesc", tensorSetDesc, TensorSetDescriptor)


@library_call(None)
def mluOpCreateTensorSetDescriptor(setDimNb: int, setDimSize: Ints) -> tuple[Status, TensorSetDescriptor]:
    """Makes a set of this shape, whose members are new descriptors."""
    dims = first("setDimSize", setDimSize, at_least("setDimNb", setDimNb, 0), C_INTS)
    return SUCCESS, TensorSetDescriptor(tuple(at_least("an extent in setDimSize", one, 0) for one in dims))


@library_call(0, None)
def mluOpGetTensorSetDescriptor(tensorSetDesc: TensorSetDescriptor | None) -> tuple[Status, int, list[int]]:
    """Gives the rank and shape of the set."""
    dims = _live(tensorSetDesc).dims
    return SUCCESS, len(dims), list(dims)


@library_call()
def mluOpDestroyTensorSetDescriptor(tensorSetDesc: TensorSetDescriptor | None) -> Status:
    """Ends the life of the set and of its members."""
    _live(tensorSetDesc).end()
    return SUCCESS


@library_call()
def mluOpInitTensorSetMemberDescriptor(
    tensorSetDesc: TensorSetDescriptor | None,
    setDimNb: int,
    tensorIndex: Ints,
    layout: TensorLayout | int,
    dtype: DataType | int,
    dimNb: int,
    dimSize: Ints,
) -> Status:
    """Describes one member, as mluOpSetTensorDescriptor does."""
    tensors = _live(tensorSetDesc)
    tensors.member(tensors.index(setDimNb, tensorIndex)).set(layout, dtype, dimNb, dimSize, C_INTS)
    return SUCCESS


@library_call()
def mluOpInitTensorSetMemberDescriptorPositionAndScale(
    tensorSetDesc: TensorSetDescriptor | None, setDimNb: int, tensorIndex: Ints, position: int, scale: float
) -> Status:
    """Stores one member's position and scale."""
    tensors = _live(tensorSetDesc)
    member = tensors.member(tensors.index(setDimNb, tensorIndex))
    member.quantize(position, scale, member.offset)
    return SUCCESS


@library_call(0)
def mluOpGetTensorSetDescriptorSize(tensorSetDesc: TensorSetDescriptor | None) -> tuple[Status, int]:
    """Gives the bytes of all the members, cut to 32 bits."""
    return SUCCESS, ctypes.c_int32(_live(tensorSetDesc).bytes_before(None)).value


@library_call(None, None)
def mluOpGetTensorAndDataFromTensorSet(
    tensorSetDesc: TensorSetDescriptor | None, setDimNb: int, tensorIndex: Ints, data: int | None
) -> tuple[Status, TensorDescriptor, int]:
    """Gives one member's descriptor, and its address if the set's data starts at `data`."""
    tensors = _live(tensorSetDesc)
    index = tensors.index(setDimNb, tensorIndex)
    return SUCCESS, tensors.member(index), POINTER.accept("data", data) + tensors.bytes_before(index)
