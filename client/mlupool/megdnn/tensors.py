"""Layouts and tensors. Both are immutable, which lets a repeated `exec` skip its checks."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from mlupool.launching.tensors import DeviceTensor
from mlupool.megdnn.dtype import DType, Float32
from mlupool_proto.declare.values import C_INT64S
from mlupool_proto.libraries.megdnn.operators import MAX_NDIM, is_apart
from mlupool_proto.libraries.megdnn.types import STORED_AS, DTypeEnum
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.layouts import ARRAY
from mlupool_proto.types.tensors import Shape, TensorSpec, merged, tensor_spec

__all__ = ["DType", "DTypeEnum", "TensorFormat", "TensorLayout", "TensorND", "TensorShape", "Workspace"]

TensorShape: TypeAlias = Sequence[int]

_FLOAT32 = Float32()


@dataclass(frozen=True)
class TensorFormat:
    """The default format, or an image whose rows begin at an axis. Rows have no pitch here, so layouts need none."""

    align_axis: int | None = None

    def is_default(self) -> bool:
        return self.align_axis is None


@dataclass(frozen=True, init=False)
class TensorLayout:
    """A shape, a type, and strides in elements, which may be 0 or negative. No axes means no tensor."""

    MAX_NDIM = MAX_NDIM

    shape: Shape
    dtype: DType
    stride: Shape
    spec: TensorSpec = field(compare=False, repr=False)

    def __init__(
        self, shape: TensorShape = (), dtype: DType = _FLOAT32, stride: Sequence[int] | None = None
    ) -> None:
        dims, steps = C_INT64S.accept("shape", shape) or (), C_INT64S.accept("stride", stride)
        if not isinstance(dtype, DType):
            raise Refused(f"dtype is {dtype!r:.80}, but must be a DType, such as megdnn.dtype.Float32()")
        if len(dims) > MAX_NDIM or min(dims, default=0) < 0:
            raise Refused(f"shape is {dims}, but must have at most {MAX_NDIM} axes and no negative extent")
        if steps is not None and len(steps) != len(dims):
            raise Refused(f"stride is {steps}, but must have one entry for each axis of {dims}")
        spec = tensor_spec(ARRAY, STORED_AS[dtype.enumv], dims, steps, 0)
        vars(self).update(shape=dims, dtype=dtype, stride=spec.strides, spec=spec)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def total_nr_elems(self) -> int:
        return self.spec.count if self.shape else 0

    def is_contiguous(self) -> bool:
        return self.spec.contiguous

    def is_non_overlapping_strong(self) -> bool:
        return is_apart(self.spec)

    def dimshuffle(self, dims: Sequence[int]) -> "TensorLayout":
        """The layout with these axes in this order."""
        if not all(0 <= axis < self.ndim for axis in dims):
            raise Refused(f"dims is {dims}, but must be axes of {self.shape}")
        return TensorLayout(
            [self.shape[axis] for axis in dims], self.dtype, [self.stride[axis] for axis in dims]
        )

    def collapse_contiguous(self) -> "TensorLayout":
        """The same elements in the same order, with the fewest axes."""
        axes = merged(zip(self.shape, self.stride, strict=True)) or [(1, 1)] * bool(self.shape)
        return TensorLayout([extent for extent, _ in axes], self.dtype, [step for _, step in axes])

    def span(self) -> range:
        """The bytes that the elements reach over, counted from the tensor's pointer."""
        return range(*self.spec.reach) if self.shape else range(0)


_NO_TENSOR = TensorLayout()


class TensorND(DeviceTensor):
    """A device pointer to the element whose indices are all 0, and a layout."""

    __slots__ = ("_layout",)

    def __init__(self, raw_ptr: int | None = None, layout: TensorLayout = _NO_TENSOR) -> None:
        if not isinstance(layout, TensorLayout):
            raise Refused(f"layout is {layout!r:.80}, but must be a TensorLayout")
        key: Hashable = layout if layout.dtype.scale else None
        super().__init__(layout.spec if layout.shape else None, raw_ptr, key)
        self._layout = layout

    @property
    def raw_ptr(self) -> int:
        return self.pointer

    @property
    def layout(self) -> TensorLayout:
        return self._layout

    def __repr__(self) -> str:
        return f"TensorND({self.raw_ptr:#x}, {self.layout})"


class Workspace(NamedTuple):
    """Scratch memory on the device. Only CondTake needs any."""

    raw_ptr: int | None = None
    size: int = 0
