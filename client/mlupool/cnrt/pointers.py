"""What the arguments that C calls `void *` point to."""

import ctypes
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlupool import observers
from mlupool.runtime.context import Device, runtime
from mlupool_proto.host import interrupts
from mlupool_proto.types import elements
from mlupool_proto.types.errors import Refused

Pointer: TypeAlias = Any
"""An integer for device memory, a contiguous buffer for host memory, or None."""


class Allocation(NamedTuple):
    device: Device
    start: int
    size: int


def is_address(pointer: Pointer) -> bool:
    return isinstance(pointer, int | np.integer)


def described(argument: Pointer) -> str:
    """Names a wrong kind of pointer for an error message, in words that suit a caller in C too."""
    if argument is None or is_address(argument):
        return f"the address {argument:#x}" if argument else "NULL"
    if isinstance(argument, np.ndarray | ctypes.Array | memoryview | bytes | bytearray):
        return "host memory"
    return f"a {type(argument).__name__}"


def allocation_at(pointer: int) -> Allocation | None:
    """The allocation that contains a pointer. The address just past its end counts, so an empty one is found too."""
    for device in list(runtime().devices.values()):
        with device.lock:
            found = device.allocations.at_or_below(pointer)
        if found and pointer <= found[0] + found[1]:
            return Allocation(device, *found)
    return None


def device_of(name: str, pointer: Pointer, span: int) -> Device:
    """The device that holds `span` bytes from the pointer, all in one allocation."""
    if not is_address(pointer) or not pointer:
        raise Refused(f"{name} is {described(pointer)}, but must point to device memory")
    for observer in observers.active:
        observer.resolving(name, int(pointer), span)
    if (found := allocation_at(int(pointer))) is None:
        raise Refused(f"{name} is {pointer:#x}, which is in no live allocation of this process")
    if (end := int(pointer) - found.start + span) > found.size:
        raise Refused(
            f"{name} needs bytes {end - span} to {end} of the allocation at {found.start:#x}, "
            f"which has {found.size}"
        )
    return found.device


def host_bytes(name: str, buffer: Pointer, span: int, *, writable: bool = False) -> NDArray[np.uint8]:
    """The first `span` bytes of a host buffer, not copied."""
    if buffer is None or is_address(buffer):
        raise Refused(f"{name} is {described(buffer)}, but must be a host buffer, such as a NumPy array")
    if not writable:
        elements.check_unmasked(buffer, name)
    try:
        array = buffer if isinstance(buffer, np.ndarray) else np.asarray(memoryview(buffer))
    except (TypeError, ValueError) as error:
        interrupts.reraise()
        raise Refused(f"{name} must be a host buffer: {error}") from None
    if not array.flags.c_contiguous or array.dtype.hasobject:
        raise Refused(f"{name} must be a C-contiguous buffer of numbers; see numpy.ascontiguousarray")
    if writable and not array.flags.writeable:
        raise Refused(f"{name} is read-only, but must be writable")
    if array.nbytes < span:
        raise Refused(f"{name} has {array.nbytes} bytes, but needs {span}")
    return np.asarray(array).reshape(-1).view(np.uint8)[:span]
