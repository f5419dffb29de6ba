"""Where a pool is, and how this client proves who it is."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Self

import grpc

from mlupool.transport import embedded, fork_barrier, forks
from mlupool.transport.tls import Tls
from mlupool.variables import pool_address, switch, text
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Refused, Unavailable

_UNIX = ("unix:", "unix-abstract:")
_LOOPBACK = re.compile(r"(?i)(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0|\[::\])(:\d+)?")
_HOST_AND_PORT = re.compile(r"(dns:(///)?|ipv[46]:)?(?P<host>[\w.-]+|\[[\w:.%]+\])(:(?P<port>\d{1,5}))?")
_URL = re.compile(r"(?i)(?P<scheme>[a-z][a-z0-9+.-]*)://(?:[^/@]*@)?(?P<host>[^/?#]*)")
_GRPC_SCHEMES = ("dns", "unix", "unix-abstract", "ipv4", "ipv6", "vsock", "xds")
_TLS_SCHEMES = ("https", "grpcs", "tls")

_OPTIONS = {
    "grpc.enable_http_proxy": 0,
    "grpc.enable_retries": 0,
    # A shared connection would make a new context wait out an old one's back-off, and defeat a proxy's spreading.
    "grpc.use_local_subchannel_pool": 1,
    "grpc.max_receive_message_length": -1,
}


@dataclass(frozen=True)
class Target:
    address: str
    metadata: tuple[tuple[str, str], ...] = field(repr=False)
    """Sent with each RPC."""
    tls: Tls | None

    @classmethod
    def from_environment(cls, address: str | None = None, token: str | None = None) -> Self:
        """With no address here or in MLUPOOL_ADDRESS, starts the embedded server."""
        refuse_if_nested()
        if not (address := pool_address(address)):
            return cls(embedded.address(), (), None)
        _check_form(address)
        token = text("MLUPOOL_TOKEN") if token is None else token.strip()
        if not re.fullmatch(r"[!-~]{0,1024}", token):
            raise Refused("the token has spaces or other characters that `mlupool token` never prints")
        return cls(address, (("authorization", f"Bearer {token}"),) if token else (), _tls(address))

    @property
    def is_unix(self) -> bool:
        return self.address.startswith(_UNIX)

    @property
    def host_and_port(self) -> tuple[str, int]:
        """The host is empty for an address of gRPC's that names none, or several."""
        match = _HOST_AND_PORT.fullmatch(self.address) if not self.is_unix else None
        return (match["host"].strip("[]"), int(match["port"] or 443)) if match else ("", 0)

    def channel(self, options: Mapping[str, int] = {}) -> grpc.Channel:
        """A new channel, which shares its connection with no other."""
        forks.use_grpc()
        _cooperate_with_gevent()
        settings = list({**_OPTIONS, **options}.items())
        if self.tls:
            return grpc.secure_channel(self.address, self.tls.credentials(), settings)
        return grpc.insecure_channel(self.address, settings)

    @contextmanager
    def open_channel(self, options: Mapping[str, int] = {}) -> Iterator[grpc.Channel]:
        """A `channel` that closes on leaving. If gRPC then shuts down, a fork waits for that."""
        try:
            with self.channel(options) as channel:
                forks.grpc_has_fork_handlers = True
                yield channel
        finally:
            fork_barrier.expect_grpc_shutdown()


def refuse_if_nested() -> None:
    """Refuses to connect from a signal handler, as connecting takes locks that the interrupted code may hold."""
    if interrupts.is_nested():
        raise Refused(
            "a signal handler cannot connect while it interrupts another call of mlupool; "
            "connect beforehand, or let the handler set a flag"
        )


def _cooperate_with_gevent() -> None:
    """Under gevent's patches gRPC's threads are greenlets, and would block all others unless gRPC is told."""
    if (monkey := sys.modules.get("gevent.monkey")) and monkey.is_module_patched("threading"):
        _init_gevent()


@cache
def _init_gevent() -> None:
    import_module("grpc.experimental.gevent").init_gevent()


def _check_form(address: str) -> None:
    """Refuses a bare path or a URL. gRPC would look either up as a host name, and give a misleading error."""
    if address.startswith("/"):
        raise Unavailable(f"the address {address} is a path; for a Unix socket, write unix:{address}")
    if (url := _URL.match(address)) and (scheme := url["scheme"].lower()) not in _GRPC_SCHEMES:
        remedy = f"write {url['host'] or 'it'} without {scheme}://"
        tls = ", and set MLUPOOL_TLS=1" if scheme in _TLS_SCHEMES else ""
        raise Unavailable(f"an address is host:port or unix:path, and not a URL; {remedy}{tls}")


def _tls(address: str) -> Tls | None:
    """Nothing leaves the host in the clear unless MLUPOOL_TLS says so."""
    if address.startswith(_UNIX):
        return None
    tls = Tls()
    if (is_wanted := switch("MLUPOOL_TLS")) is None:
        is_wanted = tls.has_files or not _LOOPBACK.fullmatch(address)
    return tls if is_wanted else None
