"""Where the server may listen."""

import os
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

from mlupool_proto.protocol import owner_keys
from mlupool_server.configuration.config import Config
from mlupool_server.configuration.errors import BadConfig

_PATH_BYTES = 107


def check_address(config: Config) -> None:
    address = config.listen
    if (path := owner_keys.socket_path(address)) is not None:
        if not 0 < len(os.fsencode(path)) <= _PATH_BYTES or "\0" in path:
            raise BadConfig(f"cannot listen on {address}: a socket's path has 1 to {_PATH_BYTES} bytes")
        if config.tls:
            raise BadConfig(f"cannot listen on {address} with `tls`, which is for host:port")
    else:
        _check_protection(config, address)
    if config.metrics:
        _check_protection(config, config.metrics)


def _check_protection(config: Config, address: str) -> None:
    """An address beyond loopback needs both tenants and TLS."""
    remedies = []
    if not config.tenants:
        remedies.append("identity (add a [tenants.NAME] table with a hash from `mlupool token`)")
    if not config.tls and not config.behind_tls_proxy:
        remedies.append("encryption (add a [tls] table, or `behind_tls_proxy = true` if a proxy ends TLS)")
    if not all(host.is_loopback for host in resolve(address)[0]) and remedies:
        raise BadConfig(
            f"{address} is beyond loopback, so the --config file must give {' and '.join(remedies)}"
        )


def resolve(address: str) -> tuple[list[IPv4Address | IPv6Address], int]:
    """The host's IP addresses and the port. They are sorted, so that competing servers bind in the same order."""
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise BadConfig(f"cannot listen on {address!r}: an address is host:port or unix:path")
    try:
        found = {str(entry[4][0]) for entry in socket.getaddrinfo(host.strip("[]"), None)}
    except (OSError, UnicodeError) as error:
        raise BadConfig(f"cannot listen on {address}: {error}") from None
    if f".{host.lower().removesuffix('.')}".endswith(".localhost"):
        found |= {"127.0.0.1", "::1"}  # gRPC's clients try both, whatever /etc/hosts says.
    return list(map(ip_address, sorted(found))), int(port)
