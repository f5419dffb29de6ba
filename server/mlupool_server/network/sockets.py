"""The sockets that gRPC has opened. grpcio offers no access to them, so they are found by descriptor."""

import os
import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import unquote

Endpoint = tuple[IPv4Address | IPv6Address, int]

# After a search of the descriptors, the next waits this many times as long as the search took.
_SEARCH_PAUSE = 20


def endpoint(address: tuple[str, int]) -> Endpoint:
    """A socket's address, in the same form whether an IPv4 or an IPv6 socket gave it."""
    host = ip_address(address[0].partition("%")[0])
    return getattr(host, "ipv4_mapped", None) or host, address[1]


def peer_endpoint(peer: str) -> Endpoint | None:
    """Parses gRPC's name for a peer. Returns None for a peer on a Unix socket."""
    scheme, _, address = unquote(peer).partition(":")
    host, _, port = address.rpartition(":")
    return endpoint((host.strip("[]"), int(port))) if scheme in ("ipv4", "ipv6") else None


def peer_name(connected: socket.socket) -> str:
    """A socket's peer as gRPC would name it, and so as `peer_endpoint` parses it. Raises OSError."""
    if connected.family == socket.AF_UNIX:
        return "unix:"
    host, port = endpoint(connected.getpeername())
    return f"ipv4:{host}:{port}" if host.version == 4 else f"ipv6:%5B{host}%5D:{port}"


def own_sockets(*, tcp: bool, listening: bool) -> Iterator[socket.socket]:
    """This process's TCP or Unix sockets, each valid until the iterator advances. Raises OSError."""
    families = (socket.AF_INET, socket.AF_INET6) if tcp else (socket.AF_UNIX,)
    for one in _borrowed(map(int, os.listdir("/proc/self/fd"))):  # noqa: PTH208
        with suppress(OSError):  # It has been closed.
            is_wanted = one.family in families and one.type == socket.SOCK_STREAM
            if is_wanted and one.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN) == listening:
                yield one


def _borrowed(descriptors: Iterable[int]) -> Iterator[socket.socket]:
    """Wraps the descriptors that are sockets, and never closes them. gRPC may close one at any time."""
    for descriptor in descriptors:
        with suppress(OSError):
            one = socket.socket(fileno=descriptor)
            try:
                yield one
            finally:
                one.detach()


class Peers:
    """Finds a peer's TCP sockets among this process's descriptors, and caches the result."""

    def __init__(self) -> None:
        self._found: dict[Endpoint, dict[int, object]] = {}
        """For each peer, `getpeername()` by descriptor, which shows when a descriptor has been reused."""
        self._next_search = 0.0

    def sockets(self, peer: Endpoint) -> Iterator[socket.socket]:
        """Usually one socket. Empty if the connection has closed, or is new and the last search was too recent."""
        if peer not in self._found and time.monotonic() >= self._next_search:
            self._search()
        names, is_open = self._found.get(peer, {}), False
        for one in _borrowed(names):
            with suppress(OSError):
                if one.getpeername() == names[one.fileno()]:
                    is_open = True
                    yield one
        if not is_open:
            self._found.pop(peer, None)

    def _search(self) -> None:
        started, found = time.thread_time(), dict[Endpoint, dict[int, object]]()
        with suppress(OSError):  # Out of descriptors, for now.
            for one in own_sockets(tcp=True, listening=False):
                with suppress(OSError):
                    name = one.getpeername()
                    found.setdefault(endpoint(name), {})[one.fileno()] = name
            self._found = found
        self._next_search = time.monotonic() + _SEARCH_PAUSE * (time.thread_time() - started)
