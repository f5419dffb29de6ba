"""Gives types to the Python values that stand beside a device array, by NumPy's rules."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mlupool_proto.host import interrupts
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Refused

SCALARS = bool, int, float, complex
"""The types whose values have no dtype of their own. Their subclasses, such as `np.float64`, do."""

# The kinds of array whose type a scalar does not take, as it is of a higher kind. bfloat16 is of the kind V.
_LOWER_KINDS = {bool: "", int: "b", float: "biu", complex: "biufV"}


def scalar(value: complex, beside: np.dtype[Any], *, may_widen: bool = False) -> NDArray[Any]:
    """A Python scalar as an array of no dimensions, in the type that it takes beside an array.

    An integer that does not fit the array's type is refused, unless it `may_widen`.
    """
    if beside.kind in _LOWER_KINDS[type(value)]:
        beside = np.dtype(np.complex64 if type(value) is complex else type(value))
    try:
        return np.array(float(value.real) if beside.kind == "V" else value, beside)
    except OverflowError:
        interrupts.reraise()
        if not may_widen:
            raise Refused(
                f"{value} does not fit {beside}, the type that it takes beside this array"
            ) from None
    return np.array(value, np.int64 if abs(value) < 2**63 else np.float64)


def dtype_named(name: DTypeLike) -> np.dtype[Any]:
    """As `np.dtype`, but knows "bfloat16", and refuses a type that no device holds."""
    try:
        dtype = (
            dtypes.to_numpy(dtypes.BFLOAT16)
            if isinstance(name, str) and name == "bfloat16"
            else np.dtype(name)
        )
        return dtypes.to_numpy(dtypes.from_numpy(dtype))
    except (TypeError, Refused):
        interrupts.reraise()
        raise Refused(f"dtype is {name!r:.80}, which names no type that a device holds") from None
