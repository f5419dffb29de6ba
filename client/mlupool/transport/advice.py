"""What to do about a connection that failed, which gRPC tells only in the terms of sockets and TLS."""

import re

_REMEDIES = {
    r"errors resolving https?://": "an address is host:port or unix:path, and not a URL",
    r":443: Failed to connect": "an address with no port means 443, but a server's usual port is 50051",
    r"Connection refused": "is `mlupool serve` running there?",
    r"CERTIFICATE_VERIFY_FAILED": "set MLUPOOL_CA to the certificate's authority, or to itself if it is self-signed",
    r"Hostname Verification": "the address must be one of the names in the server's certificate",
    r"WRONG_VERSION_NUMBER": "the server has no TLS; MLUPOOL_TLS=0 connects in the clear",
    r"failed to connect to all addresses.*(Socket closed|Connection reset)": (
        "the server may want TLS, with MLUPOOL_CA or MLUPOOL_TLS=1, or a certificate in MLUPOOL_CERT"
    ),
}


def with_advice(reason: str) -> str:
    """gRPC's reason, and then the likely remedy if one is known."""
    for symptom, remedy in _REMEDIES.items():
        if re.search(symptom, reason):
            return f"{reason}; {remedy}"
    return reason
