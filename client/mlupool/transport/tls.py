"""The client's TLS files, for gRPC and for the direct socket."""

import atexit
import ssl
from pathlib import Path
from threading import RLock

import grpc

from mlupool.transport import forks
from mlupool.variables import text
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Refused

_VARIABLES = "MLUPOOL_CA", "MLUPOOL_KEY", "MLUPOOL_CERT"

_loading = RLock()
"""Held while certificates load. That can outlast Python's exit, when OpenSSL frees its state."""
_EXIT_SECONDS = 1
atexit.register(lambda: _loading.acquire(timeout=_EXIT_SECONDS))


def _unlock() -> None:
    global _loading
    _loading = RLock()


forks.in_child(_unlock)


class Tls:
    def __init__(self) -> None:
        """Reads the files that the environment names. Raises Refused."""
        self._authority, self._key, self._certificate = map(_file, _VARIABLES)
        if (self._key is None) != (self._certificate is None):
            raise Refused("MLUPOOL_CERT and MLUPOOL_KEY must be set together")
        self.has_files = bool(self._authority or self._certificate)
        self._authority_path, self._key_path, self._certificate_path = (
            Path(text(one)).absolute() for one in _VARIABLES
        )

    def credentials(self) -> grpc.ChannelCredentials:
        return grpc.ssl_channel_credentials(self._authority, self._key, self._certificate)

    def context(self, protocol: str = "http/1.1") -> ssl.SSLContext:
        """Reads the files again, as the `ssl` module takes no key from memory. Raises OSError."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.set_alpn_protocols([protocol])
        with _loading:
            if self._authority:
                context.load_verify_locations(self._authority_path)
            else:
                context.load_default_certs()
            if self._certificate:
                context.load_cert_chain(self._certificate_path, self._key_path, password="")
        return context


def _file(variable: str) -> bytes | None:
    if not (path := text(variable)):
        return None
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        interrupts.reraise()
        raise Refused(f"the file that {variable} names cannot be read: {error.strerror}") from None
    if b"-----BEGIN " not in content:
        raise Refused(f"the file that {variable} names is not in PEM format")
    return content
