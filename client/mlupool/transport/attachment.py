"""One Attach RPC, on a connection of its own. If it breaks, `stream.py` resumes the context on another."""

import atexit
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import Any
from weakref import WeakSet

import grpc
from grpc import StatusCode
from grpc._channel import _event_handler
from grpc._cython import cygrpc

from mlupool.transport import forks
from mlupool.transport.channels import Target
from mlupool_proto.host import interrupts
from mlupool_proto.protocol.resending import ELSEWHERE_TRAILER, SERVER_HEADER, TELL_HEADER
from mlupool_proto.types.limits import PROTOCOL_VERSION
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Open, Welcome

CONNECT_SECONDS = 5.0

_ATTACH = "/mlupool.v1.PoolService/Attach"
_HEALTH = "/grpc.health.v1.Health/Check"
# Behind a proxy, each try may reach another server.
_TRIES = 8
# The codes of an RPC that the network or a proxy broke. The server's own refusals have other codes.
_TRANSIENT = {StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.INTERNAL, StatusCode.UNKNOWN}
_CODES = {code.value[0]: code for code in StatusCode}

_OPTIONS = {
    "grpc.keepalive_time_ms": 2000,
    "grpc.keepalive_timeout_ms": 5000,
    "grpc.http2.ping_timeout_ms": 5000,
    "grpc.http2.max_pings_without_data": 0,
}

# An RPC's destructor takes a lock. At exit Python stops gRPC's threads, and one may hold that lock for good, so the
# RPCs that are left then are never destroyed.
_rpcs: WeakSet[object] = WeakSet()
atexit.register(lambda: forks.keep_forever(list(_rpcs)))


class RpcEnded(Exception):
    """The status with which an Attach RPC ended or was refused."""

    def __init__(self, code: StatusCode, reason: str, try_elsewhere: bool = False) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason
        self.try_elsewhere = try_elsewhere
        self.is_transient = code in _TRANSIENT


