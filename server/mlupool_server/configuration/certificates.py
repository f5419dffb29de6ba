"""The server's TLS files, which can change while it runs."""

import hashlib
import ssl
from pathlib import Path
from typing import Any, NamedTuple

import grpc

from mlupool_server.configuration.config import Tls
from mlupool_server.configuration.errors import BadConfig


class Loaded(NamedTuple):
    for_grpc: grpc.ServerCertificateConfiguration
    for_http: ssl.SSLContext
    """It takes a client that has no certificate, as a probe has none."""
    chain: bytes
    digest: bytes
    """Of all the files."""


class Certificates:
    def __init__(self, tls: Tls) -> None:
        self.current = read(tls)
        """Each new connection is made with what this holds then."""
        self._is_mutual = tls.client_ca is not None
        self._issued: list[grpc.ServerCredentials] = []
        """gRPC keeps only a bare pointer to each."""

    def credentials(self) -> grpc.ServerCredentials:
        """For one listening address.

        gRPC asks for news at each connection. Any answer but None makes it free its TLS state, with no regard for a
        handshake that another thread is starting, which can crash the process. So it hears only of real changes.
        """
        told = self.current

        def news() -> Any:  # gRPC documents None, but its stubs leave that out.
            nonlocal told
            before, told = told, self.current
            return None if told.digest == before.digest else told.for_grpc

        self._issued.append(grpc.dynamic_ssl_server_credentials(told.for_grpc, news, self._is_mutual))
        return self._issued[-1]


def read(tls: Tls) -> Loaded:
    """gRPC takes bad files in silence and then fails each handshake, so OpenSSL looks at them first."""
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


def _content(key: str, path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadConfig(f"tls.{key}: {path}: {error.strerror}") from None
