"""The server's TLS files, which can change while it runs."""

import hashlib
import ssl
from pathlib import Path
from typing import Any, NamedTuple

import grpc

from mlupool_server.configuration.config import Tls
from mlupool_server.configuration.errors import BadConfig


class Loaded(NamedTuple):
    """The TLS files, read and checked."""

    for_grpc: grpc.ServerCertificateConfiguration
    for_http: ssl.SSLContext
    """Accepts a client with no certificate, as health probes have none. Whatever serves more must check for one."""
    chain: bytes
    digest: bytes
    """A hash of all the files, to detect a change."""


class Certificates:
    def __init__(self, tls: Tls) -> None:
        self.current = read(tls)
        """Used for each new connection. A reload replaces it."""
        self.is_mutual = tls.client_ca is not None
        self._issued: list[grpc.ServerCredentials] = []
        """Keeps the credentials alive, as gRPC holds only a raw pointer to each."""

    def credentials(self) -> grpc.ServerCredentials:
        """The credentials for one listening address, which follow `current`.

        gRPC calls `changed` at each connection. Any answer but None makes it free its TLS state, even under a handshake
        that another thread is starting, which can crash the process. So only real changes are reported.
        """
        reported = self.current

        def changed() -> Any:  # gRPC documents None, but its stubs leave that out.
            nonlocal reported
            before, reported = reported, self.current
            return None if reported.digest == before.digest else reported.for_grpc

        self._issued.append(grpc.dynamic_ssl_server_credentials(reported.for_grpc, changed, self.is_mutual))
        return self._issued[-1]


def read(tls: Tls) -> Loaded:
    """Raises BadConfig. OpenSSL checks the files, as gRPC would accept bad ones and then fail each handshake."""
    certificate, key = _content("certificate", tls.certificate), _content("key", tls.key)
    authority = _content("client_ca", tls.client_ca) if tls.client_ca else None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(tls.certificate, tls.key, password="")
    except OSError as error:
        raise BadConfig(
            f"tls.certificate and tls.key must be a PEM certificate and its unencrypted key: {error}"
        ) from None
    try:
        if tls.client_ca:
            context.load_verify_locations(tls.client_ca)
            context.verify_mode = ssl.CERT_OPTIONAL
    except OSError as error:
        raise BadConfig(f"tls.client_ca must hold PEM certificates: {error}") from None
    for_grpc = grpc.ssl_server_certificate_configuration([(key, certificate)], authority)
    digest = hashlib.sha256(b"\0".join([certificate, key, authority or b""])).digest()
    return Loaded(for_grpc, context, certificate, digest)


def names_in(certificate: dict[str, Any]) -> list[str]:
    """The alternative and common names of a client's certificate, as the `ssl` module describes it."""
    subject = [pair for part in certificate.get("subject", ()) for pair in part]
    names = [name for kind, name in certificate.get("subjectAltName", ()) if isinstance(name, str)]
    return [*names, *(name for key, name in subject if key == "commonName")]


def _content(key: str, path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadConfig(f"tls.{key}: {path}: {error.strerror}") from None
