"""Tensor descriptors. They live in the client, and store even shapes that no operator would take."""

import ctypes
from collections.abc import Sequence

from mlupool.mluop.objects import Opaque, as_member, at_least, first, live
from mlupool.mluop.statuses import SUCCESS, library_call, status_of
from mlupool_proto.declare.values import C_FLOAT, C_INT, C_INT64S, C_INTS, ValueType
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.enums import DataType, PointerMode, Status, TensorLayout
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.layouts import ARRAY
from mlupool_proto.types.tensors import Shape, TensorSpec, tensor_spec, unset_spec

__all__ = [
    "TensorDescriptor",
    "mluOpCreateTensorDescriptor",
    "mluOpDestroyTensorDescriptor",
    "mluOpGetTensorDescriptor",
    "mluOpGetTensorDescriptorEx",
    "mluOpGetTensorDescriptorEx_v2",
    "mluOpGetTensorDescriptorOnchipDataType",
    "mluOpGetTensorDescriptorPointerMode",
    "mluOpGetTensorDescriptorPosition",
    "mluOpGetTensorDescriptorPositionAndScale",
    "mluOpGetTensorDescriptorPositionScaleAndOffset",
    "mluOpGetTensorDescriptor_v2",
    "mluOpGetTensorElementNum",
    "mluOpResetTensorDescriptor",
    "mluOpSetTensorDescriptor",
    "mluOpSetTensorDescriptorDim",
    "mluOpSetTensorDescriptorDim_v2",
    "mluOpSetTensorDescriptorEx",
    "mluOpSetTensorDescriptorEx_v2",
    "mluOpSetTensorDescriptorOnchipDataType",
    "mluOpSetTensorDescriptorPointerMode",
    "mluOpSetTensorDescriptorPosition",
    "mluOpSetTensorDescriptorPositionAndScale",
    "mluOpSetTensorDescriptorPositionScaleAndOffset",
    "mluOpSetTensorDescriptor_v2",
]

Ints = Sequence[int] | None

_NEW = unset_spec(ARRAY, FLOAT, DataType.MLUOP_DTYPE_INVALID)
_ROW_MAJOR: Sequence[int] = range(0)


class TensorDescriptor(Opaque):
    """An mluOpTensorDescriptor_t."""

    __slots__ = ("offset", "pointer_mode", "position", "scale", "value")

    def __init__(self) -> None:
        self.reset()
        super().__init__()

    def reset(self) -> None:
        self.value = _NEW
        self.pointer_mode: int = PointerMode.MLUOP_POINTER_MODE_DEVICE
        self.position, self.scale, self.offset = 0, 1.0, 0

    def set(
        self, layout: int, dtype: int, rank: int, dims: Ints, kind: ValueType, strides: Ints = _ROW_MAJOR
    ) -> None:
        layout, dtype = at_least("layout", layout, 0), at_least("dtype", dtype, 0)
        try:
            shape = self.shape(rank, dims, kind)
            steps = (
                first("dimStride", strides, len(shape), kind) if strides is not _ROW_MAJOR and shape else None
            )
        except Refused:
            self.retype(layout, dtype, self.value.onchip_dtype)  # The real library has stored these by now.
            raise
        self.value = tensor_spec(layout, dtype, shape, steps, self.value.onchip_dtype)

    def shape(self, rank: int, dims: Ints, kind: ValueType) -> Shape:
        if at_least("dimNb", rank, 0):
            return first("dimSize", dims, rank, kind)
        if self.pointer_mode != PointerMode.MLUOP_POINTER_MODE_HOST:
            raise Refused("dimNb is 0, which needs the pointer mode to be MLUOP_POINTER_MODE_HOST")
        return ()

    def reshape(self, dims: Shape) -> None:
        self.value = tensor_spec(self.value.layout, self.value.dtype, dims, None, self.value.onchip_dtype)

    def retype(self, layout: int, dtype: int, onchip_dtype: int) -> None:
        old = self.value
        if old.rank or old.count:
            self.value = tensor_spec(layout, dtype, old.dims, old.strides, onchip_dtype)
        else:
            self.value = unset_spec(layout, dtype, onchip_dtype)

    def quantize(self, position: int, scale: float, offset: int) -> None:
        accepted = (
            C_INT.accept("position", position),
            C_FLOAT.accept("scale", scale),
            C_INT.accept("offset", offset),
        )
        self.position, self.scale, self.offset = accepted


