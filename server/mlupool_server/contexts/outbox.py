"""A context's responses, on whichever stream carries it."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from itertools import islice
from operator import attrgetter

from mlupool_devices.ipc.channel import Channel
from mlupool_devices.sharing.accounts import Account
from mlupool_proto.protocol.resending import Sent
from mlupool_proto.types.limits import KIB, MAX_UNCONFIRMED_BYTES
from mlupool_proto.v1.pool_pb2 import AttachResponse

_SHORT = 1024
_LEAST_LIMIT = 2 * MAX_UNCONFIRMED_BYTES
_ALWAYS_KEPT_BYTES = 64 * KIB
_STALL_SECONDS = 2


class Outboxes:
    """One tenant's. The copies that they keep for resuming stay within its `queued_work`, all together."""

    def __init__(self, account: Account) -> None:
        self.members: set[Outbox] = set()
        self.kept_bytes = 0
        self._account = account

    @property
    def limit(self) -> int:
        """Never so low that one context alone could reach it."""
        return max(self._account.quota.queued_work or 0, _LEAST_LIMIT)

    def stalled_bytes(self) -> int:
        """Those of the responses that clients have stopped reading."""
        long_ago = time.monotonic() - _STALL_SECONDS
        return sum(one.waiting_bytes for one in self.members if one.moved_at < long_ago)

    def trim(self) -> None:
        """Drops the oldest copies of the contexts that keep most, which their clients have most likely received."""
        while self.kept_bytes > self.limit:
            largest = max(self.members, key=attrgetter("kept_bytes"))
            if largest.kept_bytes <= _ALWAYS_KEPT_BYTES:
                return
            largest.drop_copies(down_to=largest.kept_bytes // 2)


class Outbox:
    def __init__(self, resumable: bool, siblings: Outboxes) -> None:
        self.kept_bytes = 0
        """In copies of the responses that were sent, and that the client has not yet reported."""
        self.moved_at = time.monotonic()
        """When the responses that wait last moved up."""
        self.has_room = asyncio.Event()
        """Each device's responses wait for this."""
        self.has_room.set()
        self.is_short = asyncio.Event()
        """Requests that the front answers wait for this, as the report that would make room may be behind them."""
        self.is_short.set()
        self.sources: set[Channel] = set()
        """The devices' channels, in which further responses wait."""
        self._resumable = resumable
        self._writing_bytes = 0
        self._unsent: deque[bytes | None] = deque()
        self._sent = Sent()
        self._resending_bytes = 0
        """In copies that a new stream has put back among the unsent. They count for the tenant, but must stay."""
        self._dropped = 0
        """The count of responses up to which copies were dropped before the client had reported them."""
        self._receipt = 0
        self._news = asyncio.Event()
        self._siblings = siblings
        siblings.members.add(self)

    @property
    def waiting_bytes(self) -> int:
        """In responses on their way from the devices to the client. gRPC has a copy of the one that it is writing."""
        unsent = sum(len(response) for response in self._unsent if response)
        return 2 * self._writing_bytes + unsent + sum(one.untaken_bytes for one in self.sources)

    def add(self, response: bytes | None) -> None:
        """None ends `pour`, after the responses before it."""
        if self._unsent:
            self.has_room.clear()
        else:
            self.moved_at = time.monotonic()
        if len(self._unsent) >= _SHORT:
            self.is_short.clear()
        self._unsent.append(response)
        self._news.set()

    def report(self, received: int) -> None:
        """Tells the client how many of its requests have come. Only the latest count waits to be sent."""
        self._receipt = received
        self._news.set()

    def confirm(self, received: int) -> None:
        news = min(max(received - self._sent.confirmed, 0), len(self._sent.messages))
        size = sum(map(len, islice(self._sent.messages, news)))
        self._sent.confirm(received)
        self._count_kept(-size)
        self._news.set()

    def drop_copies(self, down_to: int) -> None:
        while self.kept_bytes > down_to:
            self._dropped = self._sent.confirmed + 1
            self.confirm(self._dropped)

    def can_rewind(self, received: int) -> bool:
        return received >= self._dropped

    def rewind(self, received: int) -> None:
        """For a new stream, while nothing pours."""
        self.confirm(received)
        self._unsent.extendleft(reversed(self._sent.take_back(received)))
        self._resending_bytes, self.kept_bytes = self._resending_bytes + self.kept_bytes, 0

    def close(self) -> None:
        self._unsent.clear()
        self._sent = Sent()
        self._count_kept(-self.kept_bytes)
        self._siblings.kept_bytes -= self._resending_bytes
        self._siblings.members.remove(self)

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
                self._keep(response)
            if self._unsent:
                self.moved_at = time.monotonic()
            else:
                self.has_room.set()
                self.is_short.set()
            self._writing_bytes = len(response)
            try:
                await write(response)
            except Exception:  # gRPC has no one type for a write to a call that has ended.
                return
            finally:
                self._writing_bytes = 0
            del response  # It may be large, and the next one long in coming.

    def _keep(self, response: bytes) -> None:
        self._sent.add(response)
        self._count_kept(len(response))
        if counted := min(len(response), self._resending_bytes):
            self._resending_bytes -= counted
            self._siblings.kept_bytes -= counted
        if self.kept_bytes > _ALWAYS_KEPT_BYTES:
            self._siblings.trim()

    def _count_kept(self, size: int) -> None:
        self.kept_bytes += size
        self._siblings.kept_bytes += size
