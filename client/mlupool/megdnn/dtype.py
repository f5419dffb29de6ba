"""The element types, as in C++: `dtype.Float32()`, `dtype.QuantizedS8(0.5)`."""

import math
from dataclasses import dataclass
from functools import partial

from mlupool_proto.declare.values import C_FLOAT, C_INT
from mlupool_proto.libraries.megdnn.types import STORED_AS, DTypeEnum
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Refused


@dataclass(frozen=True)
class DType:
    """A quantised type is the type of its integers, with a scale."""

    enumv: DTypeEnum
    scale: float = 0.0
    zero_point: int = 0

    def __post_init__(self) -> None:
        if self.enumv not in STORED_AS:
            raise Refused(f"no operator takes the type {self.enumv!r}")

    def size(self, count: int = 1) -> int:
        """The bytes in so many elements."""
        return count * dtypes.size_of(STORED_AS[self.enumv])


Float32 = partial(DType, DTypeEnum.Float32)
Float16 = partial(DType, DTypeEnum.Float16)
BFloat16 = partial(DType, DTypeEnum.BFloat16)
Int32 = partial(DType, DTypeEnum.Int32)
Int16 = partial(DType, DTypeEnum.Int16)
Int8 = partial(DType, DTypeEnum.Int8)
Uint8 = partial(DType, DTypeEnum.Uint8)
Bool = partial(DType, DTypeEnum.Bool)


def QuantizedS8(scale: float) -> DType:
    return DType(DTypeEnum.Int8, _positive(scale))


def QuantizedS32(scale: float) -> DType:
    return DType(DTypeEnum.Int32, _positive(scale))


def Quantized8Asymm(scale: float, zero_point: int) -> DType:
    if not 0 <= (zero_point := C_INT.accept("zero_point", zero_point)) <= 255:
        raise Refused(f"zero_point is {zero_point}, but must be from 0 to 255")
    return DType(DTypeEnum.Uint8, _positive(scale), zero_point)


def _positive(scale: float) -> float:
    if not 0 < (scale := C_FLOAT.accept("scale", scale)) < math.inf:
        raise Refused(f"scale is {scale}, but must be positive and finite")
    return float(scale)
