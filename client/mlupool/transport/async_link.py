"""A link for an event loop: nothing on it waits, and replies are awaited."""

import asyncio
import secrets
from bisect import bisect
from collections import deque
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, repeat

from mlupool.transport.address_space import AddressSpace
from mlupool.transport.carrier import Carrier, Inbox, OnResult, Reply, ignore
from mlupool.transport.link import BATCH_BYTES, BATCH_COMMANDS, PACE, Link, withdrawal
from mlupool.transport.loop_reader import LoopReader
from mlupool_proto.encoding import wire
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Error, OutOfMemory, Refused
from mlupool_proto.types.limits import KIB, MIB
from mlupool_proto.types.models import Model
from mlupool_proto.v1.pool_pb2 import AttachRequest, Result

MAX_BACKLOG_BYTES = 1024 * MIB
"""With this much queued that the device has not caught up with, further calls are refused."""

# The most that is sent ahead of the device. It must stay below the backlog at which the device stops reading, or a
# stream's receipts would be stuck behind its commands, and the server would stop sending results.
_WINDOW_BYTES = 16 * MIB
_DRAINED_BYTES = _WINDOW_BYTES // 2
_COMMAND_BYTES = KIB  # About what the device counts for a command, on top of its bytes.
# Only longer entries are counted by their bytes while they are pending, so a destructor need count nothing.
_SHORT_ENTRY = 256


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
    the flusher thread, and what is past the window stays pending. A sender cannot be made to wait, so it awaits
    `drain`, or is refused at MAX_BACKLOG_BYTES. Only a thread other than the loop's may `wait`.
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
        self._queued = self._taken = 0
        """The bytes of all the long entries that have ever been pending, and of those that have left."""
        self._sent = self._caught_up = 0
        """The bytes of all the commands that have left, and of those before the last pace that was answered."""
        self._withdrawals: deque[Sequence[int]] = deque()
        """The tickets of each `withdraw` that is still to be sent."""
        self._overtaken = 0
        """How many of the pending entries were queued before a withdrawal that has left."""
        self._cancelled: set[int] = set()
        """The tickets of those withdrawals."""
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
        await (self.result(self.post(PACE)) if self._backlog() > _DRAINED_BYTES else asyncio.sleep(0))

    def admit(self) -> None:
        """Refuses new work while the backlog is at its limit."""
        if self._backlog() > MAX_BACKLOG_BYTES:
            self.check()
            raise OutOfMemory(
                f"over {MAX_BACKLOG_BYTES // MIB} MiB of calls are waiting for the device; "
                "await their results, or pool.drain(), before making more"
            )

    def withdraw(self, tickets: Sequence[int]) -> None:
        if not self.lost:
            self._withdrawals.append(tickets)
            self._wake_flusher()

    def send(self, entry: bytes) -> None:
        self.check()
        if (size := len(entry)) > _SHORT_ENTRY:
            self._queued += size
        self._pending.append(entry)
        self._submitted += size
        if size > BATCH_BYTES:
            self._wakeups.put(None)
        elif self._submitted > BATCH_BYTES:
            self.flush()
        elif not self._is_flush_due:
            self._wake_flusher()

    def submit(self, command: bytes) -> None:
        self.send(wire.entry(command))

    def throttle(self) -> None:
        self.check()

    def flush(self, deadline: float | None = None) -> None:
        self._submitted, is_sent = 0, False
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

    def _backlog(self) -> int:
        """The bytes of the commands that the device has not caught up with, sent or not."""
        unsent = self._queued - self._taken + len(self._pending) * _COMMAND_BYTES
        return unsent + self._sent - self._caught_up

    def _push(self) -> bool:
        """Sends one batch at most, so that the flusher thread never keeps the lock or the GIL for long."""
        with self._sending:
            if not self.has_carrier:
                return True
            if self._is_blocked and not self.carrier.push():
                return False
            if self._withdrawals:
                self._put_withdrawals()
            if self._may_put():
                self._put_next()
            self._is_blocked = not self.carrier.push()
            return not (self._is_blocked or self._may_put())

    def _may_put(self) -> bool:
        return bool(self._pending) and self._sent - self._caught_up < _WINDOW_BYTES

    def _put_next(self) -> None:
        sizes = list(map(len, self._pending[: min(self._overtaken or BATCH_COMMANDS, BATCH_COMMANDS)]))
        if sum(sizes) > BATCH_BYTES:
            del sizes[bisect(list(accumulate(sizes)), BATCH_BYTES) or 1 :]
        number = len(sizes)
        self._taken += sum(filter(_SHORT_ENTRY.__lt__, sizes))
        self._sent += sum(sizes) + number * _COMMAND_BYTES
        self._put_batch(self._withdraw_in_batch(number) if self._overtaken else number)

    def _put_withdrawals(self) -> None:
        """They overtake what is pending, which may not leave until the device has run what they withdraw."""
        tickets = [ticket for _ in range(len(self._withdrawals)) for ticket in self._withdrawals.popleft()]
        for start in range(0, len(tickets) or 1, BATCH_COMMANDS):
            self._put_now(withdrawal(tickets[start : start + BATCH_COMMANDS]))
        if overtaken := len(self._pending):
            self._overtaken = overtaken
            self._cancelled.update(tickets)

    def _withdraw_in_batch(self, number: int) -> int:
        """Repeats the withdrawals behind the next pending entries, and gives the number of entries with those added.

        A `hold` in front keeps an idle device from starting a call before it has read that far.
        """
        pending, hold = self._pending, next(self.ids)
        short = b"".join(entry for entry in pending[:number] if len(entry) <= _SHORT_ENTRY)
        tickets = self._cancelled.intersection(one.ticket for one in AttachRequest.FromString(short).commands)
        pending.insert(number, withdrawal(tickets) + wire.entry(wire.command(release=hold)))
        pending.insert(0, wire.entry(wire.command(ticket=hold, hold={})))
        self._overtaken -= number
        if not self._overtaken:
            self._cancelled.clear()
        return number + 2

    def _put_now(self, entries: bytes) -> None:
        self.carrier.put(self.carrier.wrap(entries))

    def _pace(self) -> None:
        """Follows the batch at once, ahead of what is pending."""
        self._unpaced = 0
        with interrupts.suppress(Error):
            reply = self.expect(partial(self._catch_up, self._sent))
            self._put_now(wire.entry_opening(len(PACE), reply.ticket) + PACE)

    def _catch_up(self, sent: int, _: Result) -> None:
        self._caught_up = max(self._caught_up, sent)
        if self._pending:
            self._wakeups.put(None)

    def _request(self, command: bytes, on_result: OnResult, ticket: int = 0) -> Reply:
        reply = self.expect(on_result, ticket)
        self.send(wire.entry_opening(len(command), reply.ticket) + command)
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
