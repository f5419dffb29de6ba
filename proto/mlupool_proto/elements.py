"""Callers' numbers, such as lists and JSON, as typed arrays that mean the same."""

import sys
from collections import deque
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool_proto import dtypes
from mlupool_proto.errors import Refused
from mlupool_proto.limits import MAX_RANK

_LISTS = list, tuple, deque


def cast(numbers: NDArray[Any], dtype: int) -> NDArray[Any]:
    """Converts to `dtype`. Floats may round; any greater change to a number is refused."""
    target = dtypes.to_numpy(dtype)
    if numbers.dtype.kind not in "biufc" or (numbers.dtype.kind == "c" and target.kind != "c"):
        raise Refused(f"it holds {numbers.dtype} elements, which are not {target} numbers")
    with np.errstate(all="ignore"):
        result = numbers.astype(target)
        changed = result != numbers if target.kind in "biu" else np.isfinite(numbers) & ~np.isfinite(result)
    if changed.any():
        raise Refused(f"it holds {numbers[changed].flat[0]}, which does not fit {target}")
    return result


def check_unmasked(value: Any, name: str = "it") -> None:
    """Refuses masked elements, in lists too. NumPy's conversions would give the numbers that lie under them."""
    # Until numpy.ma has been loaded, which takes time, there are no masks.
    if type(value) is np.ndarray or (ma := sys.modules.get("numpy.ma")) is None:
        return
    level = [value]
    for _ in range(MAX_RANK + 1):
        # Going by the set of types keeps a list of a million numbers out of Python's loops.
        kinds = set(map(type, level))
        if any(issubclass(kind, ma.MaskedArray) for kind in kinds) and any(map(ma.is_masked, level)):
            raise Refused(
                f"{name} has masked elements, and no operator takes a mask; "
                "fill them in with .filled(value), or leave them out"
            )
        if not any(issubclass(kind, _LISTS) for kind in kinds):
            return
        # A list that occurs many times, as one that holds itself does, is opened once.
        lists = {id(one): one for one in level if isinstance(one, _LISTS)}
        level = list(chain.from_iterable(lists.values()))
