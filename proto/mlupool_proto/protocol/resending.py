"""How each end of a resumable stream knows what to send again.

Both count the messages after the opening, and now and then report how many they have received.
"""

from collections import deque
from typing import Generic, TypeVar

from mlupool_proto.encoding.frames import BULK_BYTES
from mlupool_proto.types.limits import KIB, MIB

SERVER_HEADER = "mlupool-server"
"""Carries a server's epoch out in a response's metadata and back in a request's, for a proxy to route by."""
ELSEWHERE_TRAILER = "mlupool-try-elsewhere"
"""Marks a refusal that another server behind the same address might not make."""
TELL_HEADER = "mlupool-tell-refusal"
"""Asks for the refusal of an opening as a message too, as a proxy may lose a call's status."""

SUPERSEDED = "another stream resumed it"
"""The reason with which a context's stream ends when a newer one takes its place."""

MESSAGE_WEIGHT = 4 * KIB
"""What a kept message counts for, on top of its bytes."""
_RECEIPT_WEIGHT = 4 * MIB

M = TypeVar("M")


class Sent(Generic[M]):
    """The messages that the other end has not yet reported as received. Each keeps its number, from 0, for good.

    A client's threads and signal handlers share one without a lock. So no call lies between a check and what relies on
    it, as Python switches threads only where it could run a handler.
    """

    def __init__(self) -> None:
        self.messages: deque[M] = deque()
        self.confirmed = 0
        """The number of the first of `messages`."""

    @property
    def count(self) -> int:
        return self.confirmed + len(self.messages)

    def get(self, number: int) -> M | None:
        """None if the message is still to come, or has been confirmed."""
        if not self.confirmed <= number < self.count:
            return None
        return self.messages[number - self.confirmed] if number >= self.confirmed else None

    def confirm(self, received: int) -> None:
        for number in range(self.confirmed, min(received, self.count)):
            if number == self.confirmed:
                del self.messages[0]
                self.confirmed += 1


class Receipts:
    """Decides when to report how many messages have come.

    A bulk one is reported at once, ahead of any answer to it, as its sender may have borrowed the bytes.
    """

    def __init__(self) -> None:
        self._unreported = 0

    def is_due_after(self, size: int) -> bool:
        self._unreported += size + MESSAGE_WEIGHT
        if is_due := self._unreported >= _RECEIPT_WEIGHT or size >= BULK_BYTES:
            self._unreported = 0
        return is_due
