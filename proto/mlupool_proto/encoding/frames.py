"""Messages on a byte stream: each is a little-endian 32-bit length, then that many bytes."""

import os
import socket
import struct

import numpy as np

from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import KIB, MIB

BULK_BYTES = 64 * KIB
"""From this size on, a message is worth the trouble of not copying it."""

_LENGTH = struct.Struct("<I")
_PEER = struct.Struct("iII")
_READ_BYTES = 64 * KIB
_KEPT_BYTES = 8 * MIB


def header(size: int) -> bytes:
    return _LENGTH.pack(size)


def frame(message: bytes) -> bytes:
    return _LENGTH.pack(len(message)) + message


def is_same_user(connection: socket.socket) -> bool:
    """Whether the process at the other end of a Unix socket runs as this one's user. Linux only."""
    _, uid, _ = _PEER.unpack(connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _PEER.size))
    return bool(uid == os.geteuid())


def unwritten(size: int) -> memoryview:
    """A buffer whose pages cost no time and no RAM until bytes arrive in them."""
    return np.empty(size, np.uint8).data


class FrameReader:
    """Cuts received bytes into messages. The caller reads into `space()` and reports with `filled()`."""

    def __init__(self, limit: int = 1 << 32, kept: int = _KEPT_BYTES) -> None:
        """Once it is empty, a buffer that has grown past `kept` bytes is given up."""
        self._kept = kept
        self._limit = limit
        self._buffer = unwritten(_READ_BYTES)
        self._start = self._stop = self._end = 0
        """The next message's start, its end once `peek` has seen its length, and the end of the received bytes."""

    @property
    def size(self) -> int:
        """The bytes that the reader holds, or will hold once the message that `peek` awaits has come."""
        return max(len(self._buffer), self._stop - self._start)

    def space(self) -> memoryview:
        held = self._end - self._start
        if not held:
            self._start = self._stop = self._end = 0
            return self._buffer
        needed = max(self._stop - self._start, held + _READ_BYTES // 2)
        if len(self._buffer) - self._start < needed:
            buffer = self._buffer if len(self._buffer) >= needed else unwritten(needed + _READ_BYTES)
            buffer[:held] = self._buffer[self._start : self._end]
            self._buffer, self._start, self._stop, self._end = buffer, 0, 0, held
        return self._buffer[self._end :]

    def filled(self, count: int) -> None:
        self._end += count

    def fill_from(self, source: socket.socket) -> None:
        """Blocks for more bytes, and loses none to an interrupt. Raises EOFError once the other end has closed."""
        (count,) = map(source.recv_into, (self.space(),))
        self._end += count
        if not count:
            raise EOFError

    def peek(self) -> memoryview | None:
        """The next message, if all of it is here. It is valid until the next `space`."""
        start = self._start + _LENGTH.size
        if start > self._end:
            return None
        (size,) = _LENGTH.unpack_from(self._buffer, self._start)
        if size > self._limit:
            raise Malformed(f"a message of {size} bytes is above the limit of {self._limit}")
        self._stop = stop = start + size
        if stop > self._end:
            return None
        return self._buffer[start:stop]

    def drop(self) -> None:
        """Moves past the message that `peek` gave."""
        self._start = stop = self._stop
        if stop == self._end and len(self._buffer) > self._kept:
            self._buffer = unwritten(_READ_BYTES)

    def pop(self) -> memoryview | None:
        if (message := self.peek()) is not None:
            self.drop()
        return message

    def take_start(self, least: int) -> tuple[int, memoryview] | None:
        """If the next message has at least this size: its size, and what has come of it, which the reader forgets."""
        start = self._start + _LENGTH.size
        if start > self._end or (size := _LENGTH.unpack_from(self._buffer, self._start)[0]) < least:
            return None
        self.peek()
        self._start = self._stop = min(start + size, self._end)
        return size, self._buffer[start : self._start]

    def pop_until(self, marker: bytes, limit: int) -> bytes | None:
        """The unframed bytes before `marker`, if it has come. Raises Malformed once it is not in the first `limit`."""
        held = self._buffer[self._start : min(self._end, self._start + limit)].tobytes()
        before, found, _ = held.partition(marker)
        if found:
            self._start = self._stop = self._start + len(before) + len(marker)
        elif len(held) == limit:
            raise Malformed(f"a header is above the limit of {limit} bytes")
        return before if found else None

    def receive(self, source: socket.socket) -> bytes:
        """Blocks for the next message."""
        while (message := self.pop()) is None:
            self.fill_from(source)
        return message.tobytes()
