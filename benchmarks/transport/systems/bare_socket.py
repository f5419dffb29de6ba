"""The limit of a socket: the bytes go to another process and come back, and nothing is computed."""

import multiprocessing
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np

from benchmarks.transport.workloads import WORKLOADS, Case, Floats, take

# Announces a run: the number of messages, their size, and whether both ends poll or sleep.
_RUN = struct.Struct("<QQ?")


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


def _echo(connection: socket.socket) -> None:
    room = memoryview(b"")
    with suppress(EOFError):
        while head := connection.recv(_RUN.size, socket.MSG_WAITALL):
            count, size, polls = _RUN.unpack(head)
            room = room if len(room) == size else memoryview(bytearray(size))
            for _ in range(count):
                _receive(connection, room, polls)
                connection.sendall(room)


def _cases(connection: socket.socket, source: Floats) -> list[Case]:
    target = np.zeros_like(source)
    room, collect = target.data.cast("B"), partial(take, target)

    def run(polls: bool, count: int) -> None:
        connection.sendall(_RUN.pack(count, source.nbytes, polls))
        for _ in range(count):
            connection.sendall(source)
            _receive(connection, room, polls)

    return [Case("sleeping", partial(run, False), collect), Case("polling", partial(run, True), collect)]


def _tcp_pair() -> tuple[socket.socket, socket.socket]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        pair = socket.create_connection(listener.getsockname()), listener.accept()[0]
    for end in pair:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return pair


@contextmanager
def connect(family: str) -> Iterator[dict[str, list[Case]]]:
    near, far = _tcp_pair() if family == "tcp" else socket.socketpair()
    with far:
        (server := multiprocessing.get_context("spawn").Process(target=_echo, args=(far,))).start()
    with near:
        yield {key: _cases(near, WORKLOADS[key].expected()) for key in ("4kib", "64mib")}
    server.join()
