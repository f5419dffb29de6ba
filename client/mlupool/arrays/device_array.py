"""An array that stays on the device."""

from collections.abc import Callable, Generator, Iterator, Sequence
from math import prod
from operator import add, eq, floordiv, ge, gt, le, lt, mod, mul, ne, neg, sub, truediv
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays.interop import Interoperable
from mlupool.arrays.operations import Extents, as_tuple
from mlupool.transport.carrier import Reply
from mlupool_proto.types.errors import Fault, Refused
from mlupool_proto.types.limits import MAX_RANK


class Block(bytes):
    """A range of device addresses, which one array after another can occupy.

    Its bytes are the `wire.entry` that frees it, so that a destructor made of built-ins can queue it and recycle it.
    """

    address: int
    recycle: Callable[["Block"], None]
    occupant: int | None
    """The `id` of the array that has it, or None once that is freed."""


Outline = tuple[int | None, ...]
"""A shape as far as the client can tell, with None for each extent that depends on data."""


class Owner(Protocol):
    """What an array needs of the context that made it."""

    def call(self, name: str, arrays: list[Any], settings: list[Any]) -> Sequence[Any]: ...
    def call_on_device(self, name: str, arrays: list[Any], settings: list[Any]) -> Sequence[Any]: ...
    def download(
        self, arrays: Sequence["DeviceArray"], timeout: float | None = None
    ) -> list[NDArray[Any]]: ...
    async def fetch(self, arrays: Sequence["DeviceArray"]) -> list[NDArray[Any]]: ...
    def check_arrays(self) -> None: ...
    def measure(self, arrays: Sequence["DeviceArray"]) -> None: ...


def _on_value(function: Callable[..., Any]) -> Callable[..., Any]:
    """A method of `Length`, which waits for the integer and gives that to the function."""
    return lambda self, *others: function(len(self.array), *others)


