"""Estimates the bytes that gRPC has buffered for each connection.

gRPC tells nothing of a message until all of it has come, so a silent RPC looks the same as one that has sent 63 MiB and
stopped. But gRPC's sockets belong to this process, and Linux counts each one's bytes.
"""

import mmap
import os
import socket
import struct
import time
from contextlib import suppress

from mlupool_proto.types.limits import KIB, MAX_CONTEXTS, MIB
from mlupool_server.network.sockets import Peers, peer_endpoint

# Of Linux's struct tcp_info: tcpi_bytes_acked and tcpi_bytes_received.
_TCP_INFO = struct.Struct("120xQQ")
_REMEMBERED = 16 * MAX_CONTEXTS

# Upper estimates of the bytes that HTTP/2 and TLS add to an RPC, a message, each byte and each second (pings).
RPC_OVERHEAD = 256
_MESSAGE_OVERHEAD = 64
_BYTE_OVERHEAD = 1 / 200
_SECOND_OVERHEAD = 128

# A connection whose backlog grows this much within this time is "busy": it is sending a large message.
_BUSY_BYTES = 64 * KIB
_BUSY_SECONDS = 0.25
_UNMEASURED_BYTES = 4 * MIB

STALL_SECONDS = 2
"""A client that acknowledges less than `_TAKING_BYTES` in this time is not reading. Pings alone come to less."""
_TAKING_BYTES = 4 * KIB
_UNIX_STALL_SECONDS = 10  # Longer, as a Unix socket does not show how far a client has read.
LONGEST_SECONDS = 120
"""The longest wait for a request to arrive, or for a client to read a response that holds up others."""

_PEERS = Peers()


class Connection:
    """An estimate of the bytes that have come from one peer and that gRPC still holds.

    Unix sockets have no byte counts and their peers have no names. So they all share one Connection, which counts the
    growth of this process's memory as bytes received.
    """

    def __init__(self, peer: str) -> None:
        self._peer = peer_endpoint(peer)
        self.is_tcp = self._peer is not None
        self.received = 0 if self.is_tcp else resident_bytes()
        """The total bytes received, as of the latest `measure`."""
        self.backlog = 0
        """The bytes received that no handler has read. Too high after an RPC ends with its request unread."""
        self.readers: dict[Reader, None] = {}
        self._taken = 0
        self._gained = 0
        self._measured_at = self._gaining_since = time.monotonic()
        self._busy_until = self._took_at = 0.0
        self._sent = 0
        """The total bytes that the peer had acknowledged at `_took_at`, when it last made progress."""

    @property
    def is_busy(self) -> bool:
        return self._measured_at < self._busy_until

    def has_stalled(self, since: float) -> bool:
        """Whether the client has stopped reading, or is too slow, for a response that was sent at time `since`."""
        now = time.monotonic()
        if now > self._measured_at + STALL_SECONDS / 10:
            self.measure()
        patience = STALL_SECONDS if self.is_tcp else _UNIX_STALL_SECONDS
        return now > min(max(since, self._took_at) + patience, since + LONGEST_SECONDS)

    def credit(self, size: int) -> None:
        """Notes bytes that have left gRPC's buffers."""
        if self.is_tcp:
            self._taken += size + _MESSAGE_OVERHEAD + int(size * _BYTE_OVERHEAD)
            # Applies a large credit now, or it could pass to a later connection from the same port.
            if self._taken > _UNMEASURED_BYTES:
                self.measure()

    def measure(self) -> None:
        if not (counts := self._counts()):
            return
        sent, received = map(sum, zip(*counts, strict=True))
        now = time.monotonic()
        if abs(sent - self._sent) >= _TAKING_BYTES:
            self._sent, self._took_at = sent, now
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
        """Closes a TCP connection and all its RPCs. Nothing else can end an RPC whose client does not read."""
        for one in _PEERS.sockets(self._peer) if self._peer else ():
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def _counts(self) -> list[tuple[int, ...]]:
        """The bytes sent and received on each of its sockets."""
        if not self._peer:
            return [(0, resident_bytes())]
        counts = []
        for one in _PEERS.sockets(self._peer):
            with suppress(OSError):
                counts.append(
                    _TCP_INFO.unpack(one.getsockopt(socket.SOL_TCP, socket.TCP_INFO, _TCP_INFO.size))
                )
        return counts


class Reader:
    """An RPC for which gRPC may be buffering bytes. It can hold at most what its connection got since `start`."""

    def __init__(self, connection: Connection, room: int) -> None:
        self.connection = connection
        self.room = room
        """The most bytes that gRPC would buffer for this RPC now."""
        self.start = connection.received
        """A value of `connection.received` from before the first byte that this RPC holds."""

    @property
    def most_held(self) -> int:
        return max(0, min(self.room, self.connection.received - self.start))


_CONNECTIONS: dict[str, Connection] = {}


def connection_to(peer: str) -> Connection:
    """The Connection for gRPC's name of a peer, created at first use."""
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
