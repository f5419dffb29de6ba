"""Sends pickled values and descriptors between a process and its child. Never use it on a client's socket."""

import pickle
import socket
from collections.abc import Sequence
from typing import Any

_MOST_BYTES = 4096
_MOST_DESCRIPTORS = 4


def pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(type=socket.SOCK_SEQPACKET)


def send(destination: socket.socket, value: object, fds: Sequence[int] = ()) -> None:
    socket.send_fds(destination, [pickle.dumps(value)], fds)


def receive(source: socket.socket) -> tuple[Any, list[int]]:
    """The value is None once the other end has closed. Descriptors are missing if this process has run out."""
    try:
        packet, fds, _, _ = socket.recv_fds(source, _MOST_BYTES, _MOST_DESCRIPTORS)
    except ConnectionError:
        return None, []
    return pickle.loads(packet) if packet else None, fds
