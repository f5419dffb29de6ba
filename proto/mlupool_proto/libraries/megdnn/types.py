"""MegDNN's element types.

A quantised tensor is one of plain integers, and its scale and zero point are settings of the operator. So they
reach every interface, though neither NumPy nor a TensorDescriptor has a place for them.
"""

from enum import IntEnum

from mlupool_proto.declare import Deduced, Scalar, Vendor
from mlupool_proto.types.dtypes import BFLOAT16, BOOL, FLOAT, HALF, INT32
from mlupool_proto.types.enums import DataType

INT8 = DataType.MLUOP_DTYPE_INT8
INT16 = DataType.MLUOP_DTYPE_INT16
UINT8 = DataType.MLUOP_DTYPE_UINT8

FLOATS = (FLOAT, HALF, BFLOAT16)
INTEGERS = (INT32, INT16, INT8, UINT8)
NUMERIC = (*FLOATS, *INTEGERS)


class DTypeEnum(IntEnum):
    """The type of a tensor's elements."""

    Float32 = 0
    Uint8 = 1
    Int8 = 2
    Int16 = 3
    Int32 = 4
    IntB1 = 5
    IntB2 = 6
    IntB4 = 7
    Byte = 8
    Float16 = 9
    UintB4 = 10
    BFloat16 = 11
    Bool = 12
    Uint16 = 13


STORED_AS = {
    DTypeEnum.Float32: FLOAT,
    DTypeEnum.Float16: HALF,
    DTypeEnum.BFloat16: BFLOAT16,
    DTypeEnum.Int32: INT32,
    DTypeEnum.Int16: INT16,
    DTypeEnum.Int8: INT8,
    DTypeEnum.Uint8: UINT8,
    DTypeEnum.Bool: BOOL,
}
"""The types that the header's operators take."""


def scale_of(tensor: str, default: float | Deduced = 0.0) -> Scalar[float]:
    """The setting `<tensor>_scale`. `mlupool.megdnn` refuses a quantised tensor that has none."""
    doc = f"If not 0, the integers q of {tensor} stand for (q - zero point) * scale."
    return Scalar(float, doc, default=default)


def zero_point_of(tensor: str, default: int | Deduced = 0) -> Scalar[int]:
    """The setting `<tensor>_zero_point`."""
    return Scalar(int, f"The integer that stands for 0, if {tensor} is quantised uint8.", default=default)


def exact_integers(settings: str) -> Vendor:
    """The vendor's quirk of an operator whose float settings may stand for integers."""
    return Vendor(
        real=f"Float32 holds {settings}, so an integer above 2^24 loses digits.",
        right="Every int32 is exact. A one-shot request has doubles for that, whose names end in _wide.",
    )
