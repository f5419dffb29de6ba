"""The control messages that the pool sends a device, on a socket that only the two of them hold."""

import asyncio
import os
import socket
from collections import deque
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from mlupool_devices.ipc import packets
from mlupool_devices.settings import Settings


class Start(NamedTuple):
    """Assigns a device to a process. Sent with descriptors of the control socket, the report file and the ledger."""

    ordinal: int
    devices: int
    settings: Settings


FRONT_QUEUES = 256
"""How many queues a context of `Peer.ONE_SHOTS` starts with, from FIRST_QUEUE up: one for each program."""


class Peer(Enum):
    """What is at the other end of a context's socket."""

    CLIENT = auto()
    """A client on this host, which shares a staging buffer."""
    RELAY = auto()
    """The front, passing on a client's batches. It shares buffers for large messages."""
    ONE_SHOTS = auto()
    """The front, running one-shot calls and programs. It shares a staging buffer."""


class Open(NamedTuple):
    """Opens a context. Sent with descriptors of the context's socket, and of memory that the other end shares."""

    key: int
    peer: Peer
    ordinal: int
    """The number by which the context knows the device."""
    slot: int
    serial: int
    """With `slot`, identifies the tenant's account in the ledger."""


class Evict(NamedTuple):
    key: int


class Inject(NamedTuple):
    injection: bytes
    """An encoded Injection. One that has only an id clears that injection."""
    account: int = 0
    """The serial number of the only account that it applies to, or 0 for all."""


class Ping(NamedTuple):
    """Asks the device to pickle its Report into the report file, and to answer with the size."""


Message = Open | Evict | Inject | Ping


class ControlSocket:
    """The pool's end of the control socket. Messages queue here while the device is busy or restarting."""

    def __init__(self, on_answer: Callable[[int | None], None]) -> None:
        """`on_answer` gets the answer to each ping, and None if the device hangs up."""
        self._on_answer = on_answer
        self._loop = asyncio.get_running_loop()
        self._socket: socket.socket | None = None
        self._is_held = False
        self._waiting: deque[tuple[Message, Sequence[int]]] = deque()

    @property
    def is_connected(self) -> bool:
        return self._socket is not None

    def connect(self, first: Sequence[Message]) -> socket.socket:
        """Makes a new socket, and returns the device's end. The `first` messages go ahead of those queued."""
        ours, theirs = packets.pair()
        ours.setblocking(False)
        self._socket, self._is_held = ours, False
        self._loop.add_reader(ours, lambda: self._on_answer(packets.receive(ours)[0]))
        self._waiting.extendleft((message, ()) for message in reversed(first))
        self._send()
        return theirs

    def put(self, message: Message, fds: Sequence[int] = ()) -> None:
        """Sends or queues a message. Takes over the descriptors, and closes them once they are sent."""
        self._waiting.append((message, fds))
        self._send()

    def hold(self) -> None:
        """Keeps all further messages for the device's next process, as the present one is dying."""
        self._is_held = True

    def disconnect(self) -> None:
        if self._socket:
            self._loop.remove_reader(self._socket)
            self._loop.remove_writer(self._socket)
            self._socket.close()
            self._socket = None
        self._waiting = deque(one for one in self._waiting if not isinstance(one[0], Ping))

    def _send(self) -> None:
        if not self._socket:
            return
        self._loop.remove_writer(self._socket)
        while self._waiting and not self._is_held:
            try:
                packets.send(self._socket, *self._waiting[0])
            except OSError:  # The device is behind, or dead; either way the message waits.
                self._loop.add_writer(self._socket, self._send)
                return
            for fd in self._waiting.popleft()[1]:
                os.close(fd)
