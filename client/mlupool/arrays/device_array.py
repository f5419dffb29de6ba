"""An array that stays on the device."""

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from mlupool.arrays.memory import Memory
    from mlupool.transport.carrier import Reply


class DeviceArray:
    """Immutable, and freed with its last reference. The work that fills it may still be queued."""

    __slots__ = ("address", "dtype", "memory", "reads", "shape")
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, memory: "Memory", address: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.memory = memory
        self.address = address
        self.shape = shape
        self.dtype = dtype
        self.reads: Sequence[Reply] = ()
        """Its bytes, if they were asked for ahead."""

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

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"

    def __copy__(self) -> "DeviceArray":
        return self

    def __deepcopy__(self, memo: object) -> "DeviceArray":
        return self

    def __del__(self) -> None:
        self.memory.free(self.address)
