"""The element types that array operations take, and NumPy's rules for the types of their results."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mlupool_proto.declare import term
from mlupool_proto.declare.expressions import member_name
from mlupool_proto.host import interrupts
from mlupool_proto.types import dtypes
from mlupool_proto.types.dtypes import (
    BFLOAT16,
    BOOL,
    COMPLEX_FLOAT,
    COMPLEX_HALF,
    FLOAT,
    HALF,
    INT32,
    INT64,
    UINT32,
)
from mlupool_proto.types.enums import DataType
from mlupool_proto.types.errors import Refused

DOUBLE = DataType.MLUOP_DTYPE_DOUBLE
UINT64 = DataType.MLUOP_DTYPE_UINT64

INTEGERS = (
    INT32,
    INT64,
    DataType.MLUOP_DTYPE_INT16,
    DataType.MLUOP_DTYPE_INT8,
    UINT32,
    UINT64,
    DataType.MLUOP_DTYPE_UINT16,
    DataType.MLUOP_DTYPE_UINT8,
)
REALS = (FLOAT, HALF, BFLOAT16, DOUBLE, *INTEGERS, BOOL)
NUMBERS = (*REALS, COMPLEX_FLOAT)
EVERY_TYPE = (*NUMBERS, COMPLEX_HALF)

_NARROWED = {"int64": INT32, "uint64": UINT32, "float64": FLOAT, "complex128": COMPLEX_FLOAT}


class Typed(NamedTuple):
    """Stands where a declaration names the tensor whose type an output shares."""

    dtype: int


def result_type(name: str, rule: Callable[..., np.dtype[Any]], *inputs: int) -> Typed:
    """The type that NumPy's `rule` gives for inputs of these types, in at most 32 bits. Raises Refused.

    NumPy has no bfloat16. It follows the rules of float16, and the two together give float32.
    """
    stand_in = FLOAT if HALF in inputs else HALF
    try:
        found = rule(*(dtypes.to_numpy(stand_in if one == BFLOAT16 else one) for one in inputs))
    except TypeError:
        interrupts.reraise()
        given = " and ".join(member_name(DataType, one) for one in inputs)
        raise Refused(f"{name} is not defined for {given}") from None
    if found == np.float16:
        return Typed(BFLOAT16 if BFLOAT16 in inputs else HALF)
    return Typed(
        _NARROWED.get(found.name) or next(one for one in NUMBERS if dtypes.numpy_name(one) == found.name)
    )


@term
@cache
def promoted(*inputs: int) -> Typed:
    """The type that holds the values of all these types."""
    return result_type("promotion", np.result_type, *inputs)
