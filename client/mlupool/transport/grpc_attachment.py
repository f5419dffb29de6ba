"""An Attach call on gRPC.

The program's threads never enter gRPC, where a signal handler's exception could leave a lock held. One thread of ours
opens and closes the call, another reads it, and one of gRPC's takes the requests.
"""

import atexit
import queue
from collections.abc import Callable, Iterator
from functools import partial
from threading import Event, Thread
from typing import Any
from weakref import WeakSet

import grpc
from grpc import StatusCode

from mlupool.transport import fork_barrier, forks
from mlupool.transport.attachment import (
    PING_SECONDS,
    SILENT_SECONDS,
    Attachment,
    OnEnd,
    RpcEnded,
    cookies_in,
    first_request,
)
from mlupool.transport.channels import Target
from mlupool.transport.journal import Journal
from mlupool_proto.encoding.frames import BULK_BYTES
from mlupool_proto.host import interrupts
from mlupool_proto.protocol.resending import ELSEWHERE_TRAILER, TELL_HEADER
from mlupool_proto.protocol.upgrade import PATH
from mlupool_proto.v1.pool_pb2 import AttachResponse, Open, Welcome

_HEALTH = "/grpc.health.v1.Health/Check"
_OPTIONS = {
    "grpc.keepalive_time_ms": 1000 * PING_SECONDS,
    "grpc.keepalive_timeout_ms": 1000 * (SILENT_SECONDS - PING_SECONDS),
    "grpc.http2.ping_timeout_ms": 1000 * (SILENT_SECONDS - PING_SECONDS),
    "grpc.http2.max_pings_without_data": 0,
}

# An RPC's destructor takes a lock. At exit Python stops gRPC's threads, and one may hold that lock for good, so the
# RPCs that are left then are never destroyed.
_rpcs: WeakSet[object] = WeakSet()
atexit.register(lambda: forks.keep_forever(list(_rpcs)))


class GrpcAttachment(Attachment):
    def __init__(self, target: Target, opening: Open, seconds: float) -> None:
        """Raises RpcEnded."""
        super().__init__()
        self._has_ended = self._is_cancelled = False
        self._may_start = Event()
        """Set by `start`, or at the end so that the call's threads go on to their own."""
        self._opened: queue.SimpleQueue[Welcome | Exception] = queue.SimpleQueue()
        self._endings: queue.SimpleQueue[RpcEnded] = queue.SimpleQueue()
        self._pushes: queue.SimpleQueue[None] = queue.SimpleQueue()
        try:
            fork_barrier.start_thread(
                partial(self._run, target, opening),
                name="mlupool-grpc",
                is_busy=lambda: self._is_cancelled or self._has_ended,
            )
            self.welcome = self._await_welcome(seconds)
        except BaseException:
            self.cancel()
            raise

    def start(self, journal: Journal, wake: Callable[[], None], on_end: OnEnd) -> None:
        super().start(journal, wake, on_end)
        self._may_start.set()

    def push(self) -> None:
        if self._pushes.empty():
            self._pushes.put(None)

    def cancel(self) -> None:
        self._is_cancelled = True
        self._endings.put(RpcEnded(StatusCode.CANCELLED, "the connection was closed"))

    def _await_welcome(self, seconds: float) -> Welcome:
        try:
            first = self._opened.get(timeout=seconds)
        except queue.Empty:
            interrupts.reraise()
            raise RpcEnded(StatusCode.UNAVAILABLE, f"no answer in {seconds:.2g} s") from None
        if isinstance(first, Exception):
            raise first
        return first

    def _run(self, target: Target, opening: Open) -> None:
        try:
            with target.open_channel(_OPTIONS) as channel:
                self._call(channel, target, opening)
        except Exception as error:
            self._opened.put(error)
        self.closed.set()

    def _call(self, channel: grpc.Channel, target: Target, opening: Open) -> None:
        attach: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(PATH)
        rpc = attach(self._requests(opening), metadata=(*target.metadata, (TELL_HEADER, "1")))
        _rpcs.add(rpc)
        (
            reader := Thread(target=self._read, args=(rpc, opening), name="mlupool-responses", daemon=True)
        ).start()
        ending = self._await_ending(channel if target.is_unix else None)
        self._has_ended = True
        self._may_start.set()
        self._pushes.put(None)
        rpc.cancel()
        if self._on_end:
            self._on_end(self, ending)
        reader.join()

    def _await_ending(self, probed: grpc.Channel | None) -> RpcEnded:
        """Health checks find a frozen server on a Unix socket, where gRPC's pings stall behind a stuck write."""
        check: Any = None
        unanswered = 0
        while unanswered * PING_SECONDS < SILENT_SECONDS - PING_SECONDS:
            try:
                return self._endings.get(timeout=PING_SECONDS if probed else None)
            except queue.Empty:
                if check and not check.done():
                    unanswered += 1
                elif probed and self._on_end:
                    health: grpc.UnaryUnaryMultiCallable[bytes, bytes] = probed.unary_unary(_HEALTH)
                    check, unanswered = health.future(b""), 0
                    _rpcs.add(check)
        return RpcEnded(StatusCode.UNAVAILABLE, "it has stopped answering")

    def _requests(self, opening: Open) -> Iterator[bytes]:
        yield first_request(opening)
        self._may_start.wait()
        number = self.welcome.received
        while not self._has_ended:
            if (request := self._journal.request(number)) is None:
                self._pushes.get()
            else:
                number += 1
                request = b"".join(request) if isinstance(request, list) else request
                yield request

    def _read(self, rpc: Any, opening: Open) -> None:
        try:
            if ending := self._read_welcome(rpc):
                self._opened.put(ending)
                return
            self._may_start.wait()
            # A server of version 0.1.0 leaves `sent` out.
            for number, message in enumerate(rpc, max(self.welcome.sent, opening.resume.received)):
                response = (
                    memoryview(message) if len(message) >= BULK_BYTES else AttachResponse.FromString(message)
                )
                if self._journal.receive(number, response, len(message)):
                    self.push()
                self._wake()
        except grpc.RpcError as error:
            error.__traceback__ = None  # The error is the RPC itself, and this cycle would keep gRPC running.
        self._endings.put(_ending(rpc))

    def _read_welcome(self, rpc: Any) -> RpcEnded | None:
        try:
            response = AttachResponse.FromString(next(rpc))
        except (grpc.RpcError, StopIteration) as error:
            error.__traceback__ = None
            return _ending(rpc)
        if response.HasField("refusal"):
            return RpcEnded.told(response.refusal)
        self.cookies = cookies_in(rpc.initial_metadata() or ())
        self._opened.put(response.welcome)
        return None


def _ending(rpc: Any) -> RpcEnded:
    return RpcEnded(rpc.code(), rpc.details(), ELSEWHERE_TRAILER in dict(rpc.trailing_metadata() or ()))
