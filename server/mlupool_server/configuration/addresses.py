"""Where the server may listen."""

import os
import socket
from ipaddress import ip_address

from mlupool_server.configuration.config import Config
from mlupool_server.configuration.errors import BadConfig

_PATH_BYTES = 107


def check_address(config: Config, *, probe: bool = True) -> None:
    """With `probe`, also looks for a live server on a Unix socket."""
    address = config.listen
    if address.startswith("unix:"):
        if not 0 < len(os.fsencode(path := address.removeprefix("unix:"))) <= _PATH_BYTES:
            raise BadConfig(f"cannot listen on {address}: a socket's path has 1 to {_PATH_BYTES} bytes")
        if config.tls:
            raise BadConfig(f"cannot listen on {address} with `tls`, which is for host:port")
        # gRPC would unlink a live server's socket, and take its place.
        with socket.socket(socket.AF_UNIX) as visitor:
            if probe and visitor.connect_ex(path) == 0:
                raise BadConfig(f"cannot listen on {address}: another server is listening there")
    else:
        _check_protection(config, address)
    if config.metrics:
        _check_protection(config, config.metrics)


def _check_protection(config: Config, address: str) -> None:
    remedies = []
    if not config.tenants:
        remedies.append("identity (add a [tenants.NAME] table with a hash from `mlupool token`)")
    if not config.tls and not config.behind_tls_proxy:
        remedies.append("encryption (add a [tls] table, or `behind_tls_proxy = true` if a proxy ends TLS)")
    if not _is_loopback(address) and remedies:
        raise BadConfig(
            f"{address} is beyond loopback, so the --config file must give {' and '.join(remedies)}"
        )


def _is_loopback(address: str) -> bool:
    host, _, port = address.rpartition(":")
    if not host or not port.isdecimal() or int(port) > 65535:
        raise BadConfig(f"cannot listen on {address!r}: an address is host:port or unix:path")
    try:
        found = socket.getaddrinfo(host.strip("[]"), None)
    except (OSError, UnicodeError) as error:
        raise BadConfig(f"cannot listen on {address}: {error}") from None
    return all(ip_address(entry[4][0]).is_loopback for entry in found)
