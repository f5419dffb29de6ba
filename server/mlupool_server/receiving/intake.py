"""Where a tenant's calls wait for their requests, and are held to a budget of bytes until those have come.

A request's size is not known before it has come, so only a few calls read at once: each takes a *slot*, and the others
wait in line with no more than their flow-control window. A timer measures the connections of calls that take long.
A call gives up its slot if its connection is sending nothing, so a silent call is in nobody's way. If the bytes that
gRPC holds pass the budget, the calls that hold them are refused.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import chain
from typing import Any, Self

from grpc import StatusCode

from mlupool_proto.types.limits import KIB, MAX_BATCH_BYTES, MAX_ONE_SHOT_BYTES, MIB
from mlupool_server.receiving import compression
from mlupool_server.receiving.metering import (
    CALL_OVERHEAD,
    LONGEST_SECONDS,
    STALL_SECONDS,
    Connection,
    Reader,
    connection_to,
    resident_bytes,
)
from mlupool_server.rpcs import Refusal, Rpc

WINDOW_BYTES = 16 * MIB
"""What gRPC takes in for a call that is not being read, and so what a call can upload in a network round trip."""
READ_BYTES = 2 * MAX_ONE_SHOT_BYTES
"""What the largest request takes as gRPC hands it over, and so the budget that a slot stands for."""

_MOST_SLOTS = 16
# The timer's period while requests are coming or in line, and otherwise. A tick takes at most a part of the time.
_FAST_SECONDS = 0.005
_SLOW_SECONDS = 0.05
_TICK_SHARE = 0.02
# A connection with a smaller backlog has not begun to send a large request.
_LIGHT_BYTES = 8 * KIB
# A request that had come whole is handed over within this many ticks, however busy the event loop is.
_DUE_TICKS = 3
# A read that lasts this long is of a large request, or of one that has stopped.
_LONG_READ_SECONDS = 0.25


class Arrival(Reader):
    """One call's place in an intake, as a context manager. Any wait in it may end with a Refusal."""

    def __init__(self, intake: "Intake", rpc: Rpc) -> None:
        super().__init__(connection_to(rpc.peer()), WINDOW_BYTES)
        self.since = time.monotonic()
        self.ticks = 0
        """How often the timer has seen it."""
        self.has_request = False
        self.refusal: Refusal | None = None
        self._intake = intake
        self._rpc = rpc
        self._woken: asyncio.Future[None] | None = None
        self._abort: asyncio.Task[None] | None = None
        self._holders = 1
        """It stays in the intake while any of these lasts: its `with` block, its call, and a read in the background."""
        self._has_exited = False

    def __enter__(self) -> Self:
        self.connection.readers[self] = None
        self.connection.credit(CALL_OVERHEAD)
        self._intake.add(self)
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        self._has_exited = True
        if self._holders > 1 and not self.refusal:
            self._intake.keep(self)
        self._release()
        if self.refusal and raised is not asyncio.CancelledError:
            raise self.refusal from None

    @property
    def is_reading(self) -> bool:
        return self.room > WINDOW_BYTES

    @property
    def is_overdue(self) -> bool:
        return self.ticks >= _DUE_TICKS

    @property
    def counted(self) -> int:
        """The most that it can be holding of its intake's budget."""
        return self.most_held

    def last_until_done(self) -> None:
        """Keeps it counted after its block. A client can keep a call by leaving a response unread, and send on."""
        self._holders += 1
        self._rpc.add_done_callback(self._release)  # type: ignore[arg-type]

    def expect_no_more(self) -> None:
        """After a call's only request. It stays counted until its client has ended the requests, as most have."""
        self.last_until_done()
        self._begin_read(self._note_end)

    async def take_slot(self, *, alone: bool = False) -> None:
        """Waits until it may read. With `alone`, that is when no other call has a slot."""
        if not self._intake.take_slot(self, alone):
            await self.pause()

    def leave_slot(self) -> None:
        self._intake.free_slot(self)

    async def read(self, limit: int) -> bytes | None:
        """The next message, or None at the end of the requests."""
        if self.refusal:
            raise self.refusal
        self.room, self.has_request = MAX_ONE_SHOT_BYTES, False
        message = await self._next_message()
        self.room, self.has_request = WINDOW_BYTES, True
        if not isinstance(message, bytes):
            self.room = 0
            return None
        self.connection.credit(len(message))
        self.start = self.connection.received - WINDOW_BYTES
        if len(message) <= limit and message.startswith(compression.HEADERS):
            message = await self._intake.inflater.inflate(message, limit)
        if len(message) > limit:
            raise Refusal(StatusCode.RESOURCE_EXHAUSTED, f"a request is above the limit of {limit} bytes")
        return message

    async def pause(self) -> None:
        """Waits for `wake`."""
        if self.refusal:
            raise self.refusal
        self._woken = asyncio.get_running_loop().create_future()
        await self._woken

    def wake(self, *_: object) -> None:
        if self._woken and not self._woken.done():
            self._woken.set_result(None)

    def refuse(self, refusal: Refusal) -> None:
        self.refusal, self.since = refusal, time.monotonic()
        if self.is_reading:
            self._abort = asyncio.create_task(self._end_read(refusal))
        elif self._woken and not self._woken.done():
            self._woken.set_exception(refusal)

    def _next_message(self) -> Awaitable[Any]:
        return self._rpc.read()

    def _begin_read(self, take: Callable[[Any], None]) -> None:
        """Reads in the background, without the cost of a task. `take` gets the message, or None if the read fails.

        gRPC's read cannot be cancelled. It must be counted until it ends, and be finished, or its message leaks.
        """
        read = self._rpc.read()

        def finish(_: object) -> None:
            try:
                read.send(None)
            except StopIteration as end:
                take(end.value)
            except Exception:  # The call has ended.
                take(None)
            self._release()

        try:
            read.send(None).add_done_callback(finish)
        except Exception:  # The call has ended already.
            take(None)
        else:
            self._holders += 1
            self.room = MAX_ONE_SHOT_BYTES

    def _note_end(self, message: object) -> None:
        self.room = WINDOW_BYTES if isinstance(message, bytes) else 0

    def _release(self, *_: object) -> None:
        self._holders -= 1
        if not self._holders:
            del self.connection.readers[self]
            self._intake.remove(self)

    async def _end_read(self, refusal: Refusal) -> None:
        """Ends the call under its reader. gRPC never frees a message that comes for a cancelled read."""
        if not self._has_exited:
            with suppress(Exception):  # An abort always raises.
                await refusal.send(self._rpc)


