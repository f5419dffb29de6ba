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

    def store(self, parts: Sequence[bytes | memoryview], size: int) -> bytes | None:
        """Stores a message and gives the reference to send in its place, or None if no buffer can take it."""
        buffer = next((buffer for buffer in self._own if not self._memory[buffer]), None)
        if buffer is None or size > _SIZE:
            return None
        self._memory[buffer], offset = 1, _FLAGS + buffer * _SIZE
        for part in parts:
            self._memory[offset : offset + len(part)] = part
            offset += len(part)
        return _REFERENCE.pack(buffer, size)

    @contextmanager
    def opened(self, message: memoryview) -> Iterator[memoryview]:
        """Gives the message, or the stored one that it refers to. A buffer stays in use until the block ends."""
        if not is_reference(message):
            yield message
            return
        buffer, size = _REFERENCE.unpack(message)
        offset = _FLAGS + buffer * _SIZE
        try:
            yield self._memory[offset : offset + size]
        finally:
            self._memory[buffer] = 0