def _live(desc: object) -> TensorDescriptor:
    return live("desc", desc, TensorDescriptor)


def _head(spec: TensorSpec) -> tuple[Status, int, int, int]:
    return SUCCESS, as_member(TensorLayout, spec.layout), as_member(DataType, spec.dtype), spec.rank


def _narrowed(numbers: Shape) -> list[int]:
    return [ctypes.c_int32(number).value for number in numbers]


def mluOpCreateTensorDescriptor() -> tuple[Status, TensorDescriptor]:
    """Makes a descriptor of float, in the layout ARRAY, with no axes and no elements."""
    return SUCCESS, TensorDescriptor()


@library_call()
def mluOpDestroyTensorDescriptor(desc: TensorDescriptor | None) -> Status:
    """Ends the descriptor's life. Work that was queued with it still runs."""
    _live(desc).end()
    return SUCCESS


@library_call()
def mluOpResetTensorDescriptor(desc: TensorDescriptor | None) -> Status:
    """Makes the descriptor as new."""
    _live(desc).reset()
    return SUCCESS


@library_call()
def mluOpSetTensorDescriptor(
    desc: TensorDescriptor | None,
    layout: TensorLayout | int,
    dtype: DataType | int,
    dimNb: int,
    dimSize: Ints,
) -> Status:
    """Describes a row-major tensor."""
    _live(desc).set(layout, dtype, dimNb, dimSize, C_INTS)
    return SUCCESS


@library_call()
def mluOpSetTensorDescriptor_v2(
    desc: TensorDescriptor | None,
    layout: TensorLayout | int,
    dtype: DataType | int,
    dimNb: int,
    dimSize: Ints,
) -> Status:
    """Describes a row-major tensor, with 64-bit extents."""
    _live(desc).set(layout, dtype, dimNb, dimSize, C_INT64S)
    return SUCCESS


@library_call()
def mluOpSetTensorDescriptorEx(
    desc: TensorDescriptor | None,
    layout: TensorLayout | int,
    dtype: DataType | int,
    dimNb: int,
    dimSize: Ints,
    dimStride: Ints,
) -> Status:
    """Describes a tensor with strides, which count elements."""
    _live(desc).set(layout, dtype, dimNb, dimSize, C_INTS, dimStride)
    return SUCCESS


@library_call()
def mluOpSetTensorDescriptorEx_v2(
    desc: TensorDescriptor | None,
    layout: TensorLayout | int,
    dtype: DataType | int,
    dimNb: int,
    dimSize: Ints,
    dimStride: Ints,
) -> Status:
    """Describes a tensor with 64-bit extents and strides."""
    _live(desc).set(layout, dtype, dimNb, dimSize, C_INT64S, dimStride)
    return SUCCESS


@library_call()
def mluOpSetTensorDescriptorDim(desc: TensorDescriptor | None, dimNb: int, dimSize: Ints) -> Status:
    """Sets the shape alone, with row-major strides."""
    desc = _live(desc)
    desc.reshape(desc.shape(dimNb, dimSize, C_INTS))
    return SUCCESS


@library_call()
def mluOpSetTensorDescriptorDim_v2(desc: TensorDescriptor | None, dimNb: int, dimSize: Ints) -> Status:
    """Sets the shape alone, with 64-bit extents. No axes means one element."""
    desc = _live(desc)
    desc.reshape(desc.shape(dimNb, dimSize, C_INT64S) if at_least("dimNb", dimNb, 0) else ())
    return SUCCESS


@library_call(0, 0, 0, None)
def mluOpGetTensorDescriptor(desc: TensorDescriptor | None) -> tuple[Status, int, int, int, list[int]]:
    """Gives the layout, dtype, rank and extents, which are cut to 32 bits."""
    spec = _live(desc).value
    return *_head(spec), _narrowed(spec.dims)


@library_call(0, 0, 0, None)
def mluOpGetTensorDescriptor_v2(desc: TensorDescriptor | None) -> tuple[Status, int, int, int, list[int]]:
    """Gives the layout, dtype, rank and extents."""
    spec = _live(desc).value
    return *_head(spec), list(spec.dims)