class Stream(Arrival):
    """A context's requests. They have no deadline and need no slot."""

    def __init__(self, intake: "Intake", rpc: Rpc, can_resume: bool) -> None:
        super().__init__(intake, rpc)
        self._can_resume = can_resume
        self._moved_at = 0.0
        self._message: Any = None

    def __enter__(self) -> Self:
        super().__enter__()
        self._intake.keep(self)
        self.last_until_done()
        return self

    @property
    def counted(self) -> int:
        """A context may always have a batch on its way, and a window behind it while its batches are moving."""
        if time.monotonic() < self._moved_at + STALL_SECONDS:
            return max(0, self.most_held - MAX_BATCH_BYTES - WINDOW_BYTES)
        return max(0, self.most_held - MAX_BATCH_BYTES * self.connection.is_busy)

    async def wait_for(self, ready: asyncio.Event) -> None:
        """Between one batch and the next."""
        self._moved_at = time.monotonic()
        if not ready.is_set():
            waiting = asyncio.create_task(ready.wait())
            waiting.add_done_callback(self.wake)
            try:
                await self.pause()
            finally:
                waiting.cancel()
            self._moved_at = time.monotonic()

    def refuse(self, refusal: Refusal) -> None:
        """To a client that can resume, this is a broken stream. It sends again what was lost."""
        if self._can_resume:
            refusal.code = StatusCode.UNAVAILABLE
        super().refuse(refusal)

    async def _next_message(self) -> Any:
        """Its task is cancelled when the context ends, so the read itself is in the background."""
        self._woken = arrived = asyncio.get_running_loop().create_future()
        self._begin_read(self._take)
        await arrived
        message, self._message = self._message, None
        return message

    def _take(self, message: object) -> None:
        self._message = None if self._has_exited else message
        self.wake()


