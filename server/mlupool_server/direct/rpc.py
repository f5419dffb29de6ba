"""An Attach call on a direct socket, with the part of gRPC's `ServicerContext` that the Attach handler uses."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from grpc import StatusCode

from mlupool_devices.ipc.polling import LoopPoller
from mlupool_proto.host.framed_socket import FramedSocket
from mlupool_proto.protocol import upgrade
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import KIB
from mlupool_proto.v1.pool_pb2 import AttachResponse
from mlupool_server.network.sockets import peer_name
from mlupool_server.rpcs import Refusal

Metadata = Sequence[tuple[str, str]]

_HEARTBEAT_SECONDS = 1
_MOST_AT_ONCE = 8  # Frames in one turn of the event loop.
# A client that sends so small a batch is probably waiting for it, so the front stays awake for the answer.
_AWAITED_BYTES = 8 * KIB
_HTTP_STATUSES = {
    StatusCode.UNAUTHENTICATED: HTTPStatus.UNAUTHORIZED,
    StatusCode.RESOURCE_EXHAUSTED: HTTPStatus.TOO_MANY_REQUESTS,
}


def http_answer(status: HTTPStatus, headers: Metadata) -> bytes:
    return upgrade.encode_head(f"HTTP/1.1 {status.value} {status.phrase}", headers)


def refusal_message(refusal: Refusal) -> bytes:
    """An AttachResponse that tells why the call is about to end."""
    response = AttachResponse()
    told = response.refusal
    told.code, told.reason, told.try_elsewhere = refusal.code.value[0], refusal.reason, refusal.try_elsewhere
    return response.SerializeToString()


class DirectRpc:
    """Reads the socket only while the handler waits for a request, so TCP holds back a client that runs ahead.

    Waking a task costs as much as relaying a small batch. So `at_once` and `send_from` let the socket's and the
    device's own callbacks move messages.
    """

    def __init__(
        self, framed: FramedSocket, headers: Metadata, certificate_names: list[str], poller: LoopPoller
    ) -> None:
        self.at_once: Callable[[memoryview], bool] = lambda _: False
        """Is offered each request that comes during `read_frame`, and says whether it has dealt with it."""
        self._framed = framed
        self._poller = poller
        self._headers = headers
        self._names = [name.encode(errors="surrogateescape") for name in certificate_names]
        self._peer = peer_name(framed.socket)
        self._fd = framed.socket.fileno()
        self._loop = asyncio.get_running_loop()
        self._handler = asyncio.current_task()
        self._is_done = self._is_watched = self._has_heard = False
        self._done_callbacks: list[Callable[[Any], object]] = []
        self._heartbeat: asyncio.TimerHandle | None = None
        """None until the upgrade has been accepted."""
        self._arrival: asyncio.Future[memoryview | None] = self._finished_future()
        """Pending during `read_frame`. Cancelling the reader cancels it at once, and so stops `at_once`."""
        self._sending: asyncio.Future[None] = self._finished_future()
        """The same for `send_from`."""
        self._take: Callable[[], bytes | None] = lambda: None

    async def serve(self, handler: Callable[[Any], Awaitable[None]]) -> None:
        """Runs the handler. As in gRPC, a broken connection cancels it."""
        try:
            await handler(self)
        except Refusal as refusal:
            self._refuse(refusal)
        finally:
            self._end()

    def receive_bulk_into(self, allocate: Callable[[int], memoryview]) -> None:
        self._framed.allocate = allocate

    def peer(self) -> str:
        return self._peer

    def invocation_metadata(self) -> Metadata:
        return self._headers

    def auth_context(self) -> dict[str, list[bytes]]:
        return {"x509_subject_alternative_name": self._names}

    def done(self) -> bool:
        return self._is_done

    def add_done_callback(self, callback: Callable[[Any], object]) -> None:
        if self._is_done:
            self._loop.call_soon(callback, self)
        else:
            self._done_callbacks.append(callback)

    async def send_initial_metadata(self, metadata: Metadata) -> None:
        """Accepts the upgrade."""
        self._heartbeat = self._loop.call_later(_HEARTBEAT_SECONDS, self._beat)
        self._send(
            self._framed.send_head, http_answer(HTTPStatus.SWITCHING_PROTOCOLS, [*upgrade.HEADERS, *metadata])
        )

    async def abort(self, code: StatusCode, reason: str, trailers: Metadata) -> None:
        self._refuse(Refusal(code, reason, try_elsewhere=bool(trailers)))

    async def write(self, response: bytes) -> None:
        self._send(self._framed.send, response)

    async def read(self) -> bytes | None:
        return None if (request := await self.read_frame()) is None else request.tobytes()

    async def read_frame(self) -> memoryview | None:
        """The next request, valid until the next read, or None once the call has ended. Raises Refusal."""
        while not self._is_done:
            self._arrival = self._loop.create_future()
            if not self._is_watched:
                self._is_watched = True
                self._loop.add_reader(self._fd, self._on_readable)
            self._deliver(may_receive=False)
            if self._arrival.done():
                self._arrival.exception()  # Or asyncio would log it, if this task is cancelled before it is raised.
                await asyncio.sleep(0)  # Or a client that keeps the socket full would keep the event loop.
            if request := await self._arrival:  # An empty one is a ping.
                return request
        return None

    async def send_from(self, take: Callable[[], bytes | None]) -> None:
        """Sends what `take` gives, now and at each call of `pump`, until it is cancelled."""
        self._take, self._sending = take, self._loop.create_future()
        self.pump()
        await self._sending

    def pump(self) -> None:
        if not (self._sending.done() or self._framed.is_blocked or self._is_done):
            while (response := self._take()) is not None and self._send(self._framed.send, response):
                pass

    def _send(self, send: Callable[[bytes], bool], data: bytes) -> bool:
        """Says whether the socket has taken it all."""
        try:
            if self._is_done or send(data):
                return not self._is_done
            self._loop.add_writer(self._fd, self._on_writable)
        except OSError:
            self._break()
        return False

    def _on_writable(self) -> None:
        try:
            if self._framed.flush():
                self._loop.remove_writer(self._fd)
                self.pump()
        except OSError:
            self._break()

    def _on_readable(self) -> None:
        if self._arrival.done():
            self._is_watched = False
            self._loop.remove_reader(self._fd)
        else:
            self._has_heard = True
            self._poller.end()
            self._deliver(may_receive=True)

    def _deliver(self, may_receive: bool) -> None:
        arrival, framed = self._arrival, self._framed
        try:
            if may_receive:
                framed.receive()
            for turns_left in reversed(range(_MOST_AT_ONCE)):
                if arrival.done() or (request := self._pop()) is None:
                    return
                if not turns_left or (request and not self.at_once(request)):
                    arrival.set_result(request)
                elif 0 < len(request) < _AWAITED_BYTES:
                    self._poller.begin()
                if not request and self._has_heard:
                    # A later answer could leave after the client had vanished. With that unacknowledged, a proxy's
                    # TCP keepalive would not run.
                    self._send_heartbeat()
        except OSError:
            self._break()
        except Exception as error:  # It is the reader's to handle.
            if not arrival.done():
                arrival.set_exception(error)

    def _pop(self) -> memoryview | None:
        try:
            return self._framed.pop()
        except Malformed as error:
            raise Refusal(StatusCode.RESOURCE_EXHAUSTED, error.reason) from None

    def _beat(self) -> None:
        """Answers pings that cannot be seen: they may be behind a long request, or the socket is not being read."""
        self._heartbeat = self._loop.call_later(_HEARTBEAT_SECONDS, self._beat)
        if self._has_heard or self._arrival.done():
            self._send_heartbeat()

    def _send_heartbeat(self) -> None:
        if not self._framed.is_blocked:
            self._has_heard = False
            self._send(self._framed.send, b"")

    def _refuse(self, refusal: Refusal) -> None:
        """Ends the call. A client that is not reading misses the reason, and learns it when it tries to resume."""
        if self._heartbeat:
            self._send(self._framed.send, refusal_message(refusal))
        else:
            headers = [
                (upgrade.STATUS_HEADER, str(refusal.code.value[0])),
                (upgrade.REASON_HEADER, quote(refusal.reason, errors="replace")),
                ("content-length", "0"),
                ("connection", "close"),
            ]
            status = _HTTP_STATUSES.get(refusal.code, HTTPStatus.BAD_REQUEST)
            self._send(self._framed.send_head, http_answer(status, headers))
        self._end()

    def _break(self) -> None:
        if self._handler and not self._is_done:
            self._handler.cancel()
        self._end()

    def _end(self) -> None:
        if self._is_done:
            return
        self._is_done = True
        self._loop.remove_reader(self._fd)
        self._loop.remove_writer(self._fd)
        if self._heartbeat:
            self._heartbeat.cancel()
        if not self._arrival.done():
            self._arrival.set_result(None)
        for callback in self._done_callbacks:
            self._loop.call_soon(callback, self)
        # These refer back here, and the buffers should not wait for the garbage collector.
        self._done_callbacks, self._handler, self.at_once = [], None, lambda _: False

    def _finished_future(self) -> asyncio.Future[Any]:
        (future := self._loop.create_future()).set_result(None)
        return future
