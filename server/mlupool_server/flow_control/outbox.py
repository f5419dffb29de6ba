"""Buffers a context's responses: the unsent ones, and copies of sent ones in case the stream must be resumed."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from itertools import islice
from operator import attrgetter

from mlupool_devices.ipc.channel import Channel
from mlupool_devices.sharing.accounts import Account
from mlupool_proto.protocol.resending import MESSAGE_WEIGHT, Sent
from mlupool_proto.types.errors import Malformed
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
        self.has_room = True
        """True while at most one response is unsent. Only then is a device's next response read."""
        self.can_reply = asyncio.Event()
        """Backpressure on requests that the front answers itself. It allows many, as the next request may make room."""
        self.can_reply.set()
        self.sources: dict[Channel, Callable[[], object]] = {}
        """The devices' channels, in which further responses wait even once closed, and what adds those of each."""
        self.on_change: Callable[[], object] | None = None
        """Tells the current stream that `take` may have something for it."""
        self.next_number = 0
        """The number of the response that `take` gives next. A resume moves it back."""
        self._resumable = resumable
        self._is_finishing = False
        self._writing_bytes = 0
        self._unsent: deque[bytes] = deque()
        self._sent = Sent[bytes]()
        self._resending_bytes = 0
        """The bytes of copies that `take` must give again. They count for the tenant, but cannot be dropped."""
        self._reported = 0
        """The most responses that the client has said that it has."""
        self._receipt = 0
        """The count of requests to tell the client of next, or 0."""
        self._siblings = siblings
        siblings.members.add(self)

    @property
    def is_finished(self) -> bool:
        """Whether the last response has been taken."""
        return self._is_finishing and not self._unsent

    @property
    def waiting_bytes(self) -> int:
        """The bytes of responses between the devices and the client. One being written counts twice: gRPC copies it."""
        unsent = self._resending_bytes + sum(map(len, self._unsent))
        return 2 * self._writing_bytes + unsent + sum(one.untaken_bytes for one in self.sources)

    def add(self, response: bytes) -> None:
        if self._unsent:
            self.has_room = False
            if len(self._unsent) >= _MOST_UNSENT:
                self.can_reply.clear()
        self._unsent.append(response)
        if self.on_change:
            self.on_change()
        if len(self._unsent) == 1:
            self.moved_at = time.monotonic()

    def finish(self) -> None:
        """Says that no more will be added."""
        self._is_finishing = True
        if self.on_change:
            self.on_change()

    def take(self) -> bytes | None:
        """The next response, if one may be sent now. The stream asks only once it has written the one before."""
        sent, self._writing_bytes = self._sent, 0
        if self._resending_bytes:
            response = sent.messages[self.next_number - sent.confirmed]
            self._resending_bytes -= len(response)
            self.kept_bytes += len(response)
        elif not (self._unsent or self._receipt) or self._unconfirmed_weight() > MAX_UNCONFIRMED_BYTES:
            return None
        else:
            response = self._next_unsent()
            if self._resumable:
                sent.messages.append(response)
                self._count_kept(len(response))
        self.next_number += 1
        self.moved_at, self._writing_bytes = time.monotonic(), len(response)
        if self.kept_bytes > _ALWAYS_KEPT_BYTES:
            self._siblings.trim()
        return response

    def acknowledge_requests(self, received: int) -> None:
        """Tells the client how many of its requests have come. Only the latest count waits to be sent."""
        self._receipt = received
        if self.on_change:
            self.on_change()

    def confirm(self, received: int) -> None:
        """Drops the copies of the first `received` responses, which the client says that it has."""
        self._note_report(received)
        self._drop_before(min(self._reported, self.next_number))
        if self.on_change:
            self.on_change()

    def drop_copies(self, down_to: int) -> None:
        while self.kept_bytes > down_to:
            self._drop_before(self._sent.confirmed + 1)

    def rewind(self, received: int) -> bool:
        """Makes `take` start again after the responses that the client has. False if a copy that it needs is gone."""
        self._note_report(received)
        if self._reported < self._sent.confirmed:
            return False
        self.kept_bytes += self._resending_bytes
        self._drop_before(self._reported)
        self._resending_bytes, self.kept_bytes = self.kept_bytes, 0
        self.next_number, self.on_change = self._reported, None
        return True

    def close(self) -> None:
        self._unsent.clear()
        self._sent, self.on_change = Sent(), None
        self._siblings.kept_bytes -= self.kept_bytes + self._resending_bytes
        self.kept_bytes = self._resending_bytes = 0
        self._siblings.members.remove(self)

    def _unconfirmed_weight(self) -> int:
        return self.kept_bytes + MESSAGE_WEIGHT * len(self._sent.messages)

    def _next_unsent(self) -> bytes:
        if received := self._receipt:
            self._receipt = 0
            return AttachResponse(received=received).SerializeToString()
        if len(self._unsent) == 1 and not self.has_room:
            self.has_room = True
            self.can_reply.set()
            for add_more in self.sources.values():
                asyncio.get_running_loop().call_soon(add_more)
        return self._unsent.popleft()

    def _note_report(self, received: int) -> None:
        if received > self._sent.count:
            raise Malformed(f"received is {received}, but {self._sent.count} messages were sent")
        self._reported = max(self._reported, received)

    def _drop_before(self, number: int) -> None:
        self._count_kept(-sum(map(len, islice(self._sent.messages, max(number - self._sent.confirmed, 0)))))
        self._sent.confirm(number)

    def _count_kept(self, size: int) -> None:
        self.kept_bytes += size
        self._siblings.kept_bytes += size
