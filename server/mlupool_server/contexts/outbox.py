"""A context's responses, on whichever stream carries it."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from mlupool_proto.limits import MAX_UNCONFIRMED_BYTES
from mlupool_proto.resending import Sent
from mlupool_proto.v1.pool_pb2 import AttachResponse

_SHORT = 1024


class Outbox:
    def __init__(self, resumable: bool) -> None:
        self.has_room = asyncio.Event()
        """Each device's responses wait for this."""
        self.has_room.set()
        self.is_short = asyncio.Event()
        """Requests that the front answers wait for this, as the report that would make room may be behind them."""
        self.is_short.set()
        self._resumable = resumable
        self._unsent: deque[bytes | None] = deque()
        self._sent = Sent()
        self._receipt = 0
        self._news = asyncio.Event()

    def add(self, response: bytes | None) -> None:
        """None ends `pour`, after the responses before it."""
        if self._unsent:
            self.has_room.clear()
        if len(self._unsent) >= _SHORT:
            self.is_short.clear()
        self._unsent.append(response)
        self._news.set()

    def report(self, received: int) -> None:
        """Tells the client how many of its requests have come. Only the latest count waits to be sent."""
        self._receipt = received
        self._news.set()

    def confirm(self, received: int) -> None:
        self._sent.confirm(received)
        self._news.set()

    def rewind(self, received: int) -> None:
        """For a new stream, while nothing pours."""
        self._unsent.extendleft(reversed(self._sent.take_back(received)))

    def clear(self) -> None:
        self._unsent.clear()
        self._sent = Sent()

    async def pour(self, write: Callable[[bytes], Awaitable[None]]) -> None:
        """Returns at the end of the responses, or of the stream."""
        while True:
            while not (self._unsent or self._receipt) or self._sent.weight > MAX_UNCONFIRMED_BYTES:
                self._news.clear()
                await self._news.wait()
            if self._receipt:
                self._unsent.appendleft(AttachResponse(received=self._receipt).SerializeToString())
                self._receipt = 0
            if (response := self._unsent.popleft()) is None:
                return
            if self._resumable:
                self._sent.add(response)
            if not self._unsent:
                self.has_room.set()
                self.is_short.set()
            try:
                await write(response)
            except Exception:  # gRPC has no one type for a write to a call that has ended.
                return
            del response  # It may be large, and the next one long in coming.
