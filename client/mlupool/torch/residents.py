"""Tensors that a remote device still has a copy of, such as those that a forward pass saved for the backward."""

import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from xxhash import xxh3_128_digest

from mlupool.arrays.device_array import DeviceArray
from mlupool_proto.types.limits import KIB, MIB

_LEAST_BYTES = KIB
_MOST_BYTES = 2048 * MIB
_MOST_COPIES = 1024

_Place = tuple[int, tuple[int, ...], np.dtype[Any]]


class _Copy(NamedTuple):
    digest: bytes
    array: DeviceArray
    storage: weakref.ref[Any]
    """Its callback drops the copy."""


class Residents:
    """A cache of device arrays, by where their bytes lie on the host. A copy ends with the tensor's storage.

    PyTorch's version counter misses writes through `.data` or NumPy, so a hit also needs an equal hash of the bytes.
    There is no lock: each change is one step of a dict, and a race costs only an upload.
    """

    def __init__(self, free_bytes: int) -> None:
        self._room = min(free_bytes // 4, _MOST_BYTES)
        self._copies: dict[_Place, _Copy] = {}
        """The least recently used comes first."""

    def find(
        self, tensor: Tensor, host: NDArray[Any], upload: Callable[[NDArray[Any]], DeviceArray]
    ) -> DeviceArray:
        """The copy of a tensor whose elements the contiguous `host` holds. Uploads it if there is none."""
        if not _LEAST_BYTES <= host.nbytes <= self._room:
            return upload(host)
        place, digest = _place(tensor, host), _digest(host)
        if (copy := self._copies.pop(place, None)) and copy.digest == digest:
            self._copies[place] = copy
            return copy.array
        del copy
        self._add(tensor, place, digest, array := upload(host))
        return array

    def keep(self, tensor: Tensor, host: NDArray[Any], array: DeviceArray) -> None:
        """Notes the array that a tensor was just filled from."""
        if _LEAST_BYTES <= host.nbytes <= self._room:
            self._add(tensor, _place(tensor, host), _digest(host), array)

    def clear(self) -> None:
        self._copies.clear()

    def _add(self, tensor: Tensor, place: _Place, digest: bytes, array: DeviceArray) -> None:
        copies, owner = self._copies, weakref.ref(self)

        def drop(_: object) -> None:
            if residents := owner():
                residents._copies.pop(place, None)

        copies[place] = _Copy(digest, array, weakref.ref(tensor.untyped_storage(), drop))
        held = 0
        for number, (other, copy) in enumerate(reversed(copies.copy().items())):
            if (held := held + copy.array.nbytes) > self._room or number >= _MOST_COPIES:
                copies.pop(other, None)


def _place(tensor: Tensor, host: NDArray[Any]) -> _Place:
    return tensor.data_ptr(), host.shape, host.dtype


def _digest(host: NDArray[Any]) -> bytes:
    return xxh3_128_digest(host.reshape(-1).view(np.uint8).data)
