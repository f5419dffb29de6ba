"""Bounds the connections whose caller is not known, in time and in number."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_SECONDS = 10


class Strangers:
    """At the limit a new connection replaces the oldest, so that idle ones cannot keep a real caller out."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._timeouts: dict[asyncio.Timeout, None] = {}

    @asynccontextmanager
    async def admit(self) -> AsyncIterator[None]:
        """Raises TimeoutError from the block when the connection's time is up, or a newer one needs its place."""
        async with asyncio.timeout(_SECONDS) as timeout:
            self._timeouts[timeout] = None
            if len(self._timeouts) > self._most:
                del self._timeouts[oldest := next(iter(self._timeouts))]
                if not oldest.expired():
                    oldest.reschedule(0)
            try:
                yield
            finally:
                self._timeouts.pop(timeout, None)
