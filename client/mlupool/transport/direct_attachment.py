"""An Attach call on a direct socket. The program's own threads send and receive, so no thread has to be woken.

A signal handler that raises in the middle of that may lose bytes, and one that calls mlupool would reorder them. Either
breaks the connection on purpose: the context is resumed on another, and the journal's numbers put it right.
"""

import select
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import repeat
from threading import RLock

from google.protobuf.message import DecodeError
from grpc import StatusCode

from mlupool.transport import fork_barrier
from mlupool.transport.attachment import (
    PING_SECONDS,
    SILENT_SECONDS,
    Attachment,
    OnEnd,
    RpcEnded,
    first_request,
)
from mlupool.transport.dialling import Upgraded, closed_on_error, wait_for
from mlupool.transport.journal import Journal
from mlupool_proto.encoding.frames import BULK_BYTES
from mlupool_proto.host import interrupts
from mlupool_proto.host.interrupts import suppress
from mlupool_proto.host.polling import Poller
from mlupool_proto.types.errors import Malformed
from mlupool_proto.v1.pool_pb2 import AttachResponse, Open

_TICK_SECONDS = 1
_LOCK_SECONDS = 0.25  # Far longer than any step takes.
_HUNG_UP = getattr(select, "POLLRDHUP", 0)  # Without it, the next tick finds the end of the connection.

INTERRUPTED = "a signal handler interrupted the direct socket"


