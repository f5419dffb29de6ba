"""What a gRPC call and a direct socket have in common. If either breaks, `stream.py` resumes its context on another."""

import queue
import socket
from collections.abc import Callable, Iterable
from threading import Event
from typing import Self

from grpc import StatusCode

from mlupool.transport.journal import Journal
from mlupool_proto.host import interrupts
from mlupool_proto.protocol.resending import SUPERSEDED
from mlupool_proto.types.limits import PROTOCOL_VERSION
from mlupool_proto.v1.pool_pb2 import AttachRequest, Open, Refusal, Welcome

CONNECT_SECONDS = 5.0
PING_SECONDS = 2
SILENT_SECONDS = 7
"""A server that has answered no ping for this long has frozen, or is out of reach."""

# Behind a proxy, each try may reach another server.
_TRIES = 8
# The codes of an RPC that the network or a proxy broke. The server's own refusals have other codes.
_TRANSIENT = {StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.INTERNAL, StatusCode.UNKNOWN}
_CODES = {code.value[0]: code for code in StatusCode}


class RpcEnded(Exception):
    """The status with which an attachment ended or was refused."""

    def __init__(self, code: StatusCode, reason: str, try_elsewhere: bool = False) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason
        self.try_elsewhere = try_elsewhere
        # Only this client can resume its context, so it was superseded by an attempt that the client gave up.
        self.is_transient = code in _TRANSIENT or reason == SUPERSEDED

    @classmethod
    def told(cls, refusal: Refusal) -> Self:
        return cls(_CODES.get(refusal.code, StatusCode.UNKNOWN), refusal.reason, refusal.try_elsewhere)


class Attachment:
    """One Attach call on a connection of its own, which has had its welcome. Nothing else moves until `start`.

    This base class has no call. It stands in once the context has ended.
    """

    def __init__(self) -> None:
        self.welcome = Welcome()
        self.cookies = ""
        """Those that a proxy set, by which it finds this call's server again."""
        self.closed = Event()
        """Set once the call has ended and its connection is closed."""
        self._journal = Journal()
        self._wake: Callable[[], None] = self._journal.wake
        self._on_end: OnEnd | None = None

    def start(self, journal: Journal, wake: Callable[[], None], on_end: "OnEnd") -> None:
        """Carries on from the welcome's counts. `wake` follows each response that `read` did not bring itself."""
        self._journal, self._wake, self._on_end = journal, wake, on_end

    def push(self) -> None:
        """Sends the journal's new requests, now or soon. Never waits for the network."""

    def stop_borrowing(self) -> None:
        """Copies any request that it has taken from the journal and has not yet sent."""

    def read(self, may_spin: bool, seconds: float | None) -> None:
        """Waits until there may be a response in the journal, until both it and this are woken, or for `seconds`."""
        try:
            self._journal.wakeups.get(timeout=seconds)
        except queue.Empty:
            interrupts.reraise()

    def source(self) -> socket.socket | None:
        """The socket that `read` waits on, if any."""
        return None

    def wake(self) -> None:
        """Ends a `read` that waits on a socket, now or the next."""

    def cancel(self) -> None:
        """Ends the call. It takes no lock and does not wait, so the garbage collector may call it on any thread."""


OnEnd = Callable[[Attachment, RpcEnded], None]
"""Runs once, on the attachment's own thread."""


def attach(
    connect: Callable[[Open, float], Attachment], opening: Open, seconds: float = CONNECT_SECONDS
) -> Attachment:
    """Looks for a server that has a free device now, and only then queues for one. Raises RpcEnded."""
    without_wait = Open()
    without_wait.CopyFrom(opening)
    without_wait.wait_seconds = 0
    for _ in range(_TRIES):
        try:
            return connect(without_wait, seconds)
        except RpcEnded as ending:
            if not ending.try_elsewhere:
                raise
    for _ in range(_TRIES):
        try:
            return connect(opening, seconds + opening.wait_seconds)
        except RpcEnded as ending:
            is_draining = ending.try_elsewhere and ending.code == StatusCode.UNAVAILABLE
            if not is_draining:
                raise
            last = ending
    raise last


def first_request(opening: Open) -> bytes:
    request = AttachRequest(open=opening)
    request.open.protocol_version = PROTOCOL_VERSION
    return request.SerializeToString()


def cookies_in(headers: Iterable[tuple[str, str]]) -> str:
    cookies = "; ".join(value.partition(";")[0] for key, value in headers if key == "set-cookie")
    return cookies if cookies.isascii() and cookies.isprintable() else ""
