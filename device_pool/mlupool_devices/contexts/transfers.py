"""Copies and fills."""

import asyncio
import mmap
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool_devices.memory.allocations import Memory
from mlupool_proto.errors import Malformed
from mlupool_proto.limits import MAX_READ_BYTES, MIB
from mlupool_proto.regions import Region

_STEP_BYTES = 4 * MIB


class Transfers:
    def __init__(self, memory: Memory, staging: mmap.mmap | None) -> None:
        self._memory = memory
        self.staging = staging

    def write(self, region: Region, data: bytes | memoryview, staged_at: int | None) -> None:
        if staged_at is None and len(data) != region.bytes:
            raise Malformed(f"a write of {region.bytes} bytes came with {len(data)}")
        target = self._view("the destination of a copy", region)
        target[...] = self._staged(region, staged_at) if staged_at is not None else _rows(region, data)

    def read(self, region: Region, staged_at: int | None) -> memoryview | None:
        if region.bytes > MAX_READ_BYTES:
            raise Malformed(f"a read of {region.bytes} bytes is above the limit of {MAX_READ_BYTES}")
        source = self._view("the source of a copy", region)
        if staged_at is None:
            return np.ascontiguousarray(source).reshape(-1).data
        self._staged(region, staged_at)[...] = source
        return None

    def copy(self, destination: Region, source: Region) -> Awaitable[None] | None:
        if (destination.size, destination.rows) != (source.size, source.rows):
            raise Malformed("the two regions of a copy differ in size or rows")

        def views() -> tuple[NDArray[np.uint8], ...]:
            return self._view("the destination of a copy", destination), self._view(
                "the source of a copy", source
            )

        # Like memmove, goes backwards where forwards would overwrite bytes that it has yet to read.
        backwards = destination.address > source.address
        return _in_steps(views, np.copyto, destination, backwards)

    def fill(self, region: Region, value: int) -> Awaitable[None] | None:
        return _in_steps(
            lambda: (self._view("the memory to set", region),), lambda part: part.fill(value), region
        )

    def _view(self, name: str, region: Region) -> NDArray[np.uint8]:
        offset = self._memory.resolve(name, region.address, 0, region.span)
        return np.ndarray(
            (region.rows, region.size), np.uint8, self._memory.arena.mapping, offset, (region.pitch, 1)
        )

    def _staged(self, region: Region, offset: int) -> NDArray[np.uint8]:
        if self.staging is None or offset + region.bytes > len(self.staging):
            raise Malformed(f"{region.bytes} bytes at {offset} are not in a staging buffer")
        return _rows(region, self.staging, offset)


def _rows(region: Region, buffer: bytes | memoryview | mmap.mmap, offset: int = 0) -> NDArray[np.uint8]:
    return np.ndarray((region.rows, region.size), np.uint8, buffer, offset)


def _in_steps(
    views: Callable[[], tuple[NDArray[np.uint8], ...]],
    action: Callable[..., Any],
    region: Region,
    backwards: bool = False,
) -> Awaitable[None] | None:
    """Does a large job a piece at a time. The memory may be freed between two, so each resolves it anew."""
    whole = views()
    if region.bytes <= _STEP_BYTES:
        action(*whole)
        return None

    async def steps(pieces: Iterator[tuple[slice, slice]]) -> None:
        for piece in pieces:
            await asyncio.sleep(0)
            action(*(view[piece] for view in views()))

    pieces = list(region.pieces(_STEP_BYTES))
    return steps(reversed(pieces) if backwards else iter(pieces))
