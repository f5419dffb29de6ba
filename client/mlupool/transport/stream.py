"""A context's stream, which holds its lease and carries the batches of every device that has no local socket.

It opens on gRPC, and moves to the server's direct socket if it can. If its connection breaks, it attaches again and
each end sends what the other missed.
"""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from threading import Event, RLock

import numpy as np
from grpc import StatusCode

from mlupool.transport import fork_barrier, forks, local, offers
from mlupool.transport.advice import failure
from mlupool.transport.attachment import CONNECT_SECONDS, Attachment, RpcEnded, attach
from mlupool.transport.carrier import Carrier, Inbox, ignore
from mlupool.transport.channels import Target
from mlupool.transport.dialling import dial
from mlupool.transport.direct_attachment import INTERRUPTED, DirectAttachment
from mlupool.transport.grpc_attachment import GrpcAttachment
from mlupool.transport.journal import Journal
from mlupool_proto.encoding import fields
from mlupool_proto.encoding.frames import BULK_BYTES
from mlupool_proto.host import allocator, descriptors
from mlupool_proto.host.framed_socket import Message
from mlupool_proto.protocol.resending import SERVER_HEADER
from mlupool_proto.types.errors import Refused, Unavailable
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Open, Result

_RETRY_SECONDS = 0.1
_CLOSE_SECONDS = 1
_GRPC_DESCRIPTORS = 12
_CLOSE = AttachRequest(close=True).SerializeToString()

# The pause before each attempt to move to the direct socket. The last repeats, and a move that lasts starts anew.
_MOVE_PAUSES = (0, 0.05, 0.2, 1, 5, 30, 300)
_LASTING_SECONDS = 10


