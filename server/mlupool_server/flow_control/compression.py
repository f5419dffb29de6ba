"""Decompresses requests, within their method's size limit.

gRPC's own decompression is off: it inflates anyone's request to the largest size that any method allows, often on the
event loop. gRPC then does not say which messages are compressed, so their first bytes decide.
"""

import asyncio
import zlib
from concurrent.futures import ThreadPoolExecutor

from mlupool_proto.types.limits import KIB

# gzip and zlib headers. A plain message could start like zlib's, but would then fail its checksum.
HEADERS = (b"\x1f\x8b", b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda")
_GZIP_OR_DEFLATE = 32 + zlib.MAX_WBITS
_INLINE_BYTES = 64 * KIB


class Inflater:
    """Inflates one tenant's messages: small ones inline, and large ones in order on a thread of its own."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "inflater")

    async def inflate(self, message: bytes, limit: int) -> bytes:
        """Stops one byte past the limit. A message that is not validly compressed comes back as it is."""
        if len(message) <= _INLINE_BYTES:
            start = _inflate(message, min(limit, _INLINE_BYTES))
            if len(start) <= _INLINE_BYTES or limit <= _INLINE_BYTES:
                return start
        return await asyncio.get_running_loop().run_in_executor(self._thread, _inflate, message, limit)


def _inflate(message: bytes, limit: int) -> bytes:
    stream = zlib.decompressobj(_GZIP_OR_DEFLATE)
    try:
        inflated = stream.decompress(message, limit + 1)
    except zlib.error:
        return message
    return inflated if len(inflated) > limit or (stream.eof and not stream.unused_data) else message
