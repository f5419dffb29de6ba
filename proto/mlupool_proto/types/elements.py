"""Callers' numbers, such as lists and JSON, as typed arrays that mean the same."""

import sys
from collections import deque
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MAX_RANK

_LISTS = list, tuple, deque
_MODULES_WITH_MASKS = "numpy.ma", "pandas", "polars", "pyarrow"
_NULL_TESTS = "isna", "itercolumns", "null_count"


def cast(numbers: NDArray[Any], dtype: int) -> NDArray[Any]:
    """Converts to `dtype`. Floats may round; any greater change to a number is refused."""
    target = dtypes.to_numpy(dtype)
    if numbers.dtype.kind not in "biufc" or (numbers.dtype.kind == "c" and target.kind != "c"):
        raise Refused(f"it holds {numbers.dtype} elements, which are not {target} numbers")
    with np.errstate(all="ignore"):
        result = (_round_to_odd(numbers) if dtype == dtypes.BFLOAT16 else numbers).astype(target)
        changed = result != numbers if target.kind in "biu" else np.isfinite(numbers) & ~np.isfinite(result)
    if changed.any():
        raise Refused(f"it holds {numbers[changed].flat[0]}, which does not fit {target}")
    return result


def _round_to_odd(numbers: NDArray[Any]) -> NDArray[np.float32]:
    """The float32 values that round to the same bfloat16 as the numbers do.

    Before 0.7, ml_dtypes rounds to the nearest float32 first, which can make a tie of a number just beside one.
    """
    exact = numbers if numbers.dtype.kind == "f" else numbers.astype(np.longdouble)
    floats = exact.astype(np.float32)
    inexact, too_far = floats != exact, abs(floats) > abs(exact)
    bits = floats.view(np.uint32)
    bits -= too_far
    bits |= inexact
    return floats


def astype(array: NDArray[Any], target: DTypeLike) -> NDArray[Any]:
    """Like `array.astype(target, copy=False)`, but also reads `dtypes.HALF_PAIR`, as complex numbers."""
    if array.dtype == dtypes.HALF_PAIR:
        array = array.astype([("real", np.float32), ("imag", np.float32)]).view(np.complex64)
    return array.astype(target, copy=False)


def check_unmasked(value: Any, name: str = "it") -> None:
    """Refuses masked elements and nulls, in lists too. NumPy's conversions would give numbers or NaN for them."""
    if type(value) is np.ndarray or sys.modules.keys().isdisjoint(_MODULES_WITH_MASKS):
        return
    ma, level = sys.modules.get("numpy.ma"), [value]
    for _ in range(MAX_RANK + 1):
        # Going by the set of types keeps a list of a million numbers out of Python's loops.
        kinds = set(map(type, level))
        if ma and any(issubclass(kind, ma.MaskedArray) for kind in kinds) and any(map(ma.is_masked, level)):
            raise Refused(
                f"{name} has masked elements, and no operator takes a mask; "
                "fill them in with .filled(value), or leave them out"
            )
        if any(hasattr(kind, one) for kind in kinds for one in _NULL_TESTS) and any(map(_has_nulls, level)):
            raise Refused(
                f"{name} has missing values, which no operator takes; "
                "fill them in with .fillna(value) or .fill_null(value), or leave them out"
            )
        if not any(issubclass(kind, _LISTS) for kind in kinds):
            return
        # A list that occurs many times, as one that holds itself does, is opened once.
        lists = {id(one): one for one in level if isinstance(one, _LISTS)}
        level = list(chain.from_iterable(lists.values()))


def _has_nulls(data: Any) -> bool:
    """Whether data of pandas, Polars or Arrow has nulls. A NaN is a number, though pandas' `isna` counts it."""
    if hasattr(data, "isna"):
        if not (suspects := np.asarray(data.isna())).any():
            return False
        return any(one is sys.modules["pandas"].NA for one in np.asarray(data.astype(object))[suspects])
    if hasattr(data, "itercolumns"):
        return any(map(_has_nulls, data.itercolumns()))
    nulls = getattr(data, "null_count", 0)
    return bool(np.asarray(nulls() if callable(nulls) else nulls).any())
