"""Tells whether a silent client is stopped or has vanished.

A client that is stopped, as in a debugger, answers no HTTP/2 ping, but its host still answers TCP. So only TCP decides
that a client has vanished.
"""

import asyncio
import socket
import struct
from contextlib import suppress

from mlupool_server.network.sockets import Endpoint, endpoint, own_sockets, peer_endpoint

_NEVER = 2**31 - 1
PING_OPTIONS = {
    "grpc.keepalive_time_ms": 10_000,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.keepalive_timeout_ms": _NEVER,
    "grpc.http2.ping_timeout_ms": _NEVER,
    "grpc.http2.settings_timeout": _NEVER,
}
"""gRPC server options. Pings tell a stopped client from an idle one; an unanswered ping closes nothing."""

STOPPED_SECONDS = 30
_VANISHED_SECONDS = 25
_VANISHED_TRIES = 3
_WATCH_SECONDS = 5
_KEEPALIVE = {
    socket.TCP_KEEPIDLE: 10,
    socket.TCP_KEEPINTVL: 5,
    socket.TCP_KEEPCNT: 4,
    # Undoes gRPC's setting, which overrides TCP_KEEPCNT and takes a stopped client with full buffers for gone.
    socket.TCP_USER_TIMEOUT: 0,
}
# Of Linux's tcp_info: retransmits, probes, last_data_sent, last_data_recv and last_ack_recv.
_TCP_INFO = struct.Struct("=2xBB40xI4xII")


def use_tcp_keepalive() -> None:
    """Turns TCP keepalive on for this process's listeners. Each new connection inherits it."""
    for listener in own_sockets(tcp=True, listening=True):
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        for option, value in _KEEPALIVE.items():
            listener.setsockopt(socket.IPPROTO_TCP, option, value)


class Liveness:
    """Inspects the TCP connections periodically, and remembers which clients are stopped."""

    def __init__(self) -> None:
        self._stopped: set[Endpoint] = set()

    def is_stopped(self, peer: str) -> bool:
        """Whether the peer has sent nothing, not even a ping's answer, for STOPPED_SECONDS."""
        return bool(self._stopped) and peer_endpoint(peer) in self._stopped

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            self._stopped = await asyncio.to_thread(_inspect)


def _inspect() -> set[Endpoint]:
    """Shuts down the connections of hosts that have vanished, and returns the peers that are only stopped.

    Keepalive is not enough: it does not run while data waits to be sent, and Linux then retries for 15 minutes.
    """
    stopped = set()
    with suppress(OSError):  # Out of descriptors, for now.
        for one in own_sockets(tcp=True, listening=False):
            with suppress(OSError):  # It has ended already.
                info = one.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size)
                resends, probes, ms_since_sent, ms_since_data, ms_since_ack = _TCP_INFO.unpack(info)
                # Linux counts resends to a live host with full buffers too, so ignore any that was acknowledged.
                unanswered = max(probes, resends if 1000 < ms_since_sent < ms_since_ack - 1000 else 0)
                if unanswered >= _VANISHED_TRIES and ms_since_ack > 1000 * _VANISHED_SECONDS:
                    one.shutdown(socket.SHUT_RDWR)
                elif ms_since_data > 1000 * STOPPED_SECONDS:
                    stopped.add(endpoint(one.getpeername()))
    return stopped
