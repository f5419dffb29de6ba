"""TLS on memory buffers.

OpenSSL's own socket calls would cost two system calls for each 16 KiB, and could raise SIGPIPE in a C program.
"""

import ssl
from typing import Any

from mlupool_proto.host import interrupts
from mlupool_proto.types.limits import KIB

_RECORD_BYTES = 16 * KIB + 32  # A full one, once it is encrypted.
_TOP_UP_BYTES = 4 * _RECORD_BYTES
_MOST_OVERHEAD = _TOP_UP_BYTES + 3 * _RECORD_BYTES
_MESSAGE_OVERHEAD = 128


class TlsSession:
    """One end of a connection. Any method may raise OSError.

    Key updates and tiny records cost a thousand times more for each byte than data. So OpenSSL is given little at a
    time, and a peer that sends far more bytes than its data explains is cut off.
    """

    def __init__(self, context: ssl.SSLContext, server_name: str | None) -> None:
        """A client gives the name that the server's certificate must have, and a server gives None."""
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_name is None, server_name)
        self._received = memoryview(b"")
        """What has come from the socket, and has not yet been given to OpenSSL."""
        self._overhead = 0

    def peer_certificate(self) -> dict[str, Any] | None:
        return self._tls.getpeercert()

    def add(self, received: bytes) -> None:
        self._received = memoryview(self._received.tobytes() + received if self._received else received)

    def handshake(self) -> tuple[bool, bytes]:
        """Whether the handshake is done, and what to send for it."""
        while True:
            self._top_up()
            try:
                self._tls.do_handshake()
                return True, self._outgoing.read()
            except ssl.SSLWantReadError:
                interrupts.reraise()
                if not self._received:
                    return False, self._outgoing.read()

    def encrypt(self, data: bytes | memoryview) -> bytes:
        self._tls.write(data)
        return self._outgoing.read()

    def decrypt_into(self, space: memoryview) -> int:
        """Decrypts a few records at most, and gives the count of bytes, or 0 if none has come."""
        tls, incoming, size, filled = self._tls, self._incoming, len(space), 0
        # Given a buffer, `read` returns a count, which its stub does not know.
        read: Any = tls.read
        while not filled and (self._received or incoming.pending or tls.pending()):
            self._overhead += self._top_up()
            if self._overhead > _MOST_OVERHEAD:
                raise ConnectionError("the peer sends TLS records with next to no data")
            try:
                for _ in range(incoming.pending // _RECORD_BYTES or 1):
                    if (filled := filled + read(size - filled, space[filled:])) == size:
                        break
                if not filled:
                    raise ConnectionError("the peer has ended TLS")
            except ssl.SSLWantReadError:  # The rest of a record is still to come.
                interrupts.reraise()
        self._overhead = max(self._overhead - filled - filled // 16, 0)
        return filled

    def allow_for_message(self) -> None:
        """Call it for each whole message, as even the smallest may have a record of its own."""
        self._overhead -= _MESSAGE_OVERHEAD

    def _top_up(self) -> int:
        if not self._received or self._incoming.pending >= _RECORD_BYTES:
            return 0
        piece, self._received = self._received[:_TOP_UP_BYTES], self._received[_TOP_UP_BYTES:]
        return self._incoming.write(piece)