def _on_either_side(function: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _on_value(function), _on_value(lambda value, other: function(other, value))


def _fitting_shape(size: int, extents: Any) -> tuple[int, ...] | None:
    """The shape that plain integers give to so many elements. None leaves the case to the operator's own checks."""
    if type(extents) is not tuple or len(extents) > MAX_RANK or not all(type(one) is int for one in extents):
        return None
    if extents.count(-1) == 1 and (known := -prod(extents)) > 0:
        extents = tuple(size // known if one == -1 else one for one in extents)
    return extents if min(extents, default=1) > 0 and prod(extents) == size else None


class Length:
    """The first extent of an array whose length depends on data.

    An operator takes it as an integer, with no wait. Any other use of it as one waits, as `len` does.
    """

    __slots__ = ("array",)

    def __init__(self, array: "DeviceArray") -> None:
        self.array = array

    def __index__(self) -> int:
        return len(self.array)

    __bool__, __neg__, __format__ = _on_value(bool), _on_value(neg), _on_value(format)
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(_on_value, (eq, ne, lt, le, gt, ge))
    __add__, __radd__ = _on_either_side(add)
    __sub__, __rsub__ = _on_either_side(sub)
    __mul__, __rmul__ = _on_either_side(mul)
    __truediv__, __rtruediv__ = _on_either_side(truediv)
    __floordiv__, __rfloordiv__ = _on_either_side(floordiv)
    __mod__, __rmod__ = _on_either_side(mod)

    def __repr__(self) -> str:
        return f"Length({self.array!r})"


class DeviceArray(Interoperable):
    """An immutable array in device memory, freed with its last reference. The work that fills it may still be queued.

    Reading its values waits for that work. So does reading its shape, if that depends on data.
    """

    __slots__ = ("__del__", "__weakref__", "base", "block", "dtype", "is_sized", "memory", "outline", "reads")
    __del__: Callable[[], object]
    """Set by `Memory.allocate`."""
    __hash__ = object.__hash__  # By identity, as for a PyTorch tensor.

    def __init__(
        self,
        memory: Owner,
        block: Block,
        outline: Outline,
        dtype: np.dtype[Any],
        is_sized: bool,
        base: "DeviceArray | None" = None,
    ) -> None:
        self.memory: Owner = memory
        self.block = block
        self.base = base
        """The array whose memory this one is a view of, if any."""
        if base is None:
            block.occupant = id(self)
        self.outline = outline
        """Its shape if it `is_sized`. Otherwise only the rank is certain, and the extents serve for early checks."""
        self.is_sized = is_sized
        """False while only the device knows its shape. It turns true after `outline` is set."""
        self.dtype = dtype
        self.reads: Sequence[Reply] = ()
        """The replies to reads that were sent before anyone asked. The next download uses them."""

    @property
    def shape(self) -> tuple[int, ...]:
        """Waits if the data decides it, and then raises the error of any call that the array came from."""
        if not self.is_sized:
            self.memory.measure([self])
        return self.outline  # type: ignore[return-value]

    @property
    def length(self) -> int | Length:
        """As `len`, but never waits: where that would, this gives a `Length`."""
        return len(self) if self.is_sized or not self.outline else Length(self)

    @property
    def address(self) -> int:
        """Raises Fault for a freed array, which a finalizer can reach when the collector frees both together."""
        if self.block.occupant != id(self if self.base is None else self.base):
            raise Fault("the device array was freed by the garbage collector, with the object that holds it")
        return self.block.address

    @property
    def ndim(self) -> int:
        return len(self.outline)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def reshape(self, *shape: Extents) -> "DeviceArray":
        """The same elements in another shape. One extent may be -1, and any may be another array's `length`.

        If the client knows both shapes, the result is a view, and the device has nothing to do.
        """
        extents = as_tuple(shape[0]) if len(shape) == 1 else shape
        if self.is_sized and (outline := _fitting_shape(self.size, extents)) is not None:
            self.memory.check_arrays()
            base = self if self.base is None else self.base
            return DeviceArray(self.memory, self.block, outline, self.dtype, True, base)
        return super().reshape(*shape)

    def numpy(self, timeout: float | None = None) -> NDArray[Any]:
        """Waits for the array and copies it to the host. Raises the error of any call that it came from.

        After `timeout` seconds it raises TimeoutError, and queued calls then run only if their results are asked for.
        """
        return self.memory.download([self], timeout)[0]

    def __await__(self) -> Generator[Any, None, NDArray[Any]]:
        """As `numpy`, for an array of `mlupool.aio`. Cancelling the task is as a timeout."""
        return (yield from self.memory.fetch([self]).__await__())[0]

    if not TYPE_CHECKING:  # To a type checker it would make this a host array, with host results.

        def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
            if copy is False:
                raise ValueError("a device array reaches the host only as a copy")
            return np.asarray(self.numpy(), dtype)

    def __len__(self) -> int:
        if not self.outline:
            raise TypeError("an array of no dimensions has no length")
        return self.shape[0]

    def item(self) -> Any:
        """Waits for an array of one element, and gives that as a Python number."""
        return self._only_element("single value")

    def __index__(self) -> int:
        if self.ndim or self.dtype.kind not in "iu":
            raise TypeError("only an integer array of no dimensions can stand for an integer")
        return int(self)

    def __format__(self, spec: str) -> str:
        return format(self.item(), spec) if spec else str(self)

    def __bool__(self) -> bool:
        return bool(self._only_element("truth value"))

    def __int__(self) -> int:
        return int(self._only_element("value as an int"))

    def __float__(self) -> float:
        return float(self._only_element("value as a float"))

    def __complex__(self) -> complex:
        return complex(self._only_element("value as a complex"))

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numpy())

    def __contains__(self, value: object) -> bool:
        return value in self.numpy()

    def __repr__(self) -> str:
        shape = str(self.outline if self.is_sized else (None,) * self.ndim).replace("None", "?")
        return f"DeviceArray(shape={shape}, dtype={self.dtype})"

    def __copy__(self) -> "DeviceArray":
        return self

    def __deepcopy__(self, memo: object) -> "DeviceArray":
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "cannot pickle a device array, as its memory belongs to this process's context; pass its .numpy()"
        )

    def _only_element(self, wanted: str) -> Any:
        if self.size != 1:
            raise Refused(
                f"a device array of shape {self.shape} has no {wanted}, as it has {self.size} elements and not one; "
                "look at its .size, or at its .numpy()"
            )
        return self.numpy().item()
