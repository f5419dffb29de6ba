"""The connections that gRPC has accepted, and what their clients' silence means.

A client that is stopped, as in a debugger, answers no ping, but its host still answers TCP. So only TCP decides that a
client has vanished.
"""

import asyncio
import socket
import struct
from contextlib import suppress

from mlupool_server.sockets import Endpoint, endpoint, own_sockets, peer_endpoint

_NEVER = 2**31 - 1
PING_OPTIONS = {
    "grpc.keepalive_time_ms": 10_000,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.keepalive_timeout_ms": _NEVER,
    "grpc.http2.ping_timeout_ms": _NEVER,
    "grpc.http2.settings_timeout": _NEVER,
}
"""For the gRPC server. Pings tell a stopped client from an idle one, and a missing answer ends nothing."""

STOPPED_SECONDS = 30
_VANISHED_SECONDS = 25
_VANISHED_TRIES = 3
_WATCH_SECONDS = 5
_KEEPALIVE = {
    socket.TCP_KEEPIDLE: 10,
    socket.TCP_KEEPINTVL: 5,
    socket.TCP_KEEPCNT: 4,
    # gRPC sets this. It would overrule the count, and it treats a stopped client with full buffers as gone.
    socket.TCP_USER_TIMEOUT: 0,
}
# Of Linux's tcp_info: retransmits, probes, last_data_sent, last_data_recv and last_ack_recv.
_TCP_INFO = struct.Struct("=2xBB40xI4xII")


def use_tcp_keepalive() -> None:
    """Sets it on this process's listeners, from which each new connection inherits it."""
    for listener in own_sockets(tcp=True, listening=True):
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        for option, value in _KEEPALIVE.items():
            listener.setsockopt(socket.IPPROTO_TCP, option, value)


class Liveness:
    """Which clients on TCP are stopped, and which have vanished."""

    def __init__(self) -> None:
        self._stopped: set[Endpoint] = set()

    def is_stopped(self, peer: str) -> bool:
        """Whether it has answered no ping for STOPPED_SECONDS."""
        return bool(self._stopped) and peer_endpoint(peer) in self._stopped

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            self._stopped = await asyncio.to_thread(_inspect)


def _inspect() -> set[Endpoint]:
    """Breaks the connections of hosts that have vanished, and gives the peers that are only stopped.

    TCP keepalive does not run while data waits to be sent, and Linux then tries for a quarter of an hour.
    """
    stopped = set()
    with suppress(OSError):  # Out of descriptors, for now.
        for one in own_sockets(tcp=True, listening=False):
            with suppress(OSError):  # It has ended already.
                info = one.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size)
                resends, probes, ms_since_sent, ms_since_data, ms_since_ack = _TCP_INFO.unpack(info)
                # A host with full buffers answers each resend, which still counts as one.
                unanswered = max(probes, resends if 1000 < ms_since_sent < ms_since_ack - 1000 else 0)
                if unanswered >= _VANISHED_TRIES and ms_since_ack > 1000 * _VANISHED_SECONDS:
                    one.shutdown(socket.SHUT_RDWR)
                elif ms_since_data > 1000 * STOPPED_SECONDS:
                    stopped.add(endpoint(one.getpeername()))
    return stopped
