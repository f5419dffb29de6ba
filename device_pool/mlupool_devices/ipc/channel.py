"""Framed messages on a socket, for asyncio, with back-pressure both ways."""

import asyncio
import os
import select
import socket
from collections import deque
from collections.abc import Callable
from time import monotonic
from typing import Self, cast

from mlupool_devices.ipc.shared_messages import SharedBuffers, is_reference
from mlupool_proto.encoding.frames import BULK_BYTES, FrameReader, frame, header

_SPIN_SECONDS = 100e-6


class Framed(asyncio.BufferedProtocol):
    """Sends framed messages, and reads bytes into a `FrameReader`. A subclass takes the messages from there."""

    def __init__(self, buffers: SharedBuffers | None, reader: FrameReader) -> None:
        self._buffers = buffers
        self.writable = asyncio.Event()
        """Set while the other end keeps up, and once it is gone."""
        self.writable.set()
        self.closed = False
        self._reading = True
        self._reader = reader
        self._transport: asyncio.Transport | None = None

    def send(self, *parts: bytes | memoryview) -> None:
        """Sends one message. The memory of its parts may change as soon as this returns."""
        if not self._transport or self._transport.is_closing():
            return
        if (size := sum(map(len, parts))) < BULK_BYTES:
            self._transport.write(b"".join([header(size), *parts]))
        elif self._buffers and (reference := self._buffers.store(parts, size)):
            self._transport.write(frame(reference))
        else:
            self._transport.writelines([header(size), *map(bytes, parts)])

    def lend(self, size: int) -> memoryview | None:
        """Memory for one large message, which `send` passes on without a copy. Valid until then, or the next loan."""
        return self._buffers.lend(size) if self._buffers else None

    def close(self) -> None:
        self.closed = True
        if self._transport:
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if self.closed:
            self._transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed = True
        self._transport = self._buffers = None
        self.writable.set()

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._reader.space()

    def pause_writing(self) -> None:
        self.writable.clear()

    def resume_writing(self) -> None:
        self.writable.set()

    def _set_reading(self, reading: bool) -> None:
        if reading != self._reading and self._transport and not self._transport.is_closing():
            self._reading = reading
            (self._transport.resume_reading if reading else self._transport.pause_reading)()


class Channel(Framed):
    """A socket whose messages are taken with `receive` or `take`. No more is read while two lie untaken."""

    def __init__(self, buffers: SharedBuffers | None = None) -> None:
        super().__init__(buffers, FrameReader())
        self.untaken: deque[bytes] = deque()
        self._arrived = asyncio.Event()
        self.on_change: Callable[[], object] = self._arrived.set
        """Called when messages arrive, and at the end. Replace it to use `take` in place of `receive`."""
        self._fd = -1

    @classmethod
    async def on(cls, connected: socket.socket, buffers: SharedBuffers | None = None) -> Self:
        _, channel = await asyncio.get_running_loop().create_unix_connection(
            lambda: cls(buffers), sock=connected
        )
        channel._fd = connected.fileno()
        return channel

    @property
    def untaken_bytes(self) -> int:
        return sum(map(len, self.untaken))

    def poll(self) -> float:
        """Blocks the event loop until bytes come, for a millisecond or so at most, and says how long that took.

        It spins only briefly. The peer may be waiting behind another process, and can have this core once we sleep.
        The loop is left to find any error.
        """
        start, watched = monotonic(), select.poll()
        watched.register(self._fd, select.POLLIN)
        while not (ready := watched.poll(0)) and monotonic() - start < _SPIN_SECONDS:
            os.sched_yield()
        ready = ready or watched.poll(1)
        if ready and ready[0][1] == select.POLLIN and not self.closed:
            self.buffer_updated(os.readv(self._fd, [self._reader.space()]))
        return monotonic() - start

    async def receive(self) -> bytes:
        """The next message. Raises EOFError once the other end has closed."""
        while (message := self.take()) is None:
            self._arrived.clear()
            await self._arrived.wait()
        return message

    def take(self) -> bytes | None:
        """The next message, if it has come. Raises EOFError once the other end has closed."""
        if self.untaken:
            return self.untaken.popleft()
        if self.closed:
            raise EOFError
        self._set_reading(True)
        return None

    def buffer_updated(self, nbytes: int) -> None:
        self._reader.filled(nbytes)
        while (message := self._reader.pop()) is not None:
            if self._buffers and is_reference(message):
                with self._buffers.opened(message) as stored:
                    self.untaken.append(bytes(stored))
            else:
                self.untaken.append(bytes(message))
        if self.untaken:
            self.on_change()
        if len(self.untaken) > 1:
            self._set_reading(False)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        on_change, self.on_change = self.on_change, self._arrived.set  # It may refer back to this channel.
        on_change()
