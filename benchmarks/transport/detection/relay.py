"""A loopback relay, in a process of its own, that lengthens each round trip."""

import multiprocessing
import select
import socket
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import c_double
from multiprocessing.connection import Connection
from typing import NamedTuple

from tests.support.relay import Relay

_CHUNK = 1 << 20


class Detour(NamedTuple):
    address: str
    delay: c_double
    """The seconds added to a round trip, half on each way. It can be changed at any time."""


class _Delaying(Relay):
    def __init__(self, target: str, delay: c_double, renames: bool) -> None:
        self._delay, self._renames = delay, renames
        super().__init__(target)

    def _pump(self, pair: object, source: socket.socket, sink: socket.socket) -> None:
        held: deque[tuple[float, bytes]] = deque()
        room = memoryview(bytearray(_CHUNK))
        with suppress(OSError):
            while True:
                patience = max(0, held[0][0] - time.monotonic()) if held else None
                if select.select([source], [], [], patience)[0]:
                    if not (size := source.recv_into(room)):
                        break
                    held.append((time.monotonic() + self._delay.value / 2, self._passed(bytes(room[:size]))))
                while held and held[0][0] <= time.monotonic():
                    sink.sendall(held.popleft()[1])
            sink.sendall(b"".join(data for _, data in held))
            sink.shutdown(socket.SHUT_WR)

    def _passed(self, data: bytes) -> bytes:
        return data.replace(self.target.encode(), self.address.encode()) if self._renames else data


def _serve(parent: Connection, target: str, delay: c_double, renames: bool) -> None:
    with _Delaying(target, delay, renames) as relay, suppress(EOFError):
        parent.send(relay.address)
        parent.recv()


@contextmanager
def relaying(target: str, seconds: float, *, renames: bool = False) -> Iterator[Detour]:
    """If it `renames`, it puts its address for the target's in what passes, so that further connections use it."""
    spawning = multiprocessing.get_context("spawn")
    delay, (near, far) = spawning.RawValue(c_double, seconds), spawning.Pipe()
    process = spawning.Process(target=_serve, args=(far, target, delay, renames))
    with far:
        process.start()
    with near:
        yield Detour(near.recv(), delay)
    process.join()