class DirectAttachment(Attachment):
    """A *watcher* thread does what no other is there to do: it pings, sends what had no room, and notices the end."""

    def __init__(self, upgraded: Upgraded, opening: Open, seconds: float) -> None:
        """Raises RpcEnded."""
        super().__init__()
        self._framed, self.cookies = framed, _ = upgraded
        with closed_on_error(framed.socket), ExitStack() as undo:
            # A bell between watcher and reader: a byte written at one end wakes the thread that polls the other.
            self._watchers_end, self._readers_end = bells = socket.socketpair()
            for bell in bells:
                bell.setblocking(False)
                undo.callback(bell.close)
            framed.send(first_request(opening))
            response = _parse(wait_for(framed, self._next_message, time.monotonic() + seconds))
            if response.HasField("refusal"):
                raise RpcEnded.told(response.refusal)
            undo.pop_all()
        self.welcome = response.welcome
        self._sent, self._received = self.welcome.received, self.welcome.sent
        """The numbers of the next request and the next response on this connection."""
        self._poller = Poller(framed.socket)
        self._lock = RLock()
        """Held only for steps that do not wait."""
        # Each step tries the lock. After a plain call, a signal handler could raise before the `try` that releases it.
        self._attempts = map(self._lock.acquire, repeat(True), repeat(_LOCK_SECONDS))
        self._polling = RLock()
        """Held by a reader while it waits on the sockets, which must not be closed under it."""
        self._is_in_step = False
        """Tells a signal handler's call that it has interrupted a step, and anyone that a step was left undone."""
        self._silent_ticks = 0
        self._ending: RpcEnded | None = None

    def start(self, journal: Journal, wake: Callable[[], None], on_end: OnEnd) -> None:
        super().start(journal, wake, on_end)
        fork_barrier.start_thread(
            partial(self._watch, on_end), name="mlupool-direct", is_busy=lambda: self._ending
        )

    def push(self) -> None:
        self._exclusively(self._send)

    def stop_borrowing(self) -> None:
        self._exclusively(self._framed.copy_unsent)

    def read(self, may_spin: bool, seconds: float | None) -> None:
        with self._polling:
            if not self._ending:
                is_due = seconds == 0 or (may_spin and self._poller.spin())
                if is_due or self._poll(self._readers_end, select.POLLIN, seconds):
                    self._exclusively(self._receive)
                return
        super().read(may_spin, seconds)

    def source(self) -> socket.socket | None:
        return None if self._ending else self._framed.socket

    def wake(self) -> None:
        _ring(self._watchers_end)  # The reader hears it at its own end.

    def cancel(self) -> None:
        self._end("the connection was closed")

    def _next_message(self) -> memoryview | None:
        """Skips heartbeats."""
        while (frame := self._framed.pop()) is not None and not frame:
            pass
        return frame

    def _exclusively(self, step: Callable[[], bool | None]) -> bool | None:
        """Runs a step on the socket, unless the connection has ended. A step that does not finish ends it."""
        for acquired in self._attempts:
            # A signal handler has interrupted the holder, and may be waiting for this thread.
            if not acquired:
                self._end(INTERRUPTED)
                break
            try:
                if self._is_in_step:
                    self._end(INTERRUPTED)
                if self._ending:
                    break
                self._is_in_step = True
                result = step()
                self._is_in_step = False
                return result
            except (OSError, Malformed) as error:
                self._end(INTERRUPTED if interrupts.is_interrupt() else f"its direct socket failed: {error}")
                interrupts.reraise()
                break
            except BaseException:
                self._end(INTERRUPTED)
                raise
            finally:
                self._lock.release()
        return None

    def _send(self) -> None:
        """Sends as much as the socket takes, and leaves the rest to the watcher."""
        framed, was_blocked = self._framed, self._framed.is_blocked
        if was_blocked and not framed.flush():
            return
        while (request := self._journal.request(self._sent)) is not None:
            self._sent += 1
            if not framed.send(request):
                if not was_blocked:
                    _ring(self._readers_end)  # The watcher hears it at its own end.
                return

    def _ping(self) -> None:
        if not self._framed.is_blocked:
            self._framed.send(b"")

    def _receive(self) -> bool:
        """Takes in what has come, says whether anything had, and sends what is due."""
        if has_received := self._framed.receive():
            self._silent_ticks = 0
        while message := self._next_message():
            response = message if len(message) >= BULK_BYTES else _parse(message)
            if not isinstance(response, memoryview) and response.HasField("refusal"):
                self._ending = self._ending or RpcEnded.told(response.refusal)
                raise ConnectionError
            self._journal.receive(self._received, response, len(message))
            self._received += 1
        self._send()
        return has_received

    def _poll(self, bell: socket.socket, events: int, seconds: float | None) -> bool:
        """Waits for the bell, for `events` on the socket, or for room to send. Says whether the socket is ready."""
        poll = select.poll()
        poll.register(bell, select.POLLIN)
        poll.register(self._framed.socket, events | (select.POLLOUT if self._framed.is_blocked else 0))
        ready = dict(poll.poll(None if seconds is None else 1000 * seconds))
        if ready.pop(bell.fileno(), None):
            with suppress(OSError):
                bell.recv(4096)
        return bool(ready)

    def _watch(self, on_end: OnEnd) -> None:
        """Counts ticks and not time, so that a program that was stopped does not take the server for silent."""
        ticks, next_tick = 0, time.monotonic() + _TICK_SECONDS
        while not self._ending:
            if (now := time.monotonic()) >= next_tick:
                ticks, next_tick = ticks + 1, now + _TICK_SECONDS
                self._silent_ticks += 1
                if ticks % PING_SECONDS == 0:
                    self._exclusively(self._ping)
            count = self._journal.received
            has_more = self._exclusively(self._receive)
            if self._journal.received != count:
                self._wake()
            if self._silent_ticks * _TICK_SECONDS > SILENT_SECONDS:
                self._end("it has stopped answering")
            elif not has_more:
                self._poll(self._watchers_end, _HUNG_UP, max(next_tick - time.monotonic(), 0))
        self._end("")  # An interrupt may have come before the shutdown.
        on_end(self, self._ending)
        with self._lock, self._polling:
            for one in (self._framed.socket, self._watchers_end, self._readers_end):
                one.close()
        self.closed.set()

    def _end(self, reason: str) -> None:
        """Shutting the socket down wakes every thread that polls it."""
        self._ending = self._ending or RpcEnded(StatusCode.UNAVAILABLE, reason)
        with suppress(OSError):
            self._framed.socket.shutdown(socket.SHUT_RDWR)


def _parse(message: memoryview) -> AttachResponse:
    try:
        return AttachResponse.FromString(message.tobytes())
    except DecodeError:
        interrupts.reraise()
        raise Malformed("a response is not a valid AttachResponse") from None


def _ring(bell: socket.socket) -> None:
    with suppress(OSError):  # It is full, and so rings already.
        bell.send(b"\0")
