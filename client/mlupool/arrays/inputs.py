"""Converts whatever a caller passes as an array to a NumPy array."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlupool.arrays import columns, dlpack
from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.operations import fitted
from mlupool_proto.host import interrupts
from mlupool_proto.types import dtypes, elements
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MAX_TENSOR_LIST

if TYPE_CHECKING:  # `import mlupool` loads this module, and need not wait for the declarations' language.
    from mlupool_proto.declare import Input
    from mlupool_proto.declare.arrays import ArrayForm


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> Any: ...


HostArray: TypeAlias = ArrayLike | SupportsDLPack
"""Anything with the DLPack or buffer protocol or `__array__`, contiguous or not; or lists of numbers."""

T = TypeVar("T")

_WIDE = (np.float64, np.int64, np.complex128)
_USUAL = frozenset(map(np.dtype, ("float32", "float16", "int32", "uint32", "int8", "uint8", "bool")))


def plain_dtype(numbers: NDArray[Any] | DeviceArray) -> int:
    kinds = {"b": dtypes.BOOL, "i": dtypes.INT32, "u": dtypes.INT32, "c": dtypes.COMPLEX_FLOAT}
    return kinds.get(numbers.dtype.kind, dtypes.FLOAT)


def usual_dtype(allowed: Sequence[int], numbers: NDArray[Any] | DeviceArray) -> int:
    """The dtype for plain numbers: the 32-bit type of their kind if it is `allowed`, and else the first allowed."""
    plain = plain_dtype(numbers)
    return plain if plain in allowed else allowed[0]


def is_too_wide(dtype: np.dtype[Any], allowed: Sequence[int]) -> bool:
    """Whether a dtype is one of NumPy's 64-bit defaults, and is not `allowed`."""
    return dtype.type in _WIDE and dtype not in map(dtypes.to_numpy, allowed)


def is_ready(value: Any) -> bool:
    """Whether the value is an array that needs no conversion for any operator's input."""
    return type(value) in (np.ndarray, DeviceArray) and value.dtype in _USUAL


def accept(tensor: "Input", value: Any, allowed: Sequence[int]) -> NDArray[Any] | DeviceArray:
    """Converts the argument for one of an operator's inputs, which takes the `allowed` dtypes.

    NumPy and PyTorch make indices int64, so those pass for 32-bit integers if their values fit.
    """
    rank, width = tensor.usual_shape()
    if rank == 2 and isinstance(value, list | tuple) and not value:
        return np.empty((0, width or 0), dtypes.to_numpy(allowed[0]))
    array = (
        value
        if isinstance(value, DeviceArray)
        else to_ndarray(tensor.name, value, partial(usual_dtype, allowed))
    )
    if not is_too_wide(array.dtype, allowed):
        return array
    usual = usual_dtype(allowed, array)
    if array.dtype.kind == "i" and usual in (dtypes.INT32, dtypes.UINT32):
        try:
            narrowed: NDArray[Any] | DeviceArray = fitted(array, usual)
        except Refused as error:
            interrupts.reraise()
            raise Refused(f"cannot use {tensor.name}: {error.reason}") from None
        return narrowed
    wanted, fix = (
        " or ".join(map(dtypes.numpy_name, allowed)),
        f"convert it with .astype('{dtypes.to_numpy(usual)}')",
    )
    raise Refused(f"{tensor.name} has dtype {array.dtype}, but must be {wanted}; {fix}")


def by_column_names(form: "ArrayForm", tensor: "Input", value: Any, settings: Mapping[str, Any]) -> Any:
    """A data frame as an array whose columns are in the input's order. Anything else is left as it is."""
    names = getattr(value, "column_names", None) or getattr(value, "columns", None)
    if names is None or not (forms := columns.declared(form, tensor, settings)):
        return value
    try:
        order = columns.select(list(map(str, names)), forms, tensor.usual_shape()[1])
    except Refused as error:
        interrupts.reraise()
        raise Refused(f"cannot use {tensor.name}: {error.reason}") from None
    return to_ndarray(tensor.name, value, plain_dtype)[:, order]


def listed(function: str, name: str, arrays: Sequence[T]) -> Sequence[T]:
    """Checks the argument for a list of inputs. One array is refused, and not taken for a list of its rows."""
    if not isinstance(arrays, list | tuple) or not 1 <= len(arrays) <= MAX_TENSOR_LIST:
        found = f"has {len(arrays)} entries" if isinstance(arrays, list | tuple) else "is no list"
        raise Refused(f"{name} {found}, but must be a list of 1 to {MAX_TENSOR_LIST} arrays").within(function)
    return arrays


def to_ndarray(name: str, value: Any, choose_dtype: Callable[[NDArray[Any]], int]) -> NDArray[Any]:
    """An array keeps its dtype. Plain numbers have none, and get the one that `choose_dtype` picks."""
    try:
        elements.check_unmasked(value)
        if isinstance(value, list | tuple | range | int | float | complex):
            numbers = np.array(value)
            return elements.cast(numbers, choose_dtype(numbers))
        array = _as_array(value)
        elements.check_unmasked(array)  # `__array__` may give a masked one.
        array = np.asarray(array)
        dtypes.from_numpy(array.dtype)
    except (ValueError, TypeError, RuntimeError, BufferError) as error:
        interrupts.reraise()
        raise Refused(f"cannot use {name}: {getattr(error, 'reason', error)}") from None
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())


def _as_array(value: Any) -> NDArray[Any]:
    """Tries `__array__` first, which knows more types than DLPack does. PyTorch's refuses bfloat16."""
    has_dlpack = hasattr(value, "__dlpack__")
    if hasattr(value, "__array__") or not has_dlpack:
        try:
            array: NDArray[Any] = np.asanyarray(value)
            return array
        except TypeError:
            interrupts.reraise()
            if not has_dlpack:
                raise
    return dlpack.from_dlpack(value)
