"""Batches the commands for one device, applies flow control, and matches results to commands by their tickets."""

import queue
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import count, repeat
from operator import call
from threading import RLock
from typing import Any, NoReturn

from mlupool import logs
from mlupool.transport import fork_barrier
from mlupool.transport.address_space import AddressSpace
from mlupool.transport.carrier import Carrier, OnResult, Reply, check_deadline, seconds_until
from mlupool_proto.encoding import wire
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.types.limits import KIB, MAX_BATCH_BYTES
from mlupool_proto.types.models import Model
from mlupool_proto.v1.pool_pb2 import AttachResponse, Result

log = logs.logger()

BATCH_COMMANDS = 1024
BATCH_BYTES = 512 * KIB  # A batch gets one `pace` at most, so its size must be bounded too.
_LARGE_COMMAND = 16 * KIB
_FLUSH_SECONDS = 0.0008
_IDLE_PERIODS = 16

# Flow control. A `pace` command follows each _PACE_BYTES, and the device answers it once it has caught up. Senders wait
# while more than _PACES are unanswered, which is well below the backlog at which the device would stop reading.
_PACE_BYTES = 128 * KIB
_COMMAND_BYTES = 64  # Counted on top of each command's own, as a short one takes far more room once queued.
_PACES = 6
PACE = wire.command(at_once=True, pace={})

INSPECT = wire.command(at_once=True, inspect={})
JOIN = wire.command(join={})  # Makes the default queue wait for all the others.
REPORT_FAULT = wire.command(at_once=True, mark={})  # Fails at once if the context has a fault.


