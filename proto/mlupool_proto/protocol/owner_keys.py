"""How a server's own user is known on a Unix socket that other users are connected to as well.

gRPC does not say which connection a call came by. So the server writes a key beside its socket, in a file that only its
own user can read.
"""

import os
import sys
from contextlib import suppress
from urllib.parse import unquote

HEADER = "mlupool-owner-key"
SUFFIX = ".mlupool-key"

_KEY_BYTES = 64


def socket_path(address: str) -> str | None:
    """The path of a `unix:` address, as gRPC reads it."""
    return unquote(address.removeprefix("unix:")) if address.startswith("unix:") else None


def metadata(address: str) -> tuple[tuple[str, str], ...]:
    """Metadata with the key of the server at this address, if the server runs as this user."""
    if sys.platform == "linux" and (path := socket_path(address)):
        with suppress(OSError, ValueError):
            # Another user's server could have put a link or a pipe there.
            fd = os.open(path + SUFFIX, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            with os.fdopen(fd, "rb", buffering=0) as file:
                if os.fstat(fd).st_uid == os.geteuid():
                    return ((HEADER, bytes.fromhex(file.read(_KEY_BYTES).decode()).hex()),)
    return ()
