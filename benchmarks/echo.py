"""A bare round trip to another process, which no protocol on the same kind of socket can beat."""

import multiprocessing
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

_RUN = struct.Struct("<QQ?")


class Echo:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection

    def run(self, source: np.ndarray, target: np.ndarray, polls: bool, count: int) -> None:
        """Sends `source` and gets it back in `target`, so many times. If it `polls`, neither end sleeps."""
        connection, room = self._connection, target.data.cast("B")
        connection.sendall(_RUN.pack(count, source.nbytes, polls))
        for _ in range(count):
            connection.sendall(source)
            _receive(connection, room, polls)


def _receive(connection: socket.socket, room: memoryview, polls: bool) -> None:
    flags = socket.MSG_DONTWAIT if polls else socket.MSG_WAITALL
    while room:
        try:
            size = connection.recv_into(room, 0, flags)
        except BlockingIOError:
            continue
        if not size:
            raise EOFError
        room = room[size:]


def _serve(connection: socket.socket) -> None:
    room = memoryview(b"")
    with suppress(EOFError):
        while head := connection.recv(_RUN.size, socket.MSG_WAITALL):
            count, size, polls = _RUN.unpack(head)
            room = room if len(room) == size else memoryview(bytearray(size))
            for _ in range(count):
                _receive(connection, room, polls)
                connection.sendall(room)


def _tcp_pair() -> tuple[socket.socket, socket.socket]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        pair = socket.create_connection(listener.getsockname()), listener.accept()[0]
    for end in pair:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return pair


@contextmanager
def echoing(*, tcp: bool) -> Iterator[Echo]:
    """Over loopback, or else a Unix socket."""
    near, far = _tcp_pair() if tcp else socket.socketpair()
    server = multiprocessing.get_context("spawn").Process(target=_serve, args=(far,))
    with far:
        server.start()
    with near:
        yield Echo(near)
    server.join()
