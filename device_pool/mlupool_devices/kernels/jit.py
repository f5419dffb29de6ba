"""Numba, as every kernel uses it. A function's annotations are its one signature.

Compiled code has no bounds checks, and all contexts share one arena. So an index that comes from a tensor is
read once, then tested in a way that NaN fails: its memory may be an output too, or be written by a copy.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

# Contiguous arrays, by element and rank: F is float32, D float64, I int32, L int64.
F1 = Annotated[NDArray[np.float32], types.float32[::1]]
F2 = Annotated[NDArray[np.float32], types.float32[:, ::1]]
F3 = Annotated[NDArray[np.float32], types.float32[:, :, ::1]]
F4 = Annotated[NDArray[np.float32], types.float32[:, :, :, ::1]]
F5 = Annotated[NDArray[np.float32], types.float32[:, :, :, :, ::1]]
D1 = Annotated[NDArray[np.float64], types.float64[::1]]
D2 = Annotated[NDArray[np.float64], types.float64[:, ::1]]
D4 = Annotated[NDArray[np.float64], types.float64[:, :, :, ::1]]
I1 = Annotated[NDArray[np.int32], types.int32[::1]]
I2 = Annotated[NDArray[np.int32], types.int32[:, ::1]]
I3 = Annotated[NDArray[np.int32], types.int32[:, :, ::1]]
I4 = Annotated[NDArray[np.int32], types.int32[:, :, :, ::1]]
L1 = Annotated[NDArray[np.int64], types.int64[::1]]
L2 = Annotated[NDArray[np.int64], types.int64[:, ::1]]

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, np.float32: types.float32}
_OPTIONS = {"nogil": True, "error_model": "numpy"}


def compiled(function: Function) -> Function:
    """Compiles a function that Python calls, when its module is imported."""
    hints = get_type_hints(function, include_extras=True)
    signature = tuple(
        _SCALARS.get(hint) or hint.__metadata__[0] for name, hint in hints.items() if name != "return"
    )
    return cast(Function, numba.njit(signature, cache=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Marks a function that only compiled code calls."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