@library_call(0, 0, 0, None, None)
def mluOpGetTensorDescriptorEx(
    desc: TensorDescriptor | None,
) -> tuple[Status, int, int, int, list[int], list[int]]:
    """Gives the layout, dtype, rank, extents and strides, which are cut to 32 bits."""
    spec = _live(desc).value
    return *_head(spec), _narrowed(spec.dims), _narrowed(spec.strides)


@library_call(0, 0, 0, None, None)
def mluOpGetTensorDescriptorEx_v2(
    desc: TensorDescriptor | None,
) -> tuple[Status, int, int, int, list[int], list[int]]:
    """Gives the layout, dtype, rank, extents and strides."""
    spec = _live(desc).value
    return *_head(spec), list(spec.dims), list(spec.strides)


def mluOpGetTensorElementNum(desc: TensorDescriptor | None) -> int:
    """The product of the extents. There is no status: a bad descriptor is logged, and gives 0."""
    try:
        return _live(desc).value.count % 2**64
    except Refused as error:
        status_of("mluOpGetTensorElementNum", error)
        return 0


@library_call()
def mluOpSetTensorDescriptorPointerMode(
    desc: TensorDescriptor | None, pointer_mode: PointerMode | int
) -> Status:
    """Stores whether the data is on the host, which allows a descriptor with no axes."""
    desc = _live(desc)
    desc.pointer_mode = at_least("pointer_mode", pointer_mode, 0)
    return SUCCESS


@library_call(0)
def mluOpGetTensorDescriptorPointerMode(desc: TensorDescriptor | None) -> tuple[Status, int]:
    """Gives the pointer mode, which starts as device."""
    return SUCCESS, as_member(PointerMode, _live(desc).pointer_mode)


@library_call()
def mluOpSetTensorDescriptorOnchipDataType(
    desc: TensorDescriptor | None, onchip_dtype: DataType | int
) -> Status:
    """Stores the type to compute in, which the input of an FFT needs."""
    desc = _live(desc)
    desc.retype(desc.value.layout, desc.value.dtype, C_INT.accept("onchip_dtype", onchip_dtype))
    return SUCCESS


@library_call(0)
def mluOpGetTensorDescriptorOnchipDataType(desc: TensorDescriptor | None) -> tuple[Status, int]:
    """Gives the type to compute in, which starts as invalid."""
    return SUCCESS, as_member(DataType, _live(desc).value.onchip_dtype)


@library_call()
def mluOpSetTensorDescriptorPosition(desc: TensorDescriptor | None, position: int) -> Status:
    """Stores the position of a quantization, which no operator reads."""
    desc = _live(desc)
    desc.quantize(position, desc.scale, desc.offset)
    return SUCCESS


@library_call()
def mluOpSetTensorDescriptorPositionAndScale(
    desc: TensorDescriptor | None, position: int, scale: float
) -> Status:
    """Stores the position and scale of a quantization."""
    desc = _live(desc)
    desc.quantize(position, scale, desc.offset)
    return SUCCESS


@library_call()
def mluOpSetTensorDescriptorPositionScaleAndOffset(
    desc: TensorDescriptor | None, position: int, scale: float, offset: int
) -> Status:
    """Stores the position, scale and offset of a quantization."""
    _live(desc).quantize(position, scale, offset)
    return SUCCESS


@library_call(0)
def mluOpGetTensorDescriptorPosition(desc: TensorDescriptor | None) -> tuple[Status, int]:
    """Gives the position, which starts as 0."""
    return SUCCESS, _live(desc).position


@library_call(0, 0.0)
def mluOpGetTensorDescriptorPositionAndScale(desc: TensorDescriptor | None) -> tuple[Status, int, float]:
    """Gives the position and the scale, which starts as 1."""
    desc = _live(desc)
    return SUCCESS, desc.position, desc.scale


@library_call(0, 0.0, 0)
def mluOpGetTensorDescriptorPositionScaleAndOffset(
    desc: TensorDescriptor | None,
) -> tuple[Status, int, float, int]:
    """Gives the position, the scale and the offset, which starts as 0."""
    desc = _live(desc)
    return SUCCESS, desc.position, desc.scale, desc.offset
