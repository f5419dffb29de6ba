"""Adds a likely remedy to gRPC's connection errors, which speak only of sockets and TLS."""

import re
import socket
import ssl

from grpc import StatusCode

from mlupool.transport.channels import Target
from mlupool.transport.tls import Tls
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Denied, Unavailable

_DENIALS = StatusCode.UNAUTHENTICATED, StatusCode.PERMISSION_DENIED
_BAD_CERTIFICATE = re.compile(
    r"CERTIFICATE_VERIFY_FAILED|Hostname Verification|ALERT_\w*(CERTIFICATE|UNKNOWN_CA)|security handshaker"
)
_HANDSHAKE_SECONDS = 2
# A gRPC server that rejects a client's certificate just hangs up, and so does one that is shutting down.
_HUNG_UP = re.compile(
    r"failed to connect to all addresses(?!.*[Hh]andshake).*(Socket closed|Connection reset|Broken pipe)"
)
_NEEDS_CERTIFICATE = (
    "the server hung up after the TLS handshake, as it does unless MLUPOOL_CERT and MLUPOOL_KEY "
    "name a certificate from the authority that it trusts"
)

_REMEDIES = {
    r":443: Failed to connect": "an address with no port means 443, but a server's usual port is 50051",
    r"Connection refused": "is `mlupool serve` running there?",
    r"CERTIFICATE_VERIFY_FAILED": "set MLUPOOL_CA to the certificate's authority, or to itself if it is self-signed",
    r"Hostname Verification": "the address must be one of the names in the server's certificate",
    r"security handshaker": "MLUPOOL_KEY must name the key of the certificate in MLUPOOL_CERT",
    r"WRONG_VERSION_NUMBER": "the server has no TLS; MLUPOOL_TLS=0 connects in the clear",
    r"failed to connect to all addresses.*(Socket closed|Connection reset)": (
        "the server may want TLS, with MLUPOOL_CA or MLUPOOL_TLS=1, or a certificate in MLUPOOL_CERT"
    ),
}


def failure(attempt: str, target: Target, code: StatusCode, reason: str) -> Unavailable:
    """The error for an RPC that did not get through. `attempt` is the start of its sentence, up to the address."""
    opening = f"{attempt} {target.address}"
    if target.tls and _HUNG_UP.search(reason):
        if _refuses_certificate(target.tls, *target.host_and_port):
            return Denied(f"{opening}: {reason}; {_NEEDS_CERTIFICATE}")
        return Unavailable(f"{opening}: {reason}; the server hung up, and may be restarting or full")
    kind = Denied if code in _DENIALS or _BAD_CERTIFICATE.search(reason) else Unavailable
    return kind(f"{opening}: {with_advice(reason)}")


def with_advice(reason: str) -> str:
    """gRPC's reason, and then the likely remedy if one is known."""
    for symptom, remedy in _REMEDIES.items():
        if re.search(symptom, reason):
            return f"{reason}; {remedy}"
    return reason


def _refuses_certificate(tls: Tls, host: str, port: int) -> bool:
    """Retries the handshake in TLS 1.2, where, unlike in 1.3, it fails if the server rejects the client."""
    with interrupts.suppress(OSError, ValueError):
        context = tls.context("h2")
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        with socket.create_connection((host, port), _HANDSHAKE_SECONDS) as plain:
            try:
                context.wrap_socket(plain, server_hostname=host).close()
            except (ssl.SSLError, ConnectionError) as error:
                interrupts.reraise()
                return "PROTOCOL_VERSION" not in str(error)
    return False
