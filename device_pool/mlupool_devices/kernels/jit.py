"""Numba, as every kernel uses it. A function's annotations are its one signature.

Compiled code has no bounds checks, and all contexts share one arena. So an index that comes from a tensor is read once,
then tested in a way that NaN fails: its memory may be an output too, or be written by a copy.

Indices are often cast to `np.uint64`. That removes Numba's test for a negative index, which stops vectorization.
"""

import pickle
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba import types
from numba.core import caching, compiler, serialize
from numpy.typing import NDArray

from mlupool_devices.compiling import kernel_cache

Function = TypeVar("Function", bound=Callable[..., Any])

# Contiguous arrays, by element and rank: F is float32, D float64, I int32, L int64, U a byte, H a 16-bit float's bits.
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
U1 = Annotated[NDArray[np.uint8], types.uint8[::1]]
U2 = Annotated[NDArray[np.uint8], types.uint8[:, ::1]]
U3 = Annotated[NDArray[np.uint8], types.uint8[:, :, ::1]]
H1 = Annotated[NDArray[np.uint16], types.uint16[::1]]
H2 = Annotated[NDArray[np.uint16], types.uint16[:, ::1]]
H3 = Annotated[NDArray[np.uint16], types.uint16[:, :, ::1]]

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, np.float32: types.float32}
_OPTIONS = {"nogil": True, "error_model": "numpy"}


class _DiskCache(caching.NullCache):  # type: ignore[misc]
    """Keeps one function's machine code in `kernel_cache`. Numba has no public interface for a cache."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = kernel_cache.declare(function.__module__, function.__qualname__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (contents := kernel_cache.read(self._name)) is None:
            return None
        context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(contents))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            raise TypeError(
                f"{self._name} holds an address, such as a large global array's; pass it as an argument"
            )
        kernel_cache.write(self._name, serialize.dumps(result._reduce()))


def _numba_type(hint: Any) -> Any:
    """The type of a parameter: a scalar, an annotated array, or a plain or named tuple of those."""
    if get_origin(hint) is Annotated:
        return hint.__metadata__[0]
    if get_origin(hint) is tuple:
        return types.Tuple([_numba_type(part) for part in get_args(hint)])
    if hasattr(hint, "_fields"):
        return types.BaseTuple.from_types([_numba_type(part) for part in hint.__annotations__.values()], hint)
    return _SCALARS[hint]


def compiled(function: Function) -> Function:
    """Compiles a function that Python calls, when its module is imported."""
    hints = get_type_hints(function, include_extras=True)
    signature = tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _DiskCache(function)  # In place of the one that `cache=True` would put there.
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Marks a function that only compiled code calls."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))
