"""Resolves the arguments that C calls `void *`: to device or host memory, and to the two ends of a copy."""

import ctypes
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mlupool import observers
from mlupool.cnrt.members import find_member
from mlupool.runtime.context import Device, End, Failure, OnDevice, runtime
from mlupool_proto.declare.values import C_SIZE
from mlupool_proto.host import interrupts
from mlupool_proto.types import elements
from mlupool_proto.types.cnrt_enums import cnrtMemTransDir_t as Direction
from mlupool_proto.types.cnrt_enums import cnrtRet_t
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.regions import Region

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


# Whether the destination and the source are on a device.
_ON_DEVICE: dict[int, tuple[bool, bool]] = {
    Direction.cnrtMemcpyHostToDev: (True, False),
    Direction.cnrtMemcpyDevToDev: (True, True),
    Direction.cnrtMemcpyDevToHost: (False, True),
    Direction.cnrtMemcpyHostToHost: (False, False),
    Direction.cnrtMemcpyPeerToPeer: (True, True),
}


def linear(dst: Pointer, src: Pointer, size: int, direction: int) -> tuple[End, End] | None:
    """The destination and the source of a contiguous copy, or None if there is nothing to copy."""
    places, size = _places(dst, src, direction), C_SIZE.accept("bytes", size)
    shape = Region(0, size)
    return (_end("dst", dst, shape, places[0]), _end("src", src, shape, places[1])) if size else None


def pitched(
    dst: Pointer, dpitch: int, src: Pointer, spitch: int, width: int, height: int, direction: int
) -> tuple[End, End]:
    places = _places(dst, src, direction)
    named = {"dpitch": dpitch, "spitch": spitch, "width": width, "height": height}
    dpitch, spitch, width, height = (C_SIZE.accept(name, value) for name, value in named.items())
    if not 0 < width <= min(dpitch, spitch) or not height:
        found = ", ".join(f"{name} is {value}" for name, value in named.items())
        raise Refused(f"{found}, but none may be 0, and each pitch must be at least the width")
    target, source = (Region(0, width, height, pitch if height > 1 else 0) for pitch in (dpitch, spitch))
    return _end("dst", dst, target, places[0]), _end("src", src, source, places[1])


def _places(dst: Pointer, src: Pointer, direction: int) -> tuple[bool, bool]:
    if (known := find_member(Direction, direction)) is None:
        reason = f"the direction is {direction!r:.80}, which is no cnrtMemTransDir_t"
        raise Failure(cnrtRet_t.cnrtErrorMemcpyDirectionInvalid, reason)
    return _ON_DEVICE.get(known) or (is_address(dst), is_address(src))


def _end(name: str, pointer: Pointer, shape: Region, on_device: bool) -> End:
    if on_device:
        return OnDevice(device_of(name, pointer, shape.span), shape._replace(address=int(pointer)))
    flat = host_bytes(name, pointer, shape.span, writable=name == "dst")
    return np.ndarray((shape.rows, shape.size), np.uint8, flat, 0, (shape.pitch or shape.size, 1))
