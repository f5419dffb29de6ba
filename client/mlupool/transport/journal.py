"""A context's requests and responses by number, so that each counts once however often its connection changes."""

import queue
from collections import deque

from mlupool_proto.host.framed_socket import Message
from mlupool_proto.protocol.resending import Receipts, Sent
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse


class Journal:
    """What outlasts an attachment. It has no lock: an old and a new attachment may use it at once, from any thread."""

    def __init__(self) -> None:
        self.requests = Sent[Message]()
        """Encoded, from when they are made until the server has them. Each attachment knows how far it has sent."""
        self.responses: deque[AttachResponse | memoryview | None] = deque()
        """Drained by whichever thread waits. Bulk ones are still encoded, and None marks the end of the context."""
        self.received = 0
        self.is_resumable = False
        self.wakeups: queue.SimpleQueue[None] = queue.SimpleQueue()
        """Where the thread that drains `responses` sleeps, unless it is reading a direct socket."""
        self._receipts = Receipts()

    def request(self, number: int) -> Message | None:
        """The request to send next, if there is one yet."""
        request = self.requests.get(number)
        if not self.is_resumable and request is not None:
            self.requests.confirm(number + 1)
        return request

    def receive(self, number: int, response: AttachResponse | memoryview, size: int) -> bool:
        """Takes a response, unless another attachment has brought it already. True if that adds a request to send."""
        confirmed = 0 if isinstance(response, memoryview) else response.received
        if number != self.received:
            return False
        self.received += 1  # No call lies between the check and the append, so no other thread runs there.
        if not confirmed:
            self.responses.append(response)
        else:
            self.requests.confirm(confirmed)
        if is_due := self._receipts.is_due_after(size) and self.is_resumable:
            self.requests.messages.append(AttachRequest(received=self.received).SerializeToString())
        return is_due

    def wake(self) -> None:
        if self.wakeups.empty():
            self.wakeups.put(None)