class Stream:
    """A sequence of attachments that acts as one stream, on which each request takes effect exactly once."""

    def __init__(self, target: Target, opening: Open) -> None:
        self.target = target
        self.lost: Unavailable | None = None
        self.inbox = Inbox(self._read_one, self._wake_reader, self._source)
        self.journal = Journal()
        self._carriers: dict[int, StreamCarrier] = {}
        self._resets: list[int] = []
        """A device's number for each reset that is not yet confirmed. Until then its responses are stale."""
        self._resetting = RLock()
        self._on_loss: Callable[[Unavailable], None] = ignore
        self._ended = Event()
        self._switching = threading.Lock()
        """Held by the background thread that may replace the attachment."""
        self._moves = 0
        self._attached_at = self._move_at = time.monotonic()
        wants_direct = offers.are_wanted()
        allocator.keep_freed_buffers()
        # Even a Unix socket can break: gRPC drops it when a client wakes from a debugger with its ping overdue.
        opening.resumable = True
        try:
            self._attachment = attach(partial(_connect, target), opening)
        except RpcEnded as ending:
            if ending.code == StatusCode.OUT_OF_RANGE:
                raise Refused(ending.reason) from None
            raise failure("cannot attach to a server at", target, ending.code, ending.reason) from None
        self.welcome = self._attachment.welcome
        self.journal.is_resumable = self.welcome.lease_seconds > 0
        offers.note(target.address, self.welcome.direct if self.welcome.HasField("direct") else None)
        self._may_move = wants_direct and self.welcome.HasField("direct") and self.journal.is_resumable
        self.lifeline = local.lifeline(self.welcome)
        route = [(SERVER_HEADER, self.welcome.epoch), ("cookie", self._attachment.cookies)]
        self._own_server = replace(target, metadata=(*target.metadata, *(one for one in route if one[1])))
        """The target, with the metadata by which a proxy finds this context's server again."""

    def start(self, on_loss: Callable[[Unavailable], None]) -> None:
        self._on_loss = on_loss
        with self._switching:
            self._start_on(self._attachment)

    def carrier(self, device: int) -> "StreamCarrier":
        self._carriers[device] = carrier = StreamCarrier(self, device)
        return carrier

    def push(self) -> None:
        self._attachment.push()

    def stop_borrowing(self) -> None:
        for request in list(self.journal.requests.messages):
            if isinstance(request, list):
                request[-1] = bytes(request[-1])
        self._attachment.stop_borrowing()

    def reset(self, device: int) -> None:
        request = AttachRequest(device=device, reset=True).SerializeToString()
        with self._resetting:
            self._resets.append(device)
            self.journal.requests.messages.append(request)
        self._wake_reader()
        self.push()

    def close(self, *, wait: bool) -> None:
        """With `wait`, returns when the server has freed all that the context held, or after a second or two."""
        self.lost = self.lost or Unavailable("the connection was closed")
        self.journal.requests.messages.append(_CLOSE)
        if self.lifeline:
            self.lifeline.close()
        else:
            self.push()
            if not wait:  # The server ends the call.
                return
            self._ended.wait(_CLOSE_SECONDS)
        self._attachment.cancel()
        if wait:
            self._ended.wait(_CLOSE_SECONDS)

    def _start_on(self, attachment: Attachment) -> None:
        self.journal.requests.confirm(attachment.welcome.received)
        attachment.start(self.journal, self._wake_reader, self._on_end)
        before, self._attachment, self._attached_at = self._attachment, attachment, time.monotonic()
        before.wake()
        self.journal.wake()
        self.inbox.tell_listener()
        attachment.push()
        if self._may_move and isinstance(attachment, GrpcAttachment):
            self._plan_move()
            fork_barrier.start_thread(
                partial(self._move, attachment),
                name="mlupool-move",
                is_busy=lambda: time.monotonic() >= self._move_at,
            )

    def _plan_move(self) -> None:
        self._move_at = time.monotonic() + _MOVE_PAUSES[self._moves]

    def _move(self, current: Attachment) -> None:
        """Resumes the context on the direct socket. `current` carries on until the server has made the switch."""
        while not current.closed.wait(self._move_at - time.monotonic()):
            self._moves = min(self._moves + 1, len(_MOVE_PAUSES) - 1)
            try:
                upgraded = dial(self._own_server, self.welcome.direct, CONNECT_SECONDS)
                with self._switching:
                    if self.lost or self._attachment is not current:
                        upgraded.framed.socket.close()
                        break
                    self._start_on(
                        DirectAttachment(upgraded, self._resumption(voluntary=True), CONNECT_SECONDS)
                    )
            except RpcEnded:
                self._plan_move()
            else:
                current.cancel()
                current.closed.wait()

    def _resumption(self, *, voluntary: bool = False) -> Open:
        opening = Open(resume={"secret": self.welcome.secret, "epoch": self.welcome.epoch})
        opening.resume.received, opening.resume.voluntary = self.journal.received, voluntary
        return opening

    def _on_end(self, ended: Attachment, ending: RpcEnded) -> None:
        with self._switching:
            if ended is not self._attachment:
                return
            has_lasted = time.monotonic() > self._attached_at + _LASTING_SECONDS
            if has_lasted and isinstance(ended, DirectAttachment):
                self._moves = 0
            try:
                if not (self.journal.is_resumable and ending.is_transient):
                    raise ending
                self._start_on(self._resume(ending))
            except RpcEnded as last:
                self._lose(last)

    def _resume(self, ending: RpcEnded) -> Attachment:
        """Raises RpcEnded once the context cannot be there any more."""
        deadline = time.monotonic() + self.welcome.lease_seconds
        if ending.reason == INTERRUPTED:  # Nothing is wrong with the direct socket.
            with suppress(RpcEnded):
                upgraded = dial(self._own_server, self.welcome.direct, CONNECT_SECONDS)
                return DirectAttachment(upgraded, self._resumption(), CONNECT_SECONDS)
        while not (self.lost or self._loss_reason()):
            try:
                seconds = min(CONNECT_SECONDS, max(deadline - time.monotonic(), 1))
                return attach(partial(_connect, self._own_server), self._resumption(), seconds)
            except RpcEnded as refusal:
                may_recover = refusal.is_transient or refusal.code == StatusCode.RESOURCE_EXHAUSTED
                if not may_recover or time.monotonic() > deadline:
                    raise
                ending = refusal
            time.sleep(_RETRY_SECONDS)
        raise ending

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
        self.journal.requests.confirm(self.journal.requests.count)
        self.journal.responses.append(None)
        self._start_on(Attachment())
        self._on_loss(self.lost)
        self._ended.set()

    def _wake_reader(self) -> None:
        self.journal.wake()
        self._attachment.wake()
        self.inbox.tell_listener()

    def _source(self) -> socket.socket | None:
        return self._attachment.source()

    def _read_one(self, seconds: float | None) -> bool:
        responses = self.journal.responses
        if not responses:
            self._attachment.read(self.inbox.readers == 1, seconds)  # A poll object allows no second caller.
            if not responses:
                return False
        if (first := responses[0]) is None:
            assert self.lost
            for carrier in list(self._carriers.values()):
                carrier.deliver(AttachResponse(lost=self.lost.to_message()))
            return False
        response = self._open_bulk(first) if isinstance(first, memoryview) else first
        if not response.reset and response.device not in self._resets:
            self._carriers[response.device].deliver(response)
        if responses and responses[0] is first:  # Unless a signal handler has already consumed it.
            del responses[0]
            if response.reset:
                self._resets.remove(response.device)
        return bool(responses)

    def _open_bulk(self, message: memoryview) -> AttachResponse:
        """Copies a chunk of a download straight to its destination. Parsing it would copy it three times more."""
        if found := fields.detach(message, AttachResponse.RESULTS_FIELD_NUMBER, Result.DATA_FIELD_NUMBER):
            response = AttachResponse.FromString(found[0])
            if response.device not in self._resets:
                key = threading.get_ident(), response.results[-1].ticket
                if (destination := self._carriers[response.device].destinations.get(key)) is not None:
                    destination[...] = np.ndarray(destination.shape, np.uint8, found[1])
                    return response
        return AttachResponse.FromString(message.tobytes())


