"""A C program's own memory. Its pointers have no length, so only what a function asks for is read."""

import ctypes
import mmap
from typing import Any

from mlupool.cnrt.memory import host_address, pinned_at
from mlupool.cnrt.pointers import Pointer, is_address
from mlupool_proto.declare.values import OpenArray
from mlupool_proto.types.enums import Status
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MAX_HOST_ARRAY

_ADDRESSES = range(mmap.PAGESIZE, 1 << 56)


class HostPointer(ctypes.Array[ctypes.c_ubyte]):
    """A C host pointer as a Python buffer. Its real length is unknown, so it claims enough for any copy."""

    _type_ = ctypes.c_ubyte
    _length_ = 1 << 47


class HostArray(OpenArray):
    def __init__(self, element: Any, address: int) -> None:
        self._entries = (element * MAX_HOST_ARRAY).from_address(address)

    def __getitem__(self, first: slice) -> tuple[int, ...]:
        return tuple(self._entries[first]) if 0 < first.stop <= MAX_HOST_ARRAY else ()


def check(name: str, address: int, status: Status | None = None) -> int:
    """Refuses what cannot be a host address, such as a device's."""
    if address not in _ADDRESSES:
        raise Refused(
            f"{name} is {hex(address) if address else 'NULL'}, but must point to host memory", status
        )
    return address


def pointer_at(address: int) -> Pointer:
    """A `void *` as the C-style API takes it. Pinned memory stays mapped for as long as a copy holds it."""
    if address not in _ADDRESSES:
        return address or None
    if (pinned := pinned_at(address)) is not None:
        return pinned[address - host_address(pinned) :]
    return HostPointer.from_address(address)


def address_of(pointer: Pointer) -> int:
    if pointer is None or is_address(pointer):
        return pointer or 0
    return host_address(pointer)
