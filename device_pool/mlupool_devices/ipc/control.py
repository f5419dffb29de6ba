"""What the pool tells a device, on a socket that only the two of them hold."""

import asyncio
import os
import socket
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mlupool_devices.ipc import packets
from mlupool_devices.settings import Settings


class Start(NamedTuple):
    """Gives a process a device. It comes with the socket for orders, the file for reports, and the ledger."""

    ordinal: int
    devices: int
    settings: Settings


class Open(NamedTuple):
    """Opens a context. It comes with the context's socket, and the memory that the other end shares."""

    key: int
    limit: int
    """On the size of a batch and of a result."""
    is_local: bool
    """Whether the other end is a client, and not the front."""
    ordinal: int
    """The number by which the context knows the device."""
    slot: int
    serial: int
    """With `slot`, its account in the ledger."""


class Evict(NamedTuple):
    key: int


class Inject(NamedTuple):
    injection: bytes
    """An encoded Injection. One that has only an id clears that injection."""
    account: int = 0
    """The serial number of the only account to strike, or 0."""


class Ping(NamedTuple):
    """The device pickles its Report into the file for reports, and answers with the size."""


Order = Open | Evict | Inject | Ping


class Orders:
    """The pool's end of the socket. Orders wait here while the device is behind, or between two processes."""

    def __init__(self, on_answer: Callable[[int | None], None]) -> None:
        """`on_answer` gets the answer to each ping, and None if the device hangs up."""
        self._on_answer = on_answer
        self._loop = asyncio.get_running_loop()
        self._socket: socket.socket | None = None
        self._is_held = False
        self._waiting: deque[tuple[Order, Sequence[int]]] = deque()

    @property
    def is_connected(self) -> bool:
        return self._socket is not None

    def connect(self, first: Sequence[Order]) -> socket.socket:
        """Gives the device's end of a new socket. The `first` orders go ahead of those that wait."""
        ours, theirs = packets.pair()
        ours.setblocking(False)
        self._socket, self._is_held = ours, False
        self._loop.add_reader(ours, lambda: self._on_answer(packets.receive(ours)[0]))
        self._waiting.extendleft((order, ()) for order in reversed(first))
        self._send()
        return theirs

    def put(self, order: Order, fds: Sequence[int] = ()) -> None:
        """Takes over the descriptors."""
        self._waiting.append((order, fds))
        self._send()

    def hold(self) -> None:
        """Keeps all further orders for the next process."""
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
            except OSError:  # The device is behind, or dead; either way the order waits.
                self._loop.add_writer(self._socket, self._send)
                return
            for fd in self._waiting.popleft()[1]:
                os.close(fd)
