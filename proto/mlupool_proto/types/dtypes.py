"""The element types: their short names, sizes and NumPy counterparts."""

from functools import cache
from importlib import import_module
from typing import Any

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

HALF_PAIR = np.dtype([("real", np.float16), ("imag", np.float16)])
"""Stands for COMPLEX_HALF where ml_dtypes is older than 0.6, and so has no complex32."""


_ELEMENTS: dict[int, tuple[int, str | None]] = {
    HALF: (2, "float16"),
    FLOAT: (4, "float32"),
    BFLOAT16: (2, "bfloat16"),
    COMPLEX_HALF: (4, "complex32"),
    COMPLEX_FLOAT: (8, "complex64"),
    BOOL: (1, "bool"),
    INT32: (4, "int32"),
    INT64: (8, "int64"),
    UINT32: (4, "uint32"),
    DataType.MLUOP_DTYPE_DOUBLE: (8, "float64"),
    DataType.MLUOP_DTYPE_INT8: (1, "int8"),
    DataType.MLUOP_DTYPE_INT16: (2, "int16"),
    DataType.MLUOP_DTYPE_INT31: (4, None),
    DataType.MLUOP_DTYPE_UINT8: (1, "uint8"),
    DataType.MLUOP_DTYPE_UINT16: (2, "uint16"),
    DataType.MLUOP_DTYPE_UINT64: (8, "uint64"),
}
SIZES = {int(dtype): size for dtype, (size, _) in _ELEMENTS.items()}
_NUMPY_NAMES = {dtype: name for dtype, (_, name) in _ELEMENTS.items()}


def size_of(dtype: int) -> int:
    """The bytes in one element, or 0 for a number that names no type."""
    return SIZES.get(dtype, 0)


@cache
def to_numpy(dtype: int) -> np.dtype[Any]:
    if (name := _NUMPY_NAMES.get(dtype)) is None:
        raise Refused(f"dtype {dtype} names no type of array element")
    if dtype in (BFLOAT16, COMPLEX_HALF):
        # Imported late, as it takes longer than all our other imports.
        return np.dtype(getattr(import_module("ml_dtypes"), name, HALF_PAIR))
    return np.dtype(name)


def numpy_name(dtype: int) -> str:
    """Such as "float32". It is the same with any version of ml_dtypes."""
    return _NUMPY_NAMES.get(dtype) or to_numpy(dtype).name


@cache
def from_numpy(dtype: np.dtype[Any]) -> DataType:
    if dtype == HALF_PAIR == to_numpy(COMPLEX_HALF):
        return COMPLEX_HALF
    for number, name in _NUMPY_NAMES.items():
        if name == dtype.name:
            return DataType(number)
    remedy = "; convert it with .astype('complex64')" if dtype.kind == "c" else ""
    raise Refused(f"its dtype is {dtype}, which a device cannot hold{remedy}")