class Attachment:
    """An open Attach RPC. The constructor exchanges Open and Welcome, and nothing else moves until `start`."""

    def __init__(self, target: Target, opening: Open, seconds: float) -> None:
        """Raises RpcEnded."""
        self.ended = Event()
        self.unanswered = 0
        """How many calls of `probe` in a row have found the health check unanswered."""
        self._health: Any = None
        self._job: SimpleQueue[Callable[[], object]] = SimpleQueue()
        """One function, which gRPC's sending thread runs from inside the request iterator, once it has sent Open."""
        self._on_response: Callable[[bytes], None]
        self._channel = target.channel(_OPTIONS)
        attach: grpc.StreamStreamMultiCallable[bytes, bytes] = self._channel.stream_stream(_ATTACH)
        metadata = *target.metadata, (TELL_HEADER, "1")
        self._rpc: Any = attach(_opening_then(opening, self._job), metadata=metadata)
        _rpcs.add(self._rpc)
        try:
            self.welcome = self._await_welcome(seconds)
        except BaseException:
            self.close()
            raise

    def start(
        self,
        requests: Iterable[bytes],
        on_response: Callable[[bytes], None],
        on_end: Callable[[RpcEnded], None],
    ) -> None:
        """The callbacks run on gRPC's own thread, and no response follows the end."""
        self._on_response = on_response
        self._job.put(partial(self._send, requests))
        self._rpc.add_done_callback(lambda rpc: on_end(_ending(rpc)))
        self._read_next(self._receive)

    def route(self) -> list[tuple[str, str]]:
        """The metadata by which a proxy finds this RPC's server again."""
        headers = self._rpc.initial_metadata() or ()
        cookies = "; ".join(value.partition(";")[0] for key, value in headers if key == "set-cookie")
        can_be_sent = cookies and cookies.isascii() and cookies.isprintable()
        return [(SERVER_HEADER, self.welcome.epoch), *([("cookie", cookies)] if can_be_sent else [])]

    def probe(self) -> None:
        """Sends a health check to detect a frozen server. On a Unix socket, keepalive stalls behind a stuck write."""
        if self._health is None or self._health.done():
            self.unanswered = 0
            with interrupts.suppress(ValueError):  # The channel has been closed.
                check: grpc.UnaryUnaryMultiCallable[bytes, bytes] = self._channel.unary_unary(_HEALTH)
                self._health = check.future(b"")
                _rpcs.add(self._health)
        else:
            self.unanswered += 1

    def cancel(self) -> None:
        self.ended.set()
        self._rpc.cancel()
        self._job.put(lambda: None)

    def close(self) -> None:
        self.cancel()
        if self.unanswered:  # Closing would wait for the write that is stuck.
            Thread(target=self._channel.close, daemon=True).start()
        else:
            self._channel.close()

    def _await_welcome(self, seconds: float) -> Welcome:
        events: SimpleQueue[bytes | RpcEnded] = SimpleQueue()
        ended = self.ended

        def on_end(rpc: Any) -> None:
            ended.set()
            events.put(_ending(rpc))

        self._rpc.add_done_callback(on_end)
        self._read_next(lambda response: events.put(response) is None)  # type: ignore[func-returns-value]
        try:
            first = events.get(timeout=seconds)
        except Empty:
            interrupts.reraise()
            raise RpcEnded(StatusCode.UNAVAILABLE, f"no answer in {seconds:.2g} s") from None
        if isinstance(first, RpcEnded):
            raise first
        if (response := AttachResponse.FromString(first)).HasField("refusal"):
            told = response.refusal
            raise RpcEnded(_CODES.get(told.code, StatusCode.UNKNOWN), told.reason, told.try_elsewhere)
        return response.welcome

    def _read_next(self, take: Callable[[bytes], bool]) -> None:
        self._operate(cygrpc.ReceiveMessageOperation(0), _event_handler(self._rpc._state, take))

    def _send(self, requests: Iterable[bytes]) -> None:
        writing, record = Lock(), _event_handler(self._rpc._state, None)

        def on_written(event: Any) -> bool:
            is_last: bool = record(event)
            writing.release()
            return is_last

        for request in requests:
            writing.acquire()  # gRPC takes one write at a time.
            if not self._operate(cygrpc.SendMessageOperation(request, 0), on_written):
                return

    def _operate(self, operation: Any, on_done: Callable[[Any], bool]) -> bool:
        """Starts a read or a write and does not wait for it, which gRPC has no public way to do.

        A caller must not wait inside gRPC, where an interrupt can leave a lock held, and threads that did the
        waiting would slow each round trip by a third or more.
        """
        state = self._rpc._state
        with state.condition:
            if has_started := state.code is None and self._rpc._call.operate((operation,), on_done):
                state.due.add(operation.type())
        return has_started

    def _receive(self, response: bytes) -> bool:
        if not self.ended.is_set():
            self._on_response(response)
            self._read_next(self._receive)
        return True


def attach(target: Target, opening: Open, seconds: float = CONNECT_SECONDS) -> Attachment:
    """Looks for a server that has a free device now, and only then queues for one. Raises RpcEnded."""
    without_wait = Open()
    without_wait.CopyFrom(opening)
    without_wait.wait_seconds = 0
    for _ in range(_TRIES):
        try:
            return Attachment(target, without_wait, seconds)
        except RpcEnded as ending:
            if not ending.try_elsewhere:
                raise
    for _ in range(_TRIES):
        try:
            return Attachment(target, opening, seconds + opening.wait_seconds)
        except RpcEnded as ending:
            is_draining = ending.try_elsewhere and ending.code == StatusCode.UNAVAILABLE
            if not is_draining:
                raise
            last = ending
    raise last


def _opening_then(opening: Open, job: SimpleQueue[Callable[[], object]]) -> Iterator[bytes]:
    request = AttachRequest(open=opening)
    request.open.protocol_version = PROTOCOL_VERSION
    yield request.SerializeToString()
    job.get()()


def _ending(rpc: Any) -> RpcEnded:
    return RpcEnded(rpc.code(), rpc.details(), ELSEWHERE_TRAILER in dict(rpc.trailing_metadata() or ()))