class Intake:
    def __init__(
        self, budget: Callable[[], int], excess: Callable[[int], Refusal], *, is_guest: bool = False
    ) -> None:
        """`excess` makes the refusal for a number of bytes above the budget.

        A guest's calls answer only for the bytes of a connection that no other intake's calls can be holding.
        """
        self._is_guest = is_guest
        self.inflater = compression.Inflater()
        self._budget = budget
        self._excess = excess
        # Dictionaries serve as sets that keep the order of arrival.
        self._requests: dict[Arrival, None] = {}
        self._streams: dict[Arrival, None] = {}
        """Those of contexts, and the calls that are past their request."""
        self._refused: dict[Arrival, None] = {}
        self._line: dict[Arrival, int] = {}
        """With each call, the number of slots that there are for it."""
        self._slots: set[Arrival] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._is_timer_fast = False
        self._streams_due = self._earliest_tick = 0.0

    def __len__(self) -> int:
        """The calls that wait here and have not been refused, other than streams."""
        return len(self._requests)

    def arrival(self, rpc: Rpc) -> Arrival:
        return Arrival(self, rpc)

    async def read(self, rpc: Rpc, limit: int, *, is_last: bool = False) -> bytes | None:
        with self.arrival(rpc) as arrival:
            await arrival.take_slot()
            request = await arrival.read(limit)
            if is_last:
                arrival.expect_no_more()
            return request

    def drop_silent(self) -> bool:
        """Makes room for a new call, by refusing the oldest that is sending nothing. Tells whether there was one."""
        silent = (
            one for one in self._requests if one.is_overdue and one.is_reading and one not in self._slots
        )
        return self._drop(next(silent, None))

    def drop_oldest(self) -> bool:
        return self._drop(next(iter(self._requests), None))

    def add(self, arrival: Arrival) -> None:
        self._requests[arrival] = None
        self._schedule(fast=True)

    def keep(self, arrival: Arrival) -> None:
        """From now on it is only measured."""
        self.remove(arrival)
        if arrival.connection.is_tcp:  # Otherwise its bytes cannot be told from anyone's.
            self._streams[arrival] = None
            self._schedule(fast=False)

    def remove(self, arrival: Arrival) -> None:
        for group in self._requests, self._streams, self._refused:
            group.pop(arrival, None)
        self._line.pop(arrival, None)
        self.free_slot(arrival)

    def take_slot(self, arrival: Arrival, alone: bool) -> bool:
        """If none is free, the call is put in line, and is woken when it may read."""
        count = 1 if alone else max(1, min(self._budget() // READ_BYTES, _MOST_SLOTS))
        if self._line or len(self._slots) >= count:
            self._line[arrival] = count
            return False
        self._slots.add(arrival)
        return True

    def free_slot(self, arrival: Arrival) -> None:
        self._slots.discard(arrival)
        while self._line and len(self._slots) < self._line[first := next(iter(self._line))]:
            self._slots.add(first)
            self._let_read(first)

    def _let_read(self, arrival: Arrival) -> None:
        del self._line[arrival]
        arrival.since, arrival.ticks = time.monotonic(), 0
        arrival.wake()
        self._schedule(fast=True)

    def _drop(self, arrival: Arrival | None) -> bool:
        if arrival:
            reason = "the call was idle, and a newer one needed its place"
            self._refuse(arrival, Refusal(StatusCode.RESOURCE_EXHAUSTED, reason))
        return arrival is not None

    def _refuse(self, arrival: Arrival, refusal: Refusal) -> None:
        self.remove(arrival)
        self._refused[arrival] = None
        arrival.refuse(refusal)

    def _schedule(self, fast: bool) -> None:
        if self._timer:
            if self._is_timer_fast or not fast:
                return
            self._timer.cancel()
        delay = max(_FAST_SECONDS if fast else _SLOW_SECONDS, self._earliest_tick - time.monotonic())
        self._timer, self._is_timer_fast = asyncio.get_running_loop().call_later(delay, self._tick), fast

    def _tick(self) -> None:
        self._timer, now, started = None, time.monotonic(), time.thread_time()
        overdue = [one for one in self._requests if one.is_overdue and one.room and not one.has_request]
        if overdue:
            for connection in {one.connection for one in overdue}:
                connection.measure()
            self._move_line(overdue, now)
        self._earliest_tick = now + (time.thread_time() - started) / _TICK_SHARE
        if streams_are_due := bool(self._streams) and now >= self._streams_due:
            started = time.thread_time()
            for connection in {one.connection for one in self._streams}:
                connection.measure()
        if overdue or streams_are_due:
            self._keep_budget()
        if streams_are_due:
            self._streams_due = now + (time.thread_time() - started) / _TICK_SHARE
        for one in self._refused:
            if one.connection.has_stalled(one.since) and min(one.most_held, one.connection.backlog) > MIB:
                one.connection.hang_up()  # Its client does not take the refusal.
        is_moving = bool(self._line or self._slots) or not all(one.is_overdue for one in self._requests)
        for one in self._requests:
            one.ticks += 1
        if self._requests or self._streams or self._refused:
            self._schedule(fast=is_moving or any(one.connection.is_busy for one in overdue))

    def _move_line(self, overdue: list[Arrival], now: float) -> None:
        reading = [one for one in overdue if one.is_reading]
        if not self._slots.isdisjoint(reading):
            # The line is held up. A call needs no slot if it has little on its way, or if its window held it all.
            for one in overdue:
                light = _LIGHT_BYTES if one.connection.is_busy else WINDOW_BYTES // 2
                if one in self._line and one.connection.backlog < light:
                    self._let_read(one)
        for one in reading:
            if now > one.since + LONGEST_SECONDS:
                reason = f"no request came in {LONGEST_SECONDS} s"
                self._refuse(one, Refusal(StatusCode.DEADLINE_EXCEEDED, reason))
            elif one in self._slots and not one.connection.is_busy:
                self.free_slot(one)

    def _keep_budget(self) -> None:
        """Refuses calls until the rest fit: stalled connections first, then the heaviest, and its newest calls."""
        by_connection: dict[Connection, list[Arrival]] = defaultdict(list)
        # A Unix socket's backlog may be another tenant's. So a line that moves answers for none of it.
        # Time also passes while this process is not running, so a long read must have lasted some ticks too.
        long_ago = time.monotonic() - _LONG_READ_SECONDS
        is_held_up = any(one.is_reading and one.is_overdue and one.since < long_ago for one in self._slots)
        for one in chain(self._streams, (one for one in self._requests if one.is_overdue)):
            if one.connection.backlog and (one.connection.is_tcp or is_held_up or one not in self._line):
                by_connection[one.connection].append(one)
        held = {
            connection: min(self._share(connection), sum(one.counted for one in calls))
            for connection, calls in by_connection.items()
        }
        total, budget = sum(held.values()), self._budget()
        # The estimates err high, but what is held cannot be more than the process has.
        if total <= budget or resident_bytes() <= budget:
            return
        size = total
        for connection in sorted(held, key=lambda one: (one.is_busy, -held[one])):
            calls = by_connection[connection]
            others, most = total - held[connection], sum(one.counted for one in calls)
            while calls and total > budget:
                if counted := (last := calls.pop()).counted:
                    self._refuse(last, self._excess(size))
                    most -= counted
                    total = others + min(held[connection], most)

    def _share(self, connection: Connection) -> int:
        """How much of a connection's backlog this intake's calls may be holding."""
        if not self._is_guest:
            return connection.backlog
        others = (
            connection.readers.keys() - self._requests.keys() - self._streams.keys() - self._refused.keys()
        )
        return max(0, connection.backlog - sum(one.most_held for one in others))
