"""The two ends of a copy, checked against its direction."""

import numpy as np

from mlupool.cnrt.members import find_member
from mlupool.cnrt.pointers import Pointer, device_of, host_bytes, is_address
from mlupool.runtime.context import End, Failure, OnDevice
from mlupool_proto.declare.values import C_SIZE
from mlupool_proto.types.cnrt_enums import cnrtMemTransDir_t as Direction
from mlupool_proto.types.cnrt_enums import cnrtRet_t
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.regions import Region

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
