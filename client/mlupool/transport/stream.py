"""A context's stream: its identity and lease, and the carrier that works from anywhere.

If the connection breaks, the stream attaches again and each end sends what the other missed.
"""

import mmap
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Lock, RLock, Thread

from grpc import StatusCode

from mlupool.transport import forks, local
from mlupool.transport.advice import failure
from mlupool.transport.attachment import CONNECT_SECONDS, Attachment, Ending, attach
from mlupool.transport.carrier import Deliver, Inbox, ignore
from mlupool.transport.channels import Target
from mlupool_proto.host import allocator, interrupts
from mlupool_proto.protocol.resending import Received, Sent
from mlupool_proto.types.errors import Refused, Unavailable
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Open

_PROBE_SECONDS = 2
_PATIENCE = 3
_RETRY_SECONDS = 0.1
_CLOSE_SECONDS = 1
_CLOSE = AttachRequest(close=True).SerializeToString()


class Stream:
    def __init__(self, target: Target, opening: Open) -> None:
        self.target = target
        self.lost: Unavailable | None = None
        self.inbox = Inbox(self._read_one, self._wake_reader)
        self.requests: SimpleQueue[bytes | None] = SimpleQueue()
        """None only wakes the thread that sends them."""
        self._sending = Lock()
        self._sent = Sent()
        self._received = Received()
        self._carriers: dict[int, StreamCarrier] = {}
        self._resets: list[int] = []
        """The devices whose responses are about dropped state, once for each reset not yet confirmed."""
        self._resetting = RLock()
        self._responses: deque[AttachResponse | None] = deque()
        """Ends with None once the stream has. Only a thread that waits takes from it."""
        self._wakeups: SimpleQueue[None] = SimpleQueue()
        self._on_loss: Callable[[Unavailable], None] = ignore
        self._route: list[tuple[str, str]] = []
        allocator.keep_freed_buffers()
        # Even on a Unix socket: a client that was stopped in a debugger may wake to find its own ping overdue.
        opening.resumable = True
        try:
            self._attachment = attach(target, opening)
        except Ending as ending:
            if ending.code == StatusCode.OUT_OF_RANGE:
                raise Refused(ending.reason) from None
            raise failure("cannot attach to a server at", target, ending.code, ending.reason) from None
        self.welcome = self._attachment.welcome
        self._resumable = self.welcome.lease_seconds > 0
        self.lifeline = local.lifeline(self.welcome)

    def start(self, on_loss: Callable[[Unavailable], None]) -> None:
        self._on_loss = on_loss
        self._carry(self._attachment)

    def carrier(self, device: int) -> "StreamCarrier":
        self._carriers[device] = carrier = StreamCarrier(self, device)
        return carrier

    def reset(self, device: int) -> None:
        with self._resetting:
            self._resets.append(device)
            self.requests.put(AttachRequest(device=device, reset=True).SerializeToString())

    def close(self) -> None:
        self.lost = self.lost or Unavailable("the connection was closed")
        attachment = self._attachment
        if self.lifeline:
            self.lifeline.close()
        elif self._resumable:
            self.requests.put(_CLOSE)
            attachment.ended.wait(_CLOSE_SECONDS)
        attachment.cancel()
        self.requests.put(None)
        attachment.close()
        self._sent = Sent()

    def abandon(self) -> None:
        forks.keep_forever(self)
        if self.lifeline:
            self.lifeline.abandon()

    def _carry(self, attachment: Attachment) -> None:
        missed = self._sent.take_back(attachment.welcome.received)
        for request in missed:
            self._sent.add(request)
        attachment.carry(self._outgoing(attachment, missed), self._keep, self._broke)

    def _outgoing(self, attachment: Attachment, missed: deque[bytes]) -> Iterator[bytes]:
        while missed:
            yield missed.popleft()
        while True:
            with self._sending:
                if attachment.ended.is_set():
                    return
                if (request := self.requests.get()) is None:
                    continue
                if self._resumable:
                    self._sent.add(request)
            yield request

    def _keep(self, message: bytes) -> None:
        response = AttachResponse.FromString(message)
        if self._resumable:
            if self._received.add(message):
                self.requests.put(AttachRequest(received=self._received.count).SerializeToString())
            if response.received:
                if not self.lost:
                    self._sent.confirm(response.received)
                return
        self._announce(response)

    def _broke(self, ending: Ending) -> None:
        self.requests.put(None)
        if self._resumable and ending.is_accident and not self.lost:
            Thread(target=self._resume, name="mlupool-resume", daemon=True).start()
        else:
            self._lose(ending)

    def _resume(self) -> None:
        with self._sending:  # The old call's thread has taken its last request.
            self._attachment.cancel()
        self._attachment.close()
        self._route = self._route or self._attachment.route()
        welcome, target = self.welcome, replace(self.target, metadata=(*self.target.metadata, *self._route))
        opening = Open(
            resume={"secret": welcome.secret, "epoch": welcome.epoch, "received": self._received.count}
        )
        deadline = time.monotonic() + welcome.lease_seconds
        while not self.lost:
            try:
                seconds = min(CONNECT_SECONDS, max(deadline - time.monotonic(), 1))
                self._attachment = attach(target, opening, seconds)
            except Ending as ending:
                may_pass = ending.is_accident or ending.code == StatusCode.RESOURCE_EXHAUSTED
                if not may_pass or time.monotonic() > deadline or self._verdict():
                    return self._lose(ending)
                time.sleep(_RETRY_SECONDS)
            else:
                return self._attachment.close() if self.lost else self._carry(self._attachment)
        return self._announce(None)

    def _verdict(self) -> str | None:
        return self.lifeline.verdict() if self.lifeline else None

    def _lose(self, ending: Ending) -> None:
        address = self.target.address
        if verdict := self._verdict():
            reason = verdict
        elif ending.is_accident:
            reason = f"the server at {address} is gone, or out of reach: {ending.reason}"
        else:
            reason = f"the context is gone: {ending.reason}"
        self.lost = self.lost or Unavailable(reason)
        self._announce(None)
        self._on_loss(self.lost)

    def _announce(self, response: AttachResponse | None) -> None:
        self._responses.append(response)
        self._wake_reader()

    def _wake_reader(self) -> None:
        if self._wakeups.empty():
            self._wakeups.put(None)

    def _read_one(self) -> None:
        responses = self._responses
        try:
            if not responses:
                self._wakeups.get(timeout=_PROBE_SECONDS if self.target.is_unix else None)
        except Empty:
            interrupts.reraise()
            self._probe()
        if not responses:
            return
        if (response := responses[0]) is None:
            assert self.lost
            for carrier in list(self._carriers.values()):
                carrier.deliver(AttachResponse(lost=self.lost.to_message()))
            return
        if not response.reset and response.device not in self._resets:
            self._carriers[response.device].deliver(response)
        if responses and responses[0] is response:  # Unless a signal handler's call has read on.
            del responses[0]
            if response.reset:
                self._resets.remove(response.device)

    def _probe(self) -> None:
        self._attachment.probe()
        if self._attachment.unanswered == _PATIENCE:
            self.lost = self.lost or Unavailable(f"the server at {self.target.address} has stopped answering")
            self._announce(None)
            self._attachment.cancel()


class StreamCarrier:
    """One device's share of the stream."""

    staging: mmap.mmap | None = None

    def __init__(self, stream: Stream, device: int) -> None:
        self.inbox = stream.inbox
        self.deliver: Deliver = ignore
        self._stream = stream
        self._device = device
        self.wrap: Callable[[bytes], bytes] = AttachRequest(device=device).SerializeToString().__add__
        self.put: Callable[[bytes], object] = stream.requests.put

    def push(self) -> None:
        pass

    def close(self) -> None:
        if self.put is not ignore:
            self.put = self.deliver = ignore
            self._stream.reset(self._device)

    def release(self) -> None:
        pass
