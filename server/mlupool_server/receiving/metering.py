"""Measures the bytes that gRPC holds for each connection.

gRPC tells nothing of a message until all of it has come, so a silent call looks the same as one that has sent 63 MiB
and stopped. The sockets that gRPC reads are this process's own, though, and Linux counts each one's bytes.
"""

import mmap
import os
import socket
import struct
import time
from collections.abc import Iterator
from contextlib import closing, suppress

from mlupool_proto.limits import KIB, MAX_CONTEXTS, MIB
from mlupool_server.connections import Endpoint, endpoint, peer_endpoint

# Linux's struct tcp_info, as far as tcpi_bytes_received.
_TCP_INFO = struct.Struct("128xQ")
_REMEMBERED = 16 * MAX_CONTEXTS
# A search of the descriptors is followed by a pause of this many times its length.
_SEARCH_PAUSE = 20

# Generous figures for what HTTP/2 and TLS add to a call, to a message, to each byte, and to each second (pings).
CALL_OVERHEAD = 256
_MESSAGE_OVERHEAD = 64
_BYTE_OVERHEAD = 1 / 200
_SECOND_OVERHEAD = 128

# A connection that gains this much within this time is busy with a large message.
_BUSY_BYTES = 64 * KIB
_BUSY_SECONDS = 0.25
_UNMEASURED_BYTES = 4 * MIB


class Connection:
    """An estimate of the bytes that have come from one peer and that gRPC still holds.

    A Unix socket has no count of bytes and its peers have no names. So they are all one Connection, which takes the
    growth of this process's memory for its bytes.
    """

    def __init__(self, peer: str) -> None:
        self._peer = peer_endpoint(peer)
        self.is_tcp = self._peer is not None
        self.received = 0 if self.is_tcp else resident_bytes()
        """The count of bytes at the latest `measure`."""
        self.backlog = 0
        """How many of those no handler has taken. It errs high after a call that ended with its request unread."""
        self.readers: dict[Reader, None] = {}
        self._taken = 0
        self._gained = 0
        self._measured_at = self._gaining_since = time.monotonic()
        self._busy_until = 0.0

    @property
    def is_busy(self) -> bool:
        return self._measured_at < self._busy_until

    def credit(self, size: int) -> None:
        """Notes bytes that have left gRPC's buffers."""
        if self.is_tcp:
            self._taken += size + _MESSAGE_OVERHEAD + int(size * _BYTE_OVERHEAD)
            if (
                self._taken > _UNMEASURED_BYTES
            ):  # Or the credit could pass to a later connection from this port.
                self.measure()

    def measure(self) -> None:
        if (received := self._count()) is None:
            return
        now = time.monotonic()
        if received < self.received and self.is_tcp:  # It is a new connection from the same port.
            self.received = self.backlog = self._taken = 0
            for reader in self.readers:
                reader.start = 0
        gain = received - self.received - self._taken - int(_SECOND_OVERHEAD * (now - self._measured_at))
        self.received, self._taken, self._measured_at = received, 0, now
        before = self.backlog
        self.backlog = max(0, min(before + gain, sum(reader.most_held for reader in self.readers)))
        if now > self._gaining_since + _BUSY_SECONDS:
            self._gained, self._gaining_since = 0, now
        self._gained += max(0, self.backlog - before)
        if self._gained >= _BUSY_BYTES:
            self._gained, self._busy_until = 0, now + _BUSY_SECONDS

    def hang_up(self) -> None:
        """Ends all its calls, which is the only way to end one whose client does not read."""
        for one in _SOCKETS.of(self._peer):
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def _count(self) -> int | None:
        if not self.is_tcp:
            return resident_bytes()
        counts: list[int] = []
        for one in _SOCKETS.of(self._peer):
            with suppress(OSError):
                counts += _TCP_INFO.unpack(one.getsockopt(socket.SOL_TCP, socket.TCP_INFO, _TCP_INFO.size))
        return sum(counts) if counts else None


class Reader:
    """A call for which gRPC may be holding bytes."""

    def __init__(self, connection: Connection, room: int) -> None:
        self.connection = connection
        self.room = room
        """The most that gRPC would take in for it."""
        self.start = connection.received
        """A count of the connection's bytes from before the first that it holds."""

    @property
    def most_held(self) -> int:
        return max(0, min(self.room, self.connection.received - self.start))


_CONNECTIONS: dict[str, Connection] = {}


def connection_to(peer: str) -> Connection:
    """By gRPC's name for the peer."""
    if (connection := _CONNECTIONS.get(peer)) is None:
        if len(_CONNECTIONS) >= _REMEMBERED:
            for name in [name for name, one in _CONNECTIONS.items() if not one.readers]:
                del _CONNECTIONS[name]
        connection = _CONNECTIONS[peer] = Connection(peer)
    return connection


def resident_bytes() -> int:
    """The RAM that this process has to itself."""
    _, resident, shared, *_ = os.pread(_STATM, 256, 0).split()
    return (int(resident) - int(shared)) * mmap.PAGESIZE


_STATM = os.open("/proc/self/statm", os.O_RDONLY)


class _Borrowed(socket.socket):
    """A socket that gRPC owns. It may close the descriptor at any time, and this never does."""

    def __init__(self, descriptor: int) -> None:
        # The family only sizes the buffer for its peer's address.
        super().__init__(socket.AF_INET6, socket.SOCK_STREAM, 0, descriptor)

    def close(self) -> None:
        self.detach()


class _Sockets:
    """Finds a peer's socket among this process's descriptors."""

    def __init__(self) -> None:
        self._by_peer: dict[Endpoint | None, list[tuple[int, object]]] = {}
        """Each descriptor comes with its peer as the socket gives it, by which it is recognized."""
        self._next_search = 0.0

    def of(self, peer: Endpoint | None) -> Iterator[socket.socket]:
        """Usually one. None if it has closed, or is new and the last search was too recent."""
        if peer and peer not in self._by_peer and time.monotonic() >= self._next_search:
            self._search()
        for descriptor, name in self._by_peer.get(peer, ()):
            with suppress(OSError), closing(_Borrowed(descriptor)) as one:
                if one.getpeername() == name:
                    yield one
                    continue
            self._by_peer.pop(peer, None)

    def _search(self) -> None:
        started, self._by_peer = time.thread_time(), {}
        with suppress(OSError):  # Out of descriptors, for now.
            for descriptor in map(int, os.listdir("/proc/self/fd")):  # noqa: PTH208
                with suppress(OSError), closing(_Borrowed(descriptor)) as one:
                    if isinstance(name := one.getpeername(), tuple) and isinstance(name[0], str):
                        self._by_peer.setdefault(endpoint(name), []).append((descriptor, name))
        self._next_search = time.monotonic() + _SEARCH_PAUSE * (time.thread_time() - started)


_SOCKETS = _Sockets()
