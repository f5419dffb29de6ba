"""Buffers a context's responses: the unsent ones, and copies of sent ones in case the stream must be resumed."""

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

_MOST_UNSENT = 1024
_LEAST_LIMIT = 2 * MAX_UNCONFIRMED_BYTES
_ALWAYS_KEPT_BYTES = 64 * KIB
_STALL_SECONDS = 2


class Outboxes:
    """All the outboxes of one tenant. Together, their copies stay within the tenant's `queued_work` limit."""

    def __init__(self, account: Account) -> None:
        self.members: set[Outbox] = set()
        self.kept_bytes = 0
        self._account = account

    @property
    def limit(self) -> int:
        """In bytes. Never so low that one context alone could reach it."""
        return max(self._account.quota.queued_work or 0, _LEAST_LIMIT)

    def stalled_bytes(self) -> int:
        """The bytes of responses that clients have stopped reading."""
        long_ago = time.monotonic() - _STALL_SECONDS
        return sum(one.waiting_bytes for one in self.members if one.moved_at < long_ago)

    def trim(self) -> None:
        """Drops the oldest copies of the largest outboxes until all fit. Clients have most likely received those."""
        while self.kept_bytes > self.limit:
            largest = max(self.members, key=attrgetter("kept_bytes"))
            if largest.kept_bytes <= _ALWAYS_KEPT_BYTES:
                return
            largest.drop_copies(down_to=largest.kept_bytes // 2)


class Outbox:
    """One context's responses, in order. It outlives a broken stream, so the next stream can resend what was lost."""

    def __init__(self, resumable: bool, siblings: Outboxes) -> None:
        self.kept_bytes = 0
        """The bytes of copies of responses that were sent, and that the client has not yet confirmed."""
        self.moved_at = time.monotonic()
        """When the queue of unsent responses last advanced."""
        self.has_room = asyncio.Event()
        """Set while at most one response is unsent. Only then is a device's next response read."""
        self.has_room.set()
        self.can_reply = asyncio.Event()
        """Backpressure on requests that the front answers itself. It allows many, as the next request may make room."""
        self.can_reply.set()
        self.sources: set[Channel] = set()
        """The devices' channels, in which further responses wait."""
        self._resumable = resumable
        self._writing_bytes = 0
        self._unsent: deque[bytes | None] = deque()
        self._sent = Sent()
        self._resending_bytes = 0
        """The bytes of copies that `rewind` put back as unsent. They count for the tenant, but cannot be dropped."""
        self._oldest_resumable = 0
        """A resume must have received this many responses, as their copies were dropped before they were confirmed."""
        self._receipt = 0
        """The count of requests to tell the client of next, or 0."""
        self._changed = asyncio.Event()
        self._siblings = siblings
        siblings.members.add(self)

    @property
    def waiting_bytes(self) -> int:
        """The bytes of responses between the devices and the client. One being written counts twice: gRPC copies it."""
        unsent = sum(len(response) for response in self._unsent if response)
        return 2 * self._writing_bytes + unsent + sum(one.untaken_bytes for one in self.sources)

    def add(self, response: bytes | None) -> None:
        """None ends `write_to`, after the responses before it."""
        if self._unsent:
            self.has_room.clear()
        else:
            self.moved_at = time.monotonic()
        if len(self._unsent) >= _MOST_UNSENT:
            self.can_reply.clear()
        self._unsent.append(response)
        self._changed.set()

    def acknowledge_requests(self, received: int) -> None:
        """Tells the client how many of its requests have come. Only the latest count waits to be sent."""
        self._receipt = received
        self._changed.set()

    def confirm(self, received: int) -> None:
        """Drops the copies of the first `received` responses, which the client says that it has."""
        count = min(max(received - self._sent.confirmed, 0), len(self._sent.messages))
        size = sum(map(len, islice(self._sent.messages, count)))
        self._sent.confirm(received)
        self._count_kept(-size)
        self._changed.set()

    def drop_copies(self, down_to: int) -> None:
        while self.kept_bytes > down_to:
            self._oldest_resumable = self._sent.confirmed + 1
            self.confirm(self._oldest_resumable)

    def can_rewind(self, received: int) -> bool:
        return received >= self._oldest_resumable

    def rewind(self, received: int) -> None:
        """Queues the responses after the first `received` again, for a new stream. `write_to` must not be running."""
        self.confirm(received)
        self._unsent.extendleft(reversed(self._sent.take_back(received)))
        self._resending_bytes, self.kept_bytes = self._resending_bytes + self.kept_bytes, 0

    def close(self) -> None:
        self._unsent.clear()
        self._sent = Sent()
        self._count_kept(-self.kept_bytes)
        self._siblings.kept_bytes -= self._resending_bytes
        self._siblings.members.remove(self)

    async def write_to(self, write: Callable[[bytes], Awaitable[None]]) -> None:
        """Sends responses as they come. Returns when they end or the stream does."""
        while True:
            while not (self._unsent or self._receipt) or self._sent.weight > MAX_UNCONFIRMED_BYTES:
                self._changed.clear()
                await self._changed.wait()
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
                self.can_reply.set()
            self._writing_bytes = len(response)
            try:
                await write(response)
            except Exception:  # gRPC has no one type for a write to an RPC that has ended.
                return
            finally:
                self._writing_bytes = 0
            del response  # It may be large, and the next one long in coming.

    def _keep(self, response: bytes) -> None:
        self._sent.add(response)
        self._count_kept(len(response))
        if counted := min(len(response), self._resending_bytes):  # A resent one was counted all along.
            self._resending_bytes -= counted
            self._siblings.kept_bytes -= counted
        if self.kept_bytes > _ALWAYS_KEPT_BYTES:
            self._siblings.trim()

    def _count_kept(self, size: int) -> None:
        self.kept_bytes += size
        self._siblings.kept_bytes += size
