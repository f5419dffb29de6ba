"""How each end of a resumable stream knows what to send again.

Both count the messages after the opening, and now and then report how many they have received.
"""

from collections import deque

from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import KIB, MIB

SERVER_HEADER = "mlupool-server"
"""Carries a server's epoch out in a response's metadata and back in a request's, for a proxy to route by."""
ELSEWHERE_TRAILER = "mlupool-try-elsewhere"
"""Marks a refusal that another server behind the same address might not make."""
TELL_HEADER = "mlupool-tell-refusal"
"""Asks for the refusal of an opening as a message too, as a proxy may lose a call's status."""

_MESSAGE_WEIGHT = 4 * KIB
_RECEIPT_WEIGHT = 4 * MIB


class Sent:
    """The sent messages that the other end has not yet reported as received."""

    def __init__(self) -> None:
        self.messages: deque[bytes] = deque()
        self.weight = 0
        self.confirmed = 0

    def add(self, message: bytes) -> None:
        self.messages.append(message)
        self.weight += len(message) + _MESSAGE_WEIGHT

    def confirm(self, received: int) -> None:
        if received > (sent := self.confirmed + len(self.messages)):
            raise Malformed(f"received is {received}, but {sent} messages were sent")
        while self.confirmed < received:
            self.weight -= len(self.messages.popleft()) + _MESSAGE_WEIGHT
            self.confirmed += 1

    def take_back(self, received: int) -> deque[bytes]:
        """The messages that a broken stream lost, which then count as not sent."""
        if received < self.confirmed:
            raise Malformed(f"received is {received}, but an earlier report said {self.confirmed}")
        self.confirm(received)
        lost, self.messages, self.weight = self.messages, deque(), 0
        return lost


class Received:
    def __init__(self) -> None:
        self.count = 0
        self._unreported = 0

    def add(self, message: bytes) -> bool:
        """Counts a message, and says whether it is time to report the count."""
        self.count += 1
        self._unreported += len(message) + _MESSAGE_WEIGHT
        if is_due := self._unreported >= _RECEIPT_WEIGHT:
            self._unreported = 0
        return is_due
