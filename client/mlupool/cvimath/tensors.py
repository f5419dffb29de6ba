"""Stands in for cvikernel.h, which the header includes: the context, the formats, and tensors in device memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlupool.cnrt.queues import cnrtQueue_t
from mlupool.cvimath.arguments import at_least, named, one_of
from mlupool.launching.tensors import DeviceTensor
from mlupool_proto.declare.values import C_INTS, C_SIZE
from mlupool_proto.libraries.cvimath.enums import CvkFmt, CvmMaskType
from mlupool_proto.types import dtypes
from mlupool_proto.types.enums import DataType
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.layouts import ARRAY
from mlupool_proto.types.tensors import Shape, TensorSpec, tensor_spec

CVM_MASK_MAX = len(CvmMaskType)

u8, u16, u32, u64 = np.uint8, np.uint16, np.uint32, np.uint64
s8, s16, s32, s64 = np.int8, np.int16, np.int32, np.int64

__all__ = [
    "CVM_MASK_MAX", "align_up", "cvk_context_t", "cvk_tg_shape_t", "cvk_tg_stride_t", "cvk_tg_t", "cvk_tl_shape_t",
    "cvk_tl_stride_t", "cvk_tl_t", "cvm_bytesize_of_fmt",
    "s8", "s16", "s32", "s64", "u8", "u16", "u32", "u64",
]  # fmt: skip

DTYPES = {
    CvkFmt.CVK_FMT_F32: dtypes.FLOAT,
    CvkFmt.CVK_FMT_F16: dtypes.HALF,
    CvkFmt.CVK_FMT_I32: dtypes.INT32,
    CvkFmt.CVK_FMT_I16: DataType.MLUOP_DTYPE_INT16,
    CvkFmt.CVK_FMT_I8: DataType.MLUOP_DTYPE_INT8,
    CvkFmt.CVK_FMT_U32: dtypes.UINT32,
    CvkFmt.CVK_FMT_U16: DataType.MLUOP_DTYPE_UINT16,
    CvkFmt.CVK_FMT_U8: DataType.MLUOP_DTYPE_UINT8,
    CvkFmt.CVK_FMT_BF16: dtypes.BFLOAT16,
}
_SIZED = [fmt for fmt in CvkFmt if fmt not in (CvkFmt.CVK_FMT_U32, CvkFmt.CVK_FMT_INVALID)]


@dataclass(frozen=True, slots=True)
class cvk_context_t:
    """A `cnrt` queue, if not the default one, and the chip that host functions plan for. The default is a CV183x."""

    queue: cnrtQueue_t = None
    npu_num: int = 32
    """The number of the chip's lanes, each of which computes on its own channels."""
    eu_num: int = 16
    """The bytes to which a channel is aligned on the chip."""

    def __post_init__(self) -> None:
        at_least(1, npu_num=self.npu_num, eu_num=self.eu_num)


class cvk_tl_shape_t(NamedTuple):
    n: int
    c: int
    h: int
    w: int


cvk_tg_shape_t = cvk_tl_shape_t


class cvk_tl_stride_t(NamedTuple):
    """Strides in bytes, within one of the chip's lanes."""

    n: int
    c: int
    h: int
    w: int


class cvk_tg_stride_t(NamedTuple):
    """Strides in bytes. A row has no gaps."""

    n: int
    c: int
    h: int


class _Tensor(DeviceTensor):
    __slots__ = ("_fmt",)
    spec: TensorSpec

    def __init__(
        self, start_address: int | None, shape: Sequence[int], fmt: int, strides: Shape | None
    ) -> None:
        self._fmt = one_of(fmt, DTYPES)
        super().__init__(
            tensor_spec(ARRAY, DTYPES[self._fmt], shape_of("shape", shape)[:], strides, 0), start_address
        )

    @property
    def start_address(self) -> int:
        return self.pointer

    @property
    def shape(self) -> cvk_tl_shape_t:
        return cvk_tl_shape_t(*self.spec.dims)

    @property
    def fmt(self) -> CvkFmt:
        return self._fmt

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.pointer:#x}, {self.spec.dims}, {self.fmt.name})"


class cvk_tl_t(_Tensor):
    """A tensor that the chip would have in its lanes. Here it is contiguous, at a device pointer."""

    __slots__ = ()

    def __init__(self, start_address: int | None, shape: Sequence[int], fmt: int) -> None:
        super().__init__(start_address, shape, fmt, None)


class cvk_tg_t(_Tensor):
    """A tensor at a device pointer. It is contiguous unless it has a `stride`."""

    __slots__ = ()

    def __init__(
        self, start_address: int | None, shape: Sequence[int], fmt: int, stride: Sequence[int] | None = None
    ) -> None:
        size, steps = dtypes.size_of(DTYPES[one_of(fmt, DTYPES)]), C_INTS.accept("stride", stride)
        if steps is not None and (len(steps) != 3 or any(step < 0 or step % size for step in steps)):
            raise Refused(
                f"stride is {steps}, but must be (n, c, h) in bytes, each 0 or more elements of {size}"
            )
        super().__init__(start_address, shape, fmt, steps and (*(step // size for step in steps), 1))

    @property
    def stride(self) -> cvk_tg_stride_t:
        return cvk_tg_stride_t(*(step * dtypes.size_of(self.spec.dtype) for step in self.spec.strides[:3]))


def shape_of(name: str, shape: Sequence[int]) -> cvk_tl_shape_t:
    if (dims := C_INTS.accept(name, shape)) is None or len(dims) != 4 or min(dims) < 0:
        raise Refused(f"{name} is {dims!r:.80}, but must be (n, c, h, w), with none negative")
    return cvk_tl_shape_t(*dims)


@named
def align_up(x: int, n: int) -> int:
    """The least multiple of n from x on."""
    number, (step,) = C_SIZE.accept("x", x), at_least(1, n=n)
    return int(number + -number % step)


@named
def cvm_bytesize_of_fmt(fmt: int) -> int:
    """The whole bytes in an element: 0 for a format of fewer than 8 bits. The library has no answer for U32."""
    return dtypes.size_of(DTYPES.get(one_of(fmt, _SIZED), 0))
