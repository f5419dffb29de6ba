"""An array that stays on the device."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partialmethod
from math import prod
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

import numpy as np
from numpy.typing import NDArray

from mlupool.transport.carrier import Reply
from mlupool_proto.types.errors import Fault, Refused


class Block(bytes):
    """A range of device addresses, which one array after another can occupy.

    Its bytes are the `wire.entry` that frees it, so that a destructor made of built-ins can queue it and recycle it.
    """

    address: int
    recycle: Callable[["Block"], None]
    occupant: int | None
    """The `id` of the array that has it, or None once that is freed."""


class Owner(Protocol):
    """What an array needs of the `Memory` that made it."""

    def download(self, array: "DeviceArray") -> NDArray[Any]: ...


class DeviceArray:
    """An immutable array in device memory, freed with its last reference. The work that fills it may still be queued.

    Conversions, comparisons and iteration wait for that work, and act on a copy on the host as NumPy does.
    """

    __slots__ = ("__del__", "block", "dtype", "memory", "reads", "shape")
    __del__: Callable[[], object]
    """Set by `Memory.allocate`."""
    __hash__ = object.__hash__  # By identity, as for a PyTorch tensor.

    def __init__(self, memory: Owner, block: Block, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.memory = memory
        self.block = block
        block.occupant = id(self)
        self.shape = shape
        self.dtype = dtype
        self.reads: Sequence[Reply] = ()
        """The replies that will bring its bytes, if `Memory.read_ahead` has asked for them."""

    @property
    def address(self) -> int:
        """Raises Fault for a freed array, which a finalizer can reach when the collector frees both together."""
        if self.block.occupant != id(self):
            raise Fault("the device array was freed by the garbage collector, with the object that holds it")
        return self.block.address

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def numpy(self) -> NDArray[Any]:
        """Waits for the array and copies it to the host. Raises the error of any call that it came from."""
        return self.memory.download(self)

    if not TYPE_CHECKING:  # To a type checker it would make this a host array, with host results.

        def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
            if copy is False:
                raise ValueError("a device array reaches the host only as a copy")
            return np.asarray(self.numpy(), dtype)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of no dimensions has no length")
        return self.shape[0]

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

    def _compare(self, comparison: Callable[[Any, Any], Any], other: object) -> Any:
        return comparison(self.numpy(), other.numpy() if isinstance(other, DeviceArray) else other)

    __eq__: Any = partialmethod(_compare, operator.eq)
    __ne__: Any = partialmethod(_compare, operator.ne)
    __lt__: Any = partialmethod(_compare, operator.lt)
    __le__: Any = partialmethod(_compare, operator.le)
    __gt__: Any = partialmethod(_compare, operator.gt)
    __ge__: Any = partialmethod(_compare, operator.ge)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"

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
