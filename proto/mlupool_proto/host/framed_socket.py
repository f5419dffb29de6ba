"""Either end of a direct socket: frames on a non-blocking socket, with or without TLS.

TLS runs on memory buffers. OpenSSL's own socket calls would cost two system calls for each 16 KiB, and could raise
SIGPIPE in a C program.
"""

import socket
import ssl
from collections import deque
from typing import cast

from mlupool_proto.encoding.frames import FrameReader, header
from mlupool_proto.host import interrupts
from mlupool_proto.types.limits import KIB, MAX_BATCH_BYTES

Message = bytes | list[bytes | memoryview]
"""A message whole, or in parts of which only the last is large."""

_HEAD_BYTES = 16 * KIB
_JOINED_BYTES = 64 * KIB  # Below this, a copy costs less than sending the frame's header alone.
_TLS_STEP_BYTES = 256 * KIB  # Few enough to stay in the processor's cache between OpenSSL and the socket.
_KEPT_BYTES = 256 * KIB
_CLOSED = "the connection was closed"
_FLAGS = getattr(socket, "MSG_NOSIGNAL", 0)


class FramedSocket:
    """Never waits: its owner polls `socket`. One thread at a time, and an interrupted call leaves it unusable.

    Any method may raise OSError, which includes TLS's errors, and ConnectionError at the end of the stream.
    """

    def __init__(
        self, connected: socket.socket, tls: ssl.SSLContext | None, server_name: str | None = None
    ) -> None:
        """With `tls`, a client gives the name that the server's certificate must have, and a server gives none."""
        connected.setblocking(False)
        if connected.family != socket.AF_UNIX:
            connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.socket = connected
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.tls = tls and tls.wrap_bio(self._incoming, self._outgoing, server_name is None, server_name)
        self._reader = FrameReader(MAX_BATCH_BYTES, _KEPT_BYTES)
        self._queued: deque[bytes | memoryview] = deque()
        self._unsent: bytes | memoryview = b""
        """What the socket has refused for now. With TLS it is already encrypted, and `_queued` is not."""

    @property
    def is_blocked(self) -> bool:
        """True if `flush` must be called again once the socket is writable."""
        return bool(self._unsent)

    def handshake(self) -> bool:
        """Takes TLS's next step, and says whether that was the last. Call `flush` after it, and `receive` before."""
        try:
            if self.tls:
                self.tls.do_handshake()
        except ssl.SSLWantReadError:
            interrupts.reraise()
            return False
        finally:
            self._unsent = bytes(self._unsent) + self._outgoing.read()
        return True

    def send_head(self, head: bytes) -> bool:
        self._queued.append(head)
        return self.flush()

    def send(self, message: Message) -> bool:
        """Sends a frame, or keeps it for `flush`. Says whether all has gone."""
        if isinstance(message, list):
            *heads, body = message
            self._queued += b"".join([header(sum(map(len, message))), *heads]), memoryview(body)
        elif len(message) < _JOINED_BYTES:
            self._queued.append(header(len(message)) + message)
        else:
            self._queued += header(len(message)), memoryview(message)
        return self.flush()

    def flush(self) -> bool:
        """Sends as much as the socket takes, and says whether that was all."""
        while data := self._unsent or (self._queued and self._next_to_send()):
            try:
                sent = self.socket.send(data, _FLAGS)
            except BlockingIOError:
                interrupts.reraise()
                sent = 0
            if sent < len(data):
                self._unsent = memoryview(data)[sent:]
                return False
            self._unsent = b""
        return True

    def copy_unsent(self) -> None:
        """Lets go of the memory that `send` was given."""
        self._unsent, self._queued = (
            bytes(self._unsent),
            deque(memoryview(bytes(one)) for one in self._queued),
        )

    def receive(self) -> bool:
        """Reads the socket once, and says whether anything came. It ends the life of any frame that `pop` gave."""
        try:
            if self.tls:
                count = self._incoming.write(self.socket.recv(_TLS_STEP_BYTES))
            else:
                self._reader.filled(count := self.socket.recv_into(self._reader.space()))
        except BlockingIOError:
            interrupts.reraise()
            return False
        if not count:
            raise ConnectionError(_CLOSED)
        return True

    def pop(self) -> memoryview | None:
        """The next whole frame, valid until the next `pop` or `receive`. Raises Malformed if it is too large."""
        while (message := self._reader.pop()) is None and self.tls and self._decrypt(self.tls):
            pass
        return message

    def keep_frame(self) -> None:
        """Makes the frame that `pop` gave valid for good."""
        self._reader.give_away()

    def pop_head(self) -> bytes | None:
        """The head of an HTTP message, if all of it has come. Raises Malformed if it is too large."""
        while (head := self._reader.pop_until(b"\r\n\r\n", _HEAD_BYTES)) is None:
            if not (self.tls and self._decrypt(self.tls)):
                break
        return head

    def _next_to_send(self) -> bytes | memoryview:
        data = self._queued.popleft()
        if not self.tls:
            return data
        if len(data) > _TLS_STEP_BYTES:
            self._queued.appendleft(data[_TLS_STEP_BYTES:])
        self.tls.write(data[:_TLS_STEP_BYTES])
        return self._outgoing.read()

    def _decrypt(self, tls: ssl.SSLObject) -> bool:
        """Moves what TLS has to the frame reader, as far as that has room. Says whether there was any."""
        incoming, filled = self._incoming, 0
        if not (incoming.pending or tls.pending()):
            return False
        space = self._reader.space()
        try:
            # Given a buffer, `read` returns a count, which its stub does not know.
            while count := cast(int, tls.read(len(space) - filled, space[filled:])):
                filled += count
                if filled == len(space) or not incoming.pending:
                    break
            if not filled:
                raise ConnectionError(_CLOSED)
        except ssl.SSLWantReadError:  # The rest of a record is still to come.
            interrupts.reraise()
        self._reader.filled(filled)
        return filled > 0
