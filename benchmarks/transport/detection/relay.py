"""A loopback relay, in a process of its own, that lengthens each round trip.

It has an address of its own and the target's port numbers. A client that is told of a second port dials it on the
host that it already knows, and so comes through the relay again.
"""

import multiprocessing
import select
import socket
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from ctypes import c_double
from multiprocessing.connection import Connection
from threading import Thread
from typing import NamedTuple

from benchmarks.harness import HOST, RELAY_HOST

_CHUNK = 1 << 20


class Detour(NamedTuple):
    address: str
    delay: c_double
    """The seconds added to a round trip, half on each way. It can be changed at any time."""


class _Relay:
    """Carries the connections to one port, until the process ends."""

    def __init__(self, port: int, delay: c_double, renames: bool) -> None:
        self._port, self._delay = port, delay
        self._names = [f"{host}:{port}".encode() for host in (HOST, RELAY_HOST)] if renames else []
        self._listener = socket.create_server((RELAY_HOST, port))
        Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            ends = self._listener.accept()[0], socket.create_connection((HOST, self._port))
            for source, sink in (ends, ends[::-1]):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                Thread(target=self._pump, args=(source, sink), daemon=True).start()

    def _pump(self, source: socket.socket, sink: socket.socket) -> None:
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
        return data.replace(*self._names) if self._names else data


def _serve(parent: Connection, ports: Sequence[int], delay: c_double, renames: bool) -> None:
    for port in ports:
        _Relay(port, delay, renames)
    parent.send(None)
    parent.poll(None)


@contextmanager
def relaying(target: str, seconds: float, *more_ports: int, renames: bool = False) -> Iterator[Detour]:
    """If it `renames`, it puts its address for the target's in what passes, so that further connections use it."""
    port = int(target.removeprefix(f"{HOST}:"))
    spawning = multiprocessing.get_context("spawn")
    delay, (near, far) = spawning.RawValue(c_double, seconds), spawning.Pipe()
    process = spawning.Process(target=_serve, args=(far, [port, *more_ports], delay, renames))
    with far:
        process.start()
    with near:
        near.recv()
        yield Detour(f"{RELAY_HOST}:{port}", delay)
    process.join()
