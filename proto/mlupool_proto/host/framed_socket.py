"""Either end of a direct socket: frames on a non-blocking socket, with or without TLS."""

import socket
import ssl
from collections import deque
from collections.abc import Callable

from mlupool_proto.encoding.frames import BULK_BYTES, FrameReader, header, unwritten
from mlupool_proto.host import interrupts
from mlupool_proto.host.tls_session import TlsSession
from mlupool_proto.types.limits import KIB, MAX_BATCH_BYTES

Message = bytes | list[bytes | memoryview]
"""A message whole, or in parts of which only the last is large."""

_HEAD_BYTES = 16 * KIB
_TLS_STEP_BYTES = 512 * KIB  # Few enough to stay in the processor's cache between OpenSSL and the socket.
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
        self.tls = TlsSession(tls, server_name) if tls else None
        self.allocate: Callable[[int], memoryview] = unwritten
        """Gives the memory for a bulk frame, which is received straight into it."""
        self._reader = FrameReader(MAX_BATCH_BYTES)
        self._bulk: memoryview | None = None
        self._bulk_filled = 0
        self._queued: deque[bytes | memoryview] = deque()
        self._unsent: bytes | memoryview = b""
        """What the socket has refused for now. With TLS it is already encrypted, and `_queued` is not."""

    @property
    def is_blocked(self) -> bool:
        """True if `flush` must be called again once the socket is writable."""
        return bool(self._unsent)

    def handshake(self) -> bool:
        """Takes TLS's next step, and says whether that was the last. Call `flush` after it, and `receive` before."""
        is_done, answer = self.tls.handshake() if self.tls else (True, b"")
        self._unsent = bytes(self._unsent) + answer
        return is_done

    def send_head(self, head: bytes) -> bool:
        self._queued.append(head)
        return self.flush()

    def send(self, message: Message) -> bool:
        """Sends a frame, or keeps it for `flush`. Says whether all has gone."""
        if isinstance(message, list):
            *heads, body = message
            self._queued += b"".join([header(sum(map(len, message))), *heads]), memoryview(body)
        elif len(message) < BULK_BYTES:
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
        self._unsent = bytes(self._unsent)
        self._queued = deque(memoryview(bytes(one)) for one in self._queued)

    def receive(self) -> bool:
        """Reads the socket once, and says whether anything came. Call it only once `pop` has nothing to give."""
        try:
            if self.tls:
                self.tls.add(received := self.socket.recv(_TLS_STEP_BYTES))
                count = len(received)
            else:
                self._filled(count := self.socket.recv_into(self._space()))
        except BlockingIOError:
            interrupts.reraise()
            return False
        if not count:
            raise ConnectionError("the connection was closed")
        return True

    def pop(self) -> memoryview | None:
        """The next whole frame. A small one is valid until the next `pop` or `receive`. Raises Malformed."""
        while True:
            if self._bulk is None:
                if begun := self._reader.take_start(BULK_BYTES):
                    self._bulk, self._bulk_filled = self.allocate(begun[0]), len(begun[1])
                    self._bulk[: self._bulk_filled] = begun[1]
                elif (message := self._reader.pop()) is not None:
                    if self.tls:
                        self.tls.allow_for_message()
                    return message
            if self._bulk is not None and self._bulk_filled == len(self._bulk):
                message, self._bulk = self._bulk, None
                return message
            if not (self.tls and self._decrypt(self.tls)):
                return None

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
        return self.tls.encrypt(data[:_TLS_STEP_BYTES])

    def _space(self) -> memoryview:
        return self._reader.space() if self._bulk is None else self._bulk[self._bulk_filled :]

    def _filled(self, count: int) -> None:
        if self._bulk is None:
            self._reader.filled(count)
        else:
            self._bulk_filled += count

    def _decrypt(self, tls: TlsSession) -> bool:
        """Decrypts the next few records, or as much of a bulk frame as has come. Says whether there was any."""
        space = self._space()
        filled = count = tls.decrypt_into(space)
        while count and self._bulk is not None and filled < len(space):
            filled += (count := tls.decrypt_into(space[filled:]))
        self._filled(filled)
        return filled > 0