class Link:
    """One context's channel to one device, safe from any thread.

    A batch leaves when it is full, when a thread waits, or within a millisecond from the link's own flusher thread.
    """

    def __init__(self, carrier: Carrier, model: Model, addresses: AddressSpace) -> None:
        self.carrier = carrier
        self.model = model
        self.addresses = addresses
        self.prepared: dict[Any, Any] = {}
        """Checked launches by their arguments. Emptied when the link ends, so that a hit proves it alive."""
        self.ids = count(1)
        self.lost: Error | None = None
        self.staging_lock = RLock()
        self._pending: list[bytes] = []
        self._flush_at = 1
        """The number of pending commands at which `send` flushes. It is 1 while the flusher thread is parked."""
        self._submitted = 0
        """The bytes given to `submit` since the last flush."""
        self._behind = False
        """True if too many paces are unanswered. `send` must then wait, even if the flusher keeps its batches short."""
        self._outstanding: dict[int, Reply] = {}
        self._paces: deque[Reply] = deque()
        self._unpaced = 0
        self._batches = 0
        self._sending = RLock()
        self._submitting = RLock()
        """Serializes large submits. Otherwise hundreds of threads could each overshoot flow control by a batch."""
        self._wakeups: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._logged_notices: set[str] = set()
        carrier.deliver = self._deliver
        fork_barrier.start_thread(self._flush_periodically, name="mlupool-batches", is_busy=lambda: self.lost)

    def send(self, entry: bytes) -> None:
        """Queues a short `wire.entry` that has no ticket. This is all that a repeated launch costs."""
        pending = self._pending
        pending.append(entry)
        if len(pending) >= self._flush_at or self._behind:
            self.throttle()

    def submit(self, command: bytes) -> None:
        """Queues a command of any size, and asks for no result."""
        self.check()
        self._submitted += (size := len(command))
        if size <= _LARGE_COMMAND and self._submitted <= BATCH_BYTES:
            self.send(wire.entry(command))
        else:
            self._send_large(wire.entry(command))

    def submit_nowait(self, command: bytes) -> None:
        """Queues a command without taking a lock or waiting."""
        if not self.lost:
            self._pending.append(wire.entry(command))
            self._wake_flusher()

    def withdraw(self, tickets: Sequence[int]) -> None:
        """Cancels the commands with these tickets, and postpones the calls that are queued by now."""
        self.send_together(withdrawal(tickets), now=False)

    def fail(self, reason: str) -> None:
        """Gives the context a sticky fault, for queued work that failed on the host."""
        self.submit_nowait(wire.command(at_once=True, fail=reason))

    def destructor(self, entry: bytes, *then: Callable[[Any], None]) -> Callable[[], object]:
        """A function for an object's `__del__` slot. It queues a `wire.entry`, and `then` passes it to each of those.

        It is built from built-ins so that it runs no Python code. Python would drop the exception of a signal
        handler that ran in such code, and the command with it, and at exit the code's globals may be gone.
        """
        return partial(any, map(call, (self._pending.append, self._wakeups.put, *then), repeat(entry)))

    def free_if_allocated(self, address: int, *, at_once: bool = False) -> bytes:
        """A `free` for what an interrupted call may have allocated. It has a ticket, so its failure is no fault."""
        return wire.command(ticket=next(self.ids), at_once=at_once, free=address)

    def post(self, command: bytes, on_result: OnResult = None, size: int = 0, ticket: int = 0) -> Reply:
        """Queues a command whose result will be wanted. Never waits, so a loop of posts must `throttle`.

        `on_result` runs on whichever thread reads the result, before any thread that waits for it goes on.
        It must not raise, and may be run again if it is interrupted.
        `size` is that of the data in the result, which counts towards flow control like data sent.
        A caller that must know the `ticket` beforehand takes it from `ids`.
        """
        self._unpaced += size
        reply = self._request(command, on_result, ticket)
        self._wake_flusher()
        return reply

    def post_parts(self, *parts: bytes | memoryview) -> None:
        """Queues a large command, with one copy. It has a ticket that nobody waits for, so its failure is no fault."""
        opening = wire.entry_opening(sum(map(len, parts)), next(self.ids))
        self._send_large(b"".join([opening, *parts]))

    def post_chunk(self, *parts: bytes | memoryview, ticket: int = 0) -> Reply:
        """Sends one chunk of a bulk copy as its own batch. The caller does flow control, and waits for the reply."""
        reply = self.expect(None, ticket)
        with self._sending:
            self.carrier.put_chunk(wire.entry_opening(sum(map(len, parts)), reply.ticket), *parts)
            is_sent = self.carrier.push()
        if not is_sent:
            self.flush()
        return reply

    def expect(self, on_result: OnResult, ticket: int = 0) -> Reply:
        """Registers a reply under `ticket`, or under a new one. The caller then sends a command with that ticket."""
        ticket = ticket or next(self.ids)
        self._outstanding[ticket] = reply = Reply(ticket, on_result)
        if self.lost:
            self._outstanding.pop(ticket, None)
            raise self.lost.again()
        return reply

    def send_together(self, entries: bytes, *, now: bool) -> None:
        """Queues entries back to back, with no flow control. `now` flushes from this thread, not the flusher."""
        self._pending.append(entries)
        if now:
            self.flush()
        else:
            self._wake_flusher()

    def ask(self, command: bytes) -> Result:
        """Runs a command and waits for it. Raises its error."""
        return self.wait(self._request(command, None))

    def allocate(self, address: int, size: int, *, at_once: bool = False) -> None:
        """Waits to learn whether the device has room. If the wait is interrupted, nothing stays allocated."""
        try:
            self.ask(wire.command(at_once=at_once, allocate={"address": address, "size": size}))
        except BaseException:
            if not has_failed():
                self.submit_nowait(self.free_if_allocated(address, at_once=at_once))
            raise

    def wait(self, reply: Reply, deadline: float | None = None) -> Result:
        """Raises the command's error, or TimeoutError once `time.monotonic()` passes the deadline.

        A timeout harms nothing: the command stays queued, and the reply can be waited for again.
        """
        if (result := reply.result) is None:
            self.flush(deadline)
            result = self.carrier.inbox.wait(reply, deadline)
        if result.HasField("error"):
            raise Error.from_message(result.error)
        return result

    def throttle(self) -> None:
        """Sends what is due, and waits while the device is far behind."""
        self.check()
        if len(self._pending) >= self._flush_at:
            self.flush()
            self._wake_flusher()
        while len(paces := list(self._paces)) > _PACES and paces[-_PACES - 1].result is None:
            self.wait(paces[-_PACES - 1])
        self._behind = False

    def flush(self, deadline: float | None = None) -> None:
        """Sends all that is queued. If the carrier has no room by the deadline, the flusher thread sends the rest."""
        self._send_all(deadline)

    def _send_large(self, entry: bytes) -> None:
        with nullcontext() if self.holds_lock() else self._submitting:
            self.send(entry)
            self.flush()
            self.throttle()

    def _send_all(self, deadline: float | None = None) -> None:
        while not self._push():
            if deadline is not None:
                self._wakeups.put(None)
                check_deadline(deadline)
            self.carrier.wait_for_room(seconds_until(deadline))

    def _push(self) -> bool:
        """Sends as much as the carrier takes now, and says whether that was all."""
        with self._sending:
            self._submitted = 0
            while self._pending:
                self._put_batch(len(self._pending))
            return self.carrier.push()

    def _put_batch(self, number: int) -> None:
        """Gives the carrier the first `number` pending entries, or as many of them as a batch may hold."""
        pending, carrier, batches = self._pending, self.carrier, self._batches
        number = min(number, len(pending))
        while len(batch := b"".join(pending[:number])) > MAX_BATCH_BYTES - KIB:
            number //= 2
        batch = carrier.wrap(batch)
        if batches != self._batches or not number:  # A signal handler's call has sent them.
            return
        self._batches += 1
        del pending[:number]
        carrier.put(batch)
        self._unpaced += len(batch) + number * _COMMAND_BYTES
        if self._unpaced > _PACE_BYTES:
            self._pace()

    def holds_lock(self) -> bool:
        """Whether this thread is already sending, reading or staging, as when a signal handler has interrupted it.

        The handler must then not wait for another thread, which could be waiting for the interrupted code.
        """
        locks: tuple[Any, ...] = self._sending, self.carrier.inbox.reading, self.staging_lock
        return bool(locks[0]._is_owned() or locks[1]._is_owned() or locks[2]._is_owned())

    def check(self) -> None:
        if self.lost:
            raise self.lost.again()

    def notice_loss(self) -> None:
        """Reads what has come. On the server's host, nothing else tells an idle link that its device is gone."""
        if self.carrier.staging and not self.holds_lock():
            self.carrier.inbox.read_ready(time.monotonic() + _FLUSH_SECONDS)

    def end(self, error: Error) -> None:
        """Drops all that the context holds on the device. Every call, waiting or to come, gets `error`."""
        if not self.lost:
            self.abandon(error)
            self.carrier.close()
            self._wakeups.put(None)
            self.carrier.inbox.wake()

    def abandon(self, error: Error) -> None:
        self.lost = error
        self.prepared.clear()
        self._pending.clear()
        for ticket in list(self._outstanding):
            self._complete(Result(ticket=ticket, error=error.to_message()))

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "cannot pickle a pool, or an operator, handle or queue of one, as its context belongs to this process; "
            "pass the address, and connect in the other process"
        )

    def _request(self, command: bytes, on_result: OnResult, ticket: int = 0) -> Reply:
        reply = self.expect(on_result, ticket)
        self._pending.append(wire.entry_opening(len(command), reply.ticket) + command)
        return reply

    def _pace(self) -> None:
        self._unpaced = 0
        while self._paces and self._paces[0].result is not None:
            self._paces.popleft()
        with interrupts.suppress(Error):
            self._paces.append(self._request(PACE, None))
        self._behind = len(self._paces) > _PACES

    def _deliver(self, response: AttachResponse) -> None:
        for result in response.results[:]:  # A list, as a field's iterator is slow to end.
            self._complete(result)
        if (notice := response.notice) and notice not in self._logged_notices:
            self._logged_notices.add(notice)
            log.warning("mlupool: %s", notice)
        if response.HasField("lost"):
            self.end(Error.from_message(response.lost))

    def _complete(self, result: Result) -> None:
        if reply := self._outstanding.get(result.ticket):
            if reply.on_result:
                reply.on_result(result)
            reply.result = result
            self._outstanding.pop(reply.ticket, None)

    def _wake_flusher(self) -> None:
        if self._flush_at == 1:
            self._flush_at = BATCH_COMMANDS
            self._wakeups.put(None)

    def _flush_periodically(self) -> None:
        """The flusher thread: flushes on a timer while commands keep coming, and otherwise parks until it is woken."""
        while not self.lost:
            soon = time.monotonic() + _IDLE_PERIODS * _FLUSH_SECONDS
            self._wakeups.get()
            # The timer saves wake-ups only if commands come often, so it runs only if this one came soon.
            periods = _IDLE_PERIODS if time.monotonic() < soon else 0
            idle, seen = 0, self._batches
            while idle < periods and not self.lost:
                time.sleep(_FLUSH_SECONDS)
                self._drain_wakeups()
                if self._pending:
                    self._send_all()
                idle, seen = (idle + 1 if seen == self._batches else 0), self._batches
            self._drain_wakeups()
            self._flush_at = 1
            self._send_all()  # What was queued while senders still relied on the timer.
        with self._sending:
            self.carrier.release()

    def _drain_wakeups(self) -> None:
        """Every destructor posts a wake-up, even while the flusher is awake."""
        for _ in range(self._wakeups.qsize()):
            self._wakeups.get()


class InterceptedLink(Link):
    """A link with a recorder or a timeline. Neither is reentrant, so it refuses a signal handler's nested command."""

    def send(self, entry: bytes) -> None:
        self._refuse_if_busy()
        super().send(entry)

    def expect(self, on_result: OnResult, ticket: int = 0) -> Reply:
        self._refuse_if_busy()
        return super().expect(on_result, ticket)

    def _refuse_if_busy(self) -> None:
        if self.holds_lock() and interrupts.is_nested():
            raise Refused(
                "with MLUPOOL_RECORD or MLUPOOL_TRACE set, a signal handler cannot use a context in the midst of "
                "another call; let the handler set a flag"
            )


def withdrawal(tickets: Iterable[int]) -> bytes:
    """The entries that cancel commands, and then postpone calls."""
    commands = [*(wire.command(cancel=ticket) for ticket in tickets), wire.command(postpone={})]
    return b"".join(map(wire.entry, commands))


def has_failed() -> bool:
    """In an `except` clause: True if the command failed and had no effect, False if it was interrupted and may have."""
    return isinstance(sys.exception(), Error) and not interrupts.is_interrupt()
