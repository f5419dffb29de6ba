"""A link for an event loop: nothing on it waits, and replies are awaited."""

import asyncio
import secrets
from bisect import bisect
from collections import deque
from itertools import accumulate, repeat
from time import monotonic

from mlupool.transport.address_space import AddressSpace
from mlupool.transport.carrier import Carrier, Inbox, OnResult, Reply, ignore
from mlupool.transport.link import BATCH_BYTES, BATCH_COMMANDS, COMMAND_BYTES, Link
from mlupool.transport.loop_reader import LoopReader
from mlupool_proto.encoding import wire
from mlupool_proto.types.errors import Error, OutOfMemory, Refused
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.models import Model
from mlupool_proto.v1.pool_pb2 import Result

MAX_BACKLOG_BYTES = 1024 * MIB
"""With this much queued that the device has not caught up with, further calls are refused."""
_SHORT_BACKLOG_BYTES = 8 * MIB  # Up to here `drain` does not wait. It keeps a far server's network busy.


class _NoCarrier(Carrier):
    """Stands in until the link's context is open."""

    def __init__(self) -> None:
        super().__init__(Inbox(lambda _: False, lambda: None, lambda: None), None)

    def push(self) -> bool:
        return True

    def close(self) -> None:
        self.deliver = ignore


class AsyncLink(Link):
    """A link that belongs to one event loop. It takes commands at once, and keeps them until it has a carrier.

    The commands of one turn of the loop leave as one batch. What is more than a batch, or finds no room, is left to
    the flusher thread. A sender cannot be made to wait, so it awaits `drain`, or is refused at MAX_BACKLOG_BYTES.
    Only a thread other than the loop's may `wait`.
    """

    def __init__(self, model: Model, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._reader = LoopReader(self._loop, self._wake_tasks)
        self.has_carrier = False
        self._is_blocked = False
        """True while the carrier holds bytes that its socket had no room for."""
        self._is_flush_due = False
        self._futures: dict[int, list[asyncio.Future[None]]] = {}
        """Those that tasks await, by ticket."""
        self._answered: deque[int] = deque()
        """Tickets whose futures are to be resolved. Any thread may deliver a result, but only the loop may do that."""
        self._queued = self._flushed = self._caught_up = 0
        """Bytes of commands since the start: all, as of the last flush, and before the last pace that was answered."""
        super().__init__(_NoCarrier(), model, AddressSpace(0, secrets.randbits(64)))
        # Each step tries the lock. After a plain call, a signal handler could raise before the `try` that releases it.
        self._attempts = map(self._sending.acquire, repeat(False))

    def adopt(self, carrier: Carrier) -> "AsyncLink":
        """Starts to send. From any thread."""
        with self._sending:
            self.carrier.close()
            carrier.deliver = self._deliver
            self.carrier, self.has_carrier = carrier, True
            self._reader.start(carrier.inbox)
            if self.lost:
                self._reader.stop()
                carrier.close()
                carrier.release()
        self._wakeups.put(None)
        return self

    async def result(self, reply: Reply) -> Result:
        """Raises the command's error. If the task is cancelled, the command stays queued."""
        if reply.result is None:
            if asyncio.get_running_loop() is not self._loop:
                raise Refused(
                    "the pool belongs to another event loop; connect on the loop that awaits its results"
                )
            futures = self._futures.setdefault(reply.ticket, [])
            futures.append(future := self._loop.create_future())
            try:
                if reply.result is None:  # Another thread may have delivered it since.
                    await future
            finally:
                futures.remove(future)
                if not futures:
                    del self._futures[reply.ticket]
        result = reply.result
        assert result is not None
        if result.HasField("error"):
            self.check()  # The link's own error keeps its class, such as Denied.
            raise Error.from_message(result.error)
        return result

    async def drain(self) -> None:
        """Waits while the device is far behind. It always gives the loop a turn."""
        self.check()
        if self._queued - self._caught_up > _SHORT_BACKLOG_BYTES:
            await self.result(self._request_pace())
        else:
            await asyncio.sleep(0)

    def admit(self) -> None:
        """Refuses new work while the backlog is at its limit."""
        if self._queued - self._caught_up > MAX_BACKLOG_BYTES:
            self.carrier.inbox.read_ready(monotonic())
            self.carrier.inbox.tell_listener()
            if self._queued - self._caught_up > MAX_BACKLOG_BYTES:
                raise OutOfMemory(
                    f"over {MAX_BACKLOG_BYTES // MIB} MiB of calls are waiting for the device; "
                    "await their results, or pool.drain(), before making more"
                )

    def send(self, entry: bytes) -> None:
        self.check()
        self._pending.append(entry)
        self._queued += len(entry) + COMMAND_BYTES
        if len(entry) > BATCH_BYTES:
            self._wakeups.put(None)
        elif self._queued - self._flushed > BATCH_BYTES:
            self.flush()
        elif not self._is_flush_due:
            self._wake_flusher()

    def submit(self, command: bytes) -> None:
        self.send(wire.entry(command))

    def throttle(self) -> None:
        self.check()

    def flush(self, deadline: float | None = None) -> None:
        self._flushed, is_sent = self._queued, False
        for acquired in self._attempts:
            if acquired:
                try:
                    is_sent = self._push()
                finally:
                    self._sending.release()
            break
        if not is_sent:
            self._wakeups.put(None)

    def notice_loss(self) -> None:
        """The loop reads all the time."""

    def end(self, error: Error) -> None:
        super().end(error)
        self._reader.stop()

    def _send_large(self, entry: bytes) -> None:
        self.send(entry)

    def _push(self) -> bool:
        """Sends one batch at most, so that the flusher thread never keeps the lock or the GIL for long."""
        pending, carrier = self._pending, self.carrier
        with self._sending:
            if not self.has_carrier:
                return True
            if self._is_blocked and not carrier.push():
                return False
            if pending:
                self._put_batch(
                    bisect(list(accumulate(map(len, pending[:BATCH_COMMANDS]))), BATCH_BYTES) or 1
                )
            self._is_blocked = not carrier.push()
            return not (self._is_blocked or pending)

    def _request(self, command: bytes, on_result: OnResult, ticket: int = 0) -> Reply:
        self._queued += len(command) + COMMAND_BYTES
        return super()._request(command, on_result, ticket)

    def _request_pace(self, on_result: OnResult = None) -> Reply:
        queued = self._queued

        def catch_up(_: Result) -> None:
            self._caught_up = max(self._caught_up, queued)

        reply = super()._request_pace(catch_up)
        self._wake_flusher()
        return reply

    def _complete(self, result: Result) -> None:
        super()._complete(result)
        if result.ticket in self._futures:
            self._answered.append(result.ticket)

    def _wake_tasks(self) -> None:
        answered = self._answered
        while answered:
            for future in self._futures.get(answered[0], ()):
                if not future.done():
                    future.set_result(None)
            answered.popleft()

    def _wake_flusher(self) -> None:
        """On the loop, the end of this turn stands in for the flusher thread."""
        if asyncio._get_running_loop() is not self._loop:
            self._wakeups.put(None)
        elif not self._is_flush_due:
            self._loop.call_soon(self._flush_turn)
            self._is_flush_due = True

    def _flush_turn(self) -> None:
        self._is_flush_due = False
        self.flush()
