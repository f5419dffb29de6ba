"""The element types: their short names, sizes and NumPy counterparts."""

from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from mlupool_proto.types.enums import DataType
from mlupool_proto.types.errors import Refused

HALF = DataType.MLUOP_DTYPE_HALF
FLOAT = DataType.MLUOP_DTYPE_FLOAT
BFLOAT16 = DataType.MLUOP_DTYPE_BFLOAT16
INT32 = DataType.MLUOP_DTYPE_INT32
INT64 = DataType.MLUOP_DTYPE_INT64
UINT32 = DataType.MLUOP_DTYPE_UINT32
BOOL = DataType.MLUOP_DTYPE_BOOL
COMPLEX_HALF = DataType.MLUOP_DTYPE_COMPLEX_HALF
COMPLEX_FLOAT = DataType.MLUOP_DTYPE_COMPLEX_FLOAT

FLOATS = (FLOAT, HALF)


class _Element(NamedTuple):
    size: int
    numpy_name: str | None


_ELEMENTS: dict[int, _Element] = {
    HALF: _Element(2, "float16"),
    FLOAT: _Element(4, "float32"),
    BFLOAT16: _Element(2, "bfloat16"),
    COMPLEX_HALF: _Element(4, "complex32"),
    COMPLEX_FLOAT: _Element(8, "complex64"),
    BOOL: _Element(1, "bool"),
    INT32: _Element(4, "int32"),
    INT64: _Element(8, "int64"),
    UINT32: _Element(4, "uint32"),
    DataType.MLUOP_DTYPE_DOUBLE: _Element(8, "float64"),
    DataType.MLUOP_DTYPE_INT8: _Element(1, "int8"),
    DataType.MLUOP_DTYPE_INT16: _Element(2, "int16"),
    DataType.MLUOP_DTYPE_INT31: _Element(4, None),
    DataType.MLUOP_DTYPE_UINT8: _Element(1, "uint8"),
    DataType.MLUOP_DTYPE_UINT16: _Element(2, "uint16"),
    DataType.MLUOP_DTYPE_UINT64: _Element(8, "uint64"),
}
_UNKNOWN = _Element(0, None)
SIZES = {int(dtype): element.size for dtype, element in _ELEMENTS.items()}


def size_of(dtype: int) -> int:
    """The bytes in one element, or 0 for a number that names no type."""
    return SIZES.get(dtype, 0)


@cache
def to_numpy(dtype: int) -> np.dtype[Any]:
    name = _ELEMENTS.get(dtype, _UNKNOWN).numpy_name
    if name is None:
        raise Refused(f"dtype {dtype} names no type of array element")
    if dtype in (BFLOAT16, COMPLEX_HALF):
        import_module("ml_dtypes")  # Teaches NumPy these names, but takes longer than all our other imports.
    return np.dtype(name)


@cache
def from_numpy(dtype: np.dtype[Any]) -> DataType:
    for number, element in _ELEMENTS.items():
        if element.numpy_name == dtype.name:
            return DataType(number)
    remedy = "; convert it with .astype('complex64')" if dtype.kind == "c" else ""
    raise Refused(f"its dtype is {dtype}, which a device cannot hold{remedy}")
