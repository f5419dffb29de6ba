"""A gRPC client made of HTTP/2 frames, which can stop in mid-message or leave a response unread."""

import socket
import struct
from collections import Counter
from contextlib import suppress
from itertools import count
from threading import Condition, Lock, Thread

_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
_DATA, _HEADERS, _RESET, _SETTINGS, _PING, _WINDOW_UPDATE = 0, 1, 3, 4, 6, 8
_END_STREAM = _ACK = 1
_END_HEADERS = 4
_INITIAL_WINDOW = 4
_FIRST_WINDOW = 65535
_FRAME_BYTES = 16384


def prefix(size):
    """What comes before a message of that size."""
    return struct.pack(">BI", 0, size)


class Connection:
    """It never opens its own windows, so with a `window` of 0 the server can send it no message at all."""

    def __init__(self, address, window=_FIRST_WINDOW):
        if address.startswith("unix:"):
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.connect(address.removeprefix("unix:"))
        else:
            self._socket = socket.create_connection(address.rsplit(":", 1))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.ended = set()
        """The streams that the server has ended."""
        self.answered = set()
        """Those on which it has sent headers."""
        self.is_closed = False
        self._ids = count(1, 2)
        self.initial_window = None
        self._credit = Counter({0: _FIRST_WINDOW})
        self._news, self._writing = Condition(), Lock()
        self._socket.sendall(_PREFACE)
        self._frame(_SETTINGS, 0, 0, struct.pack(">HI", _INITIAL_WINDOW, window))
        Thread(target=self._listen, daemon=True).start()
        assert self.wait(lambda: self.initial_window is not None)

    def start(self, path, metadata=()):
        """Begins a call, and gives its stream."""
        headers = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "pool"}
        headers |= {"content-type": "application/grpc", "te": "trailers", **dict(metadata)}
        block = b"".join(b"\0" + _text(name) + _text(value) for name, value in headers.items())
        self._frame(_HEADERS, _END_HEADERS, stream := next(self._ids), block)
        return stream

    def call(self, path, request, metadata=()):
        self.send(stream := self.start(path, metadata), prefix(len(request)) + request)
        self._frame(_DATA, _END_STREAM, stream)
        return stream

    def send(self, stream, data, patience=2):
        """Stops early if the server ends the stream, or gives it no room for `patience` seconds."""
        data = memoryview(data)

        def room():
            return min(self._credit[0], self._credit[stream] + self.initial_window, _FRAME_BYTES)

        while data and self.wait(lambda: room() > 0 or stream in self.ended, patience):
            with self._news:
                if stream in self.ended:
                    return
                part, data = data[: room()], data[room() :]
                self._credit.subtract({0: len(part), stream: len(part)})
            self._frame(_DATA, 0, stream, part)

    def wait(self, condition, seconds=20):
        """Whether the condition came true, with the connection still open."""
        with self._news:
            return self._news.wait_for(lambda: self.is_closed or condition(), seconds) and not self.is_closed

    def _frame(self, kind, flags, stream, payload=b""):
        with self._writing, suppress(OSError):
            self._socket.sendall(
                len(payload).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + payload
            )

    def _listen(self):
        with suppress(OSError), self._socket.makefile("rb") as source:
            while len(header := source.read(9)) == 9:
                self._take(*struct.unpack(">BBI", header[3:]), source.read(int.from_bytes(header[:3])))
        with self._news:
            self.is_closed = True
            self._news.notify_all()

    def _take(self, kind, flags, stream, payload):
        if kind in (_SETTINGS, _PING) and not flags & _ACK:
            self._frame(kind, _ACK, 0, payload if kind == _PING else b"")
        with self._news:
            if kind == _SETTINGS and not flags & _ACK:
                settings = dict(struct.iter_unpack(">HI", payload))
                self.initial_window = settings.get(_INITIAL_WINDOW, self.initial_window or _FIRST_WINDOW)
            elif kind == _WINDOW_UPDATE:
                self._credit[stream] += int.from_bytes(payload)
            elif kind == _HEADERS:
                self.answered.add(stream)
            if kind == _RESET or (kind == _HEADERS and flags & _END_STREAM):
                self.ended.add(stream)
            self._news.notify_all()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._socket, suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)


def _text(text):
    assert len(text) < 127
    return bytes([len(text)]) + text.encode()
