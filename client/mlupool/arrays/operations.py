"""The NumPy-like methods of a device array. Each is a call of the library `array`.

None of them reads a device array's shape, which would wait if that depends on data.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, Self, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from mlupool.arrays import operands
from mlupool_proto.host import interrupts
from mlupool_proto.types import dtypes, elements
from mlupool_proto.types.errors import Refused

Axes: TypeAlias = int | Sequence[int] | None
Extents: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

_ARRAY_PROTOCOLS = "__array__", "__array_interface__", "__dlpack__"


def binary(function: str, left: Any, right: Any) -> Any:
    """Applies one of `BINARY` to two operands, of which at least one is a device array. May be NotImplemented."""
    array, other = (left, right) if isinstance(left, Operations) else (right, left)
    if type(other) in operands.SCALARS:
        other = operands.scalar(other, array.dtype, may_widen=function in _ANY_INTEGER)
    elif not isinstance(other, Operations | np.ndarray):
        if isinstance(other, list | tuple | range | memoryview | np.number | np.bool_ | int | float):
            elements.check_unmasked(other)
            other = np.asarray(other)
        elif isinstance(other, str | bytes) or not any(hasattr(other, name) for name in _ARRAY_PROTOCOLS):
            return NotImplemented
    return array.memory.call(
        BINARY[function], [array, other] if array is left else [other, array], [function]
    )[0]


_COMPARISONS = "equal", "not_equal", "less", "less_equal", "greater", "greater_equal"
_ARITHMETIC = "add subtract multiply divide floor_divide remainder power bitwise_and bitwise_or bitwise_xor"
BINARY = dict.fromkeys(_ARITHMETIC.split(), "array.arithmetic") | dict.fromkeys(_COMPARISONS, "array.compare")
"""The operator for each of NumPy's functions that stands behind one of Python's binary operators."""
# These take a Python integer of any size, as their results do not have the array's type.
_ANY_INTEGER = frozenset(("divide", *_COMPARISONS))


def _forward(function: str) -> Callable[[Any, Any], Any]:
    return lambda self, other: binary(function, self, other)


def _both_ways(function: str) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    return _forward(function), lambda self, other: binary(function, other, self)


class Operations:
    """A base of DeviceArray. Results are new device arrays, with NumPy's values; see docs/arrays.md."""

    __slots__ = ()
    memory: Any
    dtype: np.dtype[Any]

    @property
    def ndim(self) -> int:
        raise NotImplementedError

    __add__, __radd__ = _both_ways("add")
    __sub__, __rsub__ = _both_ways("subtract")
    __mul__, __rmul__ = _both_ways("multiply")
    __truediv__, __rtruediv__ = _both_ways("divide")
    __floordiv__, __rfloordiv__ = _both_ways("floor_divide")
    __mod__, __rmod__ = _both_ways("remainder")
    __pow__, __rpow__ = _both_ways("power")
    __and__, __rand__ = _both_ways("bitwise_and")
    __or__, __ror__ = _both_ways("bitwise_or")
    __xor__, __rxor__ = _both_ways("bitwise_xor")
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(_forward, _COMPARISONS)

    def __pos__(self) -> Self:
        return self

    def __neg__(self) -> Self:
        return self._run("array.arithmetic", [self, None], "negative")

    def __abs__(self) -> Self:
        return self._run("array.arithmetic", [self, None], "absolute")

    def __invert__(self) -> Self:
        return self._run("array.arithmetic", [self, None], "invert")

    def __getitem__(self, key: Any) -> Self:
        """Takes integers, slices, `None`, `...`, integer arrays and masks, on the host or on the device."""
        entries = list(map(_entry, key if isinstance(key, tuple) else [key]))
        if len(entries) == 1 and _is_mask(entries[0]):
            return self._run("array.mask", [self, *entries])
        words: list[str] = []
        indices: list[Any] = []
        for position, entry in enumerate(entries):
            if isinstance(entry, str):
                words.append(entry)
                continue
            for index in self._places(entries, position) if _is_mask(entry) else [entry]:
                words.append(f"${len(indices)}")
                indices.append(index)
        if not indices:
            return self._run("array.slice", [self], ", ".join(words))
        if len(indices) > 1 and len({index.dtype for index in indices}) > 1:
            indices = [fitted(index, dtypes.INT32) for index in indices]
        return self._run("array.index", [self, *indices], ", ".join(words))

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        raise TypeError(
            "a device array cannot be changed; make a new one with pool.where or pool.concat, or change its .numpy()"
        )

    def reshape(self, *shape: Extents) -> Self:
        """The same elements in another shape. One extent may be -1, and any may be another array's `length`."""
        return self._run("array.reshape", [self], as_tuple(shape[0]) if len(shape) == 1 else shape)

    def ravel(self) -> Self:
        return self if self.ndim == 1 else self.reshape(-1)

    def transpose(self, *axes: Axes) -> Self:
        """Puts the axes in the order given, or else reverses them."""
        return self._run("array.transpose", [self], as_tuple(axes[0]) if len(axes) == 1 else axes or None)

    @property
    def T(self) -> Self:
        return self if self.ndim < 2 else self.transpose()

    def astype(self, dtype: DTypeLike) -> Self:
        """Converts the elements. The name "bfloat16" needs no import of ml_dtypes."""
        dtype = operands.dtype_named(dtype)
        return (
            self if dtype == self.dtype else self._run("array.cast", [self], dtypes.from_numpy(dtype), False)
        )

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._run("array.reduce", [self], "sum", as_tuple(axis), keepdims)

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._run("array.reduce", [self], "mean", as_tuple(axis), keepdims)

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._run("array.reduce", [self], "min", as_tuple(axis), keepdims)

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._run("array.reduce", [self], "max", as_tuple(axis), keepdims)

    def argmin(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._run("array.reduce", [self], "argmin", as_tuple(axis), keepdims)

    def argmax(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._run("array.reduce", [self], "argmax", as_tuple(axis), keepdims)

    def any(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._run("array.reduce", [self], "any", as_tuple(axis), keepdims)

    def all(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self._run("array.reduce", [self], "all", as_tuple(axis), keepdims)

    def argsort(self, axis: int | None = -1) -> Self:
        """The indices that sort an axis, or with None the flattened array. Equal elements keep their order."""
        return self._run("array.argsort", [self.ravel() if axis is None or not self.ndim else self], axis)

    def _run(self, name: str, arrays: list[Any], *settings: Any) -> Self:
        result: Self = self.memory.call(name, arrays, settings)[0]
        return result

    def _places(self, entries: list[Any], position: int) -> list[Self]:
        """The integer arrays that a key's mask stands for, one for each of its axes."""
        mask, before = entries[position], entries[:position]
        if not mask.ndim:
            raise Refused("a single bool can index a device array only as the whole key")
        if "..." in [entry for entry in before if isinstance(entry, str)]:
            axis = self.ndim - sum(map(_axes_indexed, entries[position:]))
        else:
            axis = sum(map(_axes_indexed, before))
        places = self._run("array.argwhere", [mask, self], axis)
        return [places[:, column] for column in range(mask.ndim)]


def as_tuple(numbers: Any) -> Any:
    """One integer or several as a tuple. None stays, and a device array does, which the device can read itself."""
    if numbers is None or isinstance(numbers, Operations | np.ndarray):
        return numbers
    return tuple(numbers) if isinstance(numbers, tuple | list | range) else (numbers,)


def fitted(array: Any, dtype: int) -> Any:
    """An array on the host or the device in another type. Unlike with `astype`, an integer must fit."""
    if array.dtype == dtypes.to_numpy(dtype):
        return array
    if isinstance(array, Operations):
        return array.memory.call("array.cast", [array], [dtype, True])[0]
    return (
        elements.cast(array, dtype)
        if dtypes.to_numpy(dtype).kind in "iu"
        else array.astype(dtypes.to_numpy(dtype))
    )


def _entry(entry: Any) -> Any:
    """One entry of a key: as its text, or else as an array of integers or bools."""
    if entry is None or entry is ...:
        return "None" if entry is None else "..."
    try:
        if isinstance(entry, slice):
            bounds = entry.start, entry.stop, entry.step
            return ":".join(["" if bound is None else str(operator.index(bound)) for bound in bounds])
        if isinstance(entry, Operations):
            if entry.dtype.kind in "biu":
                return entry
        elif hasattr(entry, "__index__") and not (
            isinstance(entry, bool | np.bool_) or hasattr(entry, "__len__")
        ):
            return str(operator.index(entry))
        else:
            elements.check_unmasked(entry)
            if (array := np.asarray(entry)).dtype.kind == "b":
                return array
            if array.dtype.kind in "iu" or not (array.size or isinstance(entry, np.ndarray)):
                return fitted(array, dtypes.INT32)
        reason = "a key has only integers, slices, None, ..., and arrays of integers or bools"
    except (TypeError, ValueError) as error:
        interrupts.reraise()
        reason = getattr(error, "reason", str(error))
    raise Refused(f"cannot index with {entry!r:.80}: {reason}")


def _is_mask(entry: Any) -> bool:
    return not isinstance(entry, str) and entry.dtype.kind == "b"


def _axes_indexed(entry: Any) -> int:
    if isinstance(entry, str):
        return int(entry not in ("None", "..."))
    return int(entry.ndim) if _is_mask(entry) else 1
