"""Copies and fills."""

import mmap
from collections.abc import Awaitable, Callable, Iterator
from math import prod

import numpy as np
from numpy.typing import NDArray

from mlupool_devices.launching.work import Streamed
from mlupool_devices.memory import steps
from mlupool_devices.memory.allocations import Memory
from mlupool_devices.memory.steps import Piece
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import MAX_READ_BYTES
from mlupool_proto.types.regions import Region
from mlupool_proto.types.tensors import Shape
from mlupool_proto.v1.pool_pb2 import Result

_SOURCE, _DESTINATION, _FILLED = "the source of a copy", "the destination of a copy", "the memory to set"
_ARRAY = "the array to read"


class Transfers:
    """One context's writes, reads, copies and fills.

    A long one goes in steps. Its memory may be freed between two, so each step resolves the pointers again.
    `staged_at` is where the bytes are in the staging buffer that a same-host client shares, if they are there.
    """

    def __init__(self, memory: Memory, staging: mmap.mmap | None) -> None:
        self._memory = memory
        self.staging = staging

    def write(
        self, region: Region, data: bytes | memoryview, staged_at: int | None
    ) -> Awaitable[None] | None:
        if staged_at is None and len(data) != region.bytes:
            raise Malformed(f"a write of {region.bytes} bytes came with {len(data)}")
        source = _rows(region, data) if staged_at is None else self._staged(region, staged_at)
        if not steps.is_long(region):
            self._view(_DESTINATION, region)[...] = source
            return None
        return self._in_steps(
            lambda piece: np.copyto(self._view(_DESTINATION, region)[piece], source[piece]), region
        )

    def read(self, region: Region, staged_at: int | None) -> Awaitable[memoryview | None] | memoryview | None:
        _check_read(region.bytes)
        if steps.is_long(region):
            return self._read_in_steps(region, staged_at)
        source = self._view(_SOURCE, region)
        if staged_at is None:
            return np.ascontiguousarray(source).reshape(-1).data
        self._staged(region, staged_at)[...] = source
        return None

    def read_array(self, address: int, offset: int, size: int, most: int) -> Streamed:
        """The shape of a call's output, and its bytes as an ArrayPart chooses them."""
        shape, size = self.array_part(address, offset, size, most)
        start = self._memory.resolve(_ARRAY, address, offset, offset + size) + offset if size else 0
        return Streamed(Result(dims=shape), [[self._memory.arena.mapping[start : start + size]]])

    def array_part(self, address: int, offset: int, size: int, most: int) -> tuple[Shape, int]:
        """The array's shape, and how many bytes `read_array` gives."""
        _check_read(size)
        dtype, shape = self._memory.array_at(_ARRAY, address)
        total = prod(shape) * dtypes.size_of(dtype)
        return shape, 0 if total > most else max(0, min(size, total - offset))

    def copy(self, destination: Region, source: Region) -> Awaitable[None] | None:
        if (destination.size, destination.rows) != (source.size, source.rows):
            raise Malformed("the two regions of a copy differ in size or rows")
        if not (steps.is_long(destination) or steps.is_long(source)):
            np.copyto(self._view(_DESTINATION, destination), self._view(_SOURCE, source))
            return None

        def step(piece: Piece) -> None:
            np.copyto(self._view(_DESTINATION, destination)[piece], self._view(_SOURCE, source)[piece])

        # Like memmove, goes backwards where forwards would overwrite bytes that it has yet to read.
        backwards = (destination.address, destination.pitch) > (source.address, source.pitch)
        return self._in_steps(step, destination, source, backwards=backwards)

    def fill(self, region: Region, value: int) -> Awaitable[None] | None:
        if not steps.is_long(region):
            self._view(_FILLED, region).fill(value)
            return None
        return self._in_steps(lambda piece: self._view(_FILLED, region)[piece].fill(value), region)

    def staging_from(self, offset: int) -> memoryview:
        if self.staging is None or offset > len(self.staging):
            raise Malformed(f"offset {offset} is not in a staging buffer")
        return memoryview(self.staging)[offset:]

    async def _read_in_steps(self, region: Region, staged_at: int | None) -> memoryview | None:
        data = memoryview(bytearray(region.bytes if staged_at is None else 0))
        target = _rows(region, data) if staged_at is None else self._staged(region, staged_at)

        def step(piece: Piece) -> None:
            source, part = self._view(_SOURCE, region)[piece], region.part(*piece)
            offset = self._memory.resolve(_SOURCE, part.address, 0, part.span)
            target[piece] = 0 if self._memory.arena.is_untouched(offset, part.span) else source

        await self._in_steps(step, region)
        return data if staged_at is None else None

    def _in_steps(
        self, step: Callable[[Piece], object], *regions: Region, backwards: bool = False
    ) -> Awaitable[None]:
        def every_step() -> Iterator[None]:
            if self._memory.is_partly_backed:
                yield from self._memory.arena.make_room(sum(region.span for region in regions))
            for piece in steps.pieces(*regions, backwards=backwards):
                yield
                step(piece)

        return steps.take(every_step())

    def _view(self, name: str, region: Region) -> NDArray[np.uint8]:
        offset = self._memory.resolve(name, region.address, 0, region.span)
        return steps.view(self._memory.arena.mapping, offset, region)

    def _staged(self, region: Region, offset: int) -> NDArray[np.uint8]:
        if self.staging is None or offset + region.bytes > len(self.staging):
            raise Malformed(f"{region.bytes} bytes at {offset} are not in a staging buffer")
        return _rows(region, self.staging, offset)


def _check_read(size: int) -> None:
    if size > MAX_READ_BYTES:
        raise Malformed(f"a read of {size} bytes is above the limit of {MAX_READ_BYTES}")


def _rows(region: Region, buffer: bytes | memoryview | mmap.mmap, offset: int = 0) -> NDArray[np.uint8]:
    return np.ndarray((region.rows, region.size), np.uint8, buffer, offset)
