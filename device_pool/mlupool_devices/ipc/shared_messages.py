"""Shared memory for large messages between the front and a device, as a socket would copy them twice.

The sender stores the message in a buffer, and sends a short *note* of the buffer's number and size on the socket.
"""

import mmap
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mlupool_proto.types.limits import KIB, MAX_READ_BYTES

_COUNT = 4  # Buffers in each direction.
_SIZE = MAX_READ_BYTES + 64 * KIB
_FLAGS = mmap.PAGESIZE
# A reference starts with a zero byte, which no protobuf message does.
_REFERENCE = struct.Struct("<xBI")

FILE_BYTES = _FLAGS + 2 * _COUNT * _SIZE


def is_reference(message: memoryview) -> bool:
    return len(message) > 0 and not message[0]


class SharedBuffers:
    """One end's view of the buffers. Each has an in-use byte, which the sender sets and the receiver clears."""

    def __init__(self, fd: int, *, is_device: bool) -> None:
        self._memory = memoryview(mmap.mmap(fd, FILE_BYTES))
        self._own = range(_COUNT, 2 * _COUNT) if is_device else range(_COUNT)
        self._lent: tuple[int, memoryview] | None = None

    def lend(self, size: int) -> memoryview | None:
        """A free buffer in which to build a message, which `store` then need not copy. It ends any earlier loan."""
        self._lent = None
        if (buffer := self._free_buffer(size)) is None:
            return None
        self._lent = buffer, self._view(buffer, size)
        return self._lent[1]

    def store(self, parts: Sequence[bytes | memoryview], size: int) -> bytes | None:
        """Stores a message and gives the reference to send in its place, or None if no buffer can take it."""
        if self._lent and parts[0] is self._lent[1]:
            buffer, self._lent = self._lent[0], None
        elif (free := self._free_buffer(size)) is None:
            return None
        else:
            buffer, space = free, self._view(free, size)
            for part in parts:
                space[: len(part)] = part
                space = space[len(part) :]
        self._memory[buffer] = 1
        return _REFERENCE.pack(buffer, size)

    @contextmanager
    def opened(self, message: memoryview) -> Iterator[memoryview]:
        """Gives the message, or the stored one that it refers to. A buffer stays in use until the block ends."""
        if not is_reference(message):
            yield message
            return
        buffer, size = _REFERENCE.unpack(message)
        try:
            yield self._view(buffer, size)
        finally:
            self._memory[buffer] = 0

    def _free_buffer(self, size: int) -> int | None:
        lent = self._lent and self._lent[0]
        return next(
            (one for one in self._own if not self._memory[one] and one != lent and size <= _SIZE), None
        )

    def _view(self, buffer: int, size: int) -> memoryview:
        offset = _FLAGS + buffer * _SIZE
        return self._memory[offset : offset + size]
