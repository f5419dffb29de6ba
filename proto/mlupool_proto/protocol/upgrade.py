"""The HTTP/1.1 exchange that opens a direct socket. Attach's messages follow it, each in a frame.

An empty frame is a heartbeat, and is not counted as a message.
"""

import hashlib
from collections.abc import Iterable

PATH = "/mlupool.v1.PoolService/Attach"
PROTOCOL = "mlupool"
HEADERS = (("connection", "upgrade"), ("upgrade", PROTOCOL))
"""Both the request and its answer have these."""

KEY_HEADER = "mlupool-key"
"""In the answer to OPTIONS. See DirectSocket.key_digest."""
STATUS_HEADER = "mlupool-status"
"""In an answer that refuses the upgrade: the number of a gRPC status code."""
REASON_HEADER = "mlupool-reason"
"""With STATUS_HEADER: a sentence, percent-encoded."""
PROXY_HEADER = "mlupool-proxy-upgrades"
"""A proxy adds this to a gRPC call if the port that the client dialled takes upgrades too."""


def key_digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()


def encode_head(start_line: str, headers: Iterable[tuple[str, str]]) -> bytes:
    return "\r\n".join([start_line, *map(": ".join, headers), "", ""]).encode()


def parse_head(head: bytes) -> tuple[list[str], list[tuple[str, str]]]:
    """The words of the start line, and the headers with their names in lower case."""
    start_line, *lines = head.decode("latin-1").split("\r\n")
    fields = (line.partition(":") for line in lines)
    return start_line.split(" "), [(name.lower(), value.strip()) for name, _, value in fields]
