"""A context's gRPC stream, which holds its lease and carries the batches of every device that has no local socket.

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
from mlupool.transport.attachment import CONNECT_SECONDS, Attachment, RpcEnded, attach
from mlupool.transport.carrier import Deliver, Inbox, ignore
from mlupool.transport.channels import Target
from mlupool_proto.host import allocator, interrupts
from mlupool_proto.protocol.resending import Received, Sent
from mlupool_proto.types.errors import Refused, Unavailable
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Open

_PROBE_SECONDS = 2
_MAX_UNANSWERED = 3
_RETRY_SECONDS = 0.1
_CLOSE_SECONDS = 1
_CLOSE = AttachRequest(close=True).SerializeToString()


class Stream:
    """A sequence of Attach RPCs that acts as one stream, on which each request takes effect exactly once."""

    def __init__(self, target: Target, opening: Open) -> None:
        self.target = target
        self.lost: Unavailable | None = None
        self.inbox = Inbox(self._read_one, self._wake_reader)
        self.requests: SimpleQueue[bytes | None] = SimpleQueue()
        """Encoded requests for gRPC's sending thread. None only wakes that thread."""
        self._sending = Lock()
        self._sent = Sent()
        self._received = Received()
        self._carriers: dict[int, StreamCarrier] = {}
        self._resets: list[int] = []
        """A device's number for each reset that is not yet confirmed. Until then its responses are stale."""
        self._resetting = RLock()
        self._responses: deque[AttachResponse | None] = deque()
        """Filled by gRPC's thread, and drained by whichever thread waits. None marks the end of the stream."""
        self._wakeups: SimpleQueue[None] = SimpleQueue()
        self._on_loss: Callable[[Unavailable], None] = ignore
        self._route: list[tuple[str, str]] = []
        allocator.keep_freed_buffers()
        # Even a Unix socket can break: gRPC drops it when a client wakes from a debugger with its ping overdue.
        opening.resumable = True
        try:
            self._attachment = attach(target, opening)
        except RpcEnded as ending:
            if ending.code == StatusCode.OUT_OF_RANGE:
                raise Refused(ending.reason) from None
            raise failure("cannot attach to a server at", target, ending.code, ending.reason) from None
        self.welcome = self._attachment.welcome
        self._resumable = self.welcome.lease_seconds > 0
        self.lifeline = local.lifeline(self.welcome)

    def start(self, on_loss: Callable[[Unavailable], None]) -> None:
        self._on_loss = on_loss
        self._start_on(self._attachment)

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

    def _start_on(self, attachment: Attachment) -> None:
        missed = self._sent.take_back(attachment.welcome.received)
        for request in missed:
            self._sent.add(request)
        attachment.start(self._outgoing(attachment, missed), self._on_response, self._on_end)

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

    def _on_response(self, message: bytes) -> None:
        response = AttachResponse.FromString(message)
        if self._resumable:
            if self._received.add(message):
                self.requests.put(AttachRequest(received=self._received.count).SerializeToString())
            if response.received:
                if not self.lost:
                    self._sent.confirm(response.received)
                return
        self._enqueue(response)

    def _on_end(self, ending: RpcEnded) -> None:
        self.requests.put(None)
        if self._resumable and ending.is_transient and not self.lost:
            Thread(target=self._resume, name="mlupool-resume", daemon=True).start()
        else:
            self._lose(ending)

    def _resume(self) -> None:
        with self._sending:  # Waits until the old RPC's sending thread has taken its last request.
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
            except RpcEnded as ending:
                may_recover = ending.is_transient or ending.code == StatusCode.RESOURCE_EXHAUSTED
                if not may_recover or time.monotonic() > deadline or self._loss_reason():
                    return self._lose(ending)
                time.sleep(_RETRY_SECONDS)
            else:
                return self._attachment.close() if self.lost else self._start_on(self._attachment)
        return self._enqueue(None)

    def _loss_reason(self) -> str | None:
        return self.lifeline.loss_reason() if self.lifeline else None

    def _lose(self, ending: RpcEnded) -> None:
        address = self.target.address
        if told := self._loss_reason():
            reason = told
        elif ending.is_transient:
            reason = f"the server at {address} is gone, or out of reach: {ending.reason}"
        else:
            reason = f"the context is gone: {ending.reason}"
        self.lost = self.lost or Unavailable(reason)
        self._enqueue(None)
        self._on_loss(self.lost)

    def _enqueue(self, response: AttachResponse | None) -> None:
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
        if responses and responses[0] is response:  # Unless a signal handler has already consumed it.
            del responses[0]
            if response.reset:
                self._resets.remove(response.device)

    def _probe(self) -> None:
        self._attachment.probe()
        if self._attachment.unanswered == _MAX_UNANSWERED:
            self.lost = self.lost or Unavailable(f"the server at {self.target.address} has stopped answering")
            self._enqueue(None)
            self._attachment.cancel()


class StreamCarrier:
    """The `Carrier` for one device over the context's stream."""

    staging: mmap.mmap | None = None

    def __init__(self, stream: Stream, device: int) -> None:
        self.inbox = stream.inbox
        self.deliver: Deliver = ignore
        self._stream = stream
        self._device = device
        # Protobuf messages merge when concatenated, and a batch is already encoded as AttachRequest's commands.
        self.wrap: Callable[[bytes], bytes] = AttachRequest(device=device).SerializeToString().__add__
        self.put: Callable[[bytes], object] = stream.requests.put

    def push(self) -> None:
        """gRPC's sending thread takes each batch as soon as it is `put`."""

    def close(self) -> None:
        if self.put is not ignore:
            self.put = self.deliver = ignore
            self._stream.reset(self._device)

    def release(self) -> None:
        pass