def _connect(target: Target, opening: Open, seconds: float) -> Attachment:
    """Attaches on gRPC, unless that would hang in a forked child or abort a process that is short of descriptors."""
    offer = offers.known(target.address) if offers.are_wanted() else None
    if offer is not None and (forks.forked or not descriptors.are_spare(_GRPC_DESCRIPTORS)):
        return DirectAttachment(dial(target, offer, min(seconds, CONNECT_SECONDS)), opening, seconds)
    if forks.forked:
        raise forks.NO_DIRECT_SOCKET.again()
    return GrpcAttachment(target, opening, seconds)


class StreamCarrier(Carrier):
    """For one device over the context's stream."""

    def __init__(self, stream: Stream, device: int) -> None:
        super().__init__(stream.inbox, None)
        self._stream = stream
        self._device = device
        # Protobuf messages merge when concatenated, and a batch is already encoded as AttachRequest's commands.
        self.wrap = AttachRequest(device=device).SerializeToString().__add__
        self.put: Callable[[Message], object] = stream.journal.requests.messages.append

    def put_chunk(self, *parts: bytes | memoryview) -> None:
        """Borrows the parts only if the server reports them before it answers, as all with a direct socket do."""
        request = [self.wrap(b""), *parts]
        is_borrowed = len(parts[-1]) >= BULK_BYTES and self._stream.welcome.HasField("direct")
        self.put(request if is_borrowed else b"".join(request))

    def stop_borrowing(self) -> None:
        self._stream.stop_borrowing()

    def push(self) -> bool:
        self._stream.push()
        return True

    def close(self) -> None:
        if self.put is not ignore:
            self.put = self.deliver = ignore
            self._stream.reset(self._device)
