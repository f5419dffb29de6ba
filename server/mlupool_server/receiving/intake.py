"""Where a tenant's calls wait for their requests, and are held to a budget of bytes until those have come.

A request's size is not known before it has come, so only a few calls read at once: each takes a *slot*, and the others
wait in line with no more than their flow-control window. A timer measures the connections of calls that take long.
A call gives up its slot if its connection is sending nothing, so a silent call is in nobody's way. If the bytes that
gRPC holds pass the budget, the calls that hold them are refused.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Coroutine
from contextlib import suppress
from itertools import chain
from typing import Any, Self

from grpc import StatusCode

from mlupool_proto.limits import KIB, MAX_BATCH_BYTES, MAX_ONE_SHOT_BYTES, MIB
from mlupool_server.receiving import compression
from mlupool_server.receiving.metering import (
    CALL_OVERHEAD,
    Connection,
    Reader,
    connection_to,
    resident_bytes,
)
from mlupool_server.rpcs import Refusal, Rpc

WINDOW_BYTES = 1 * MIB
"""What gRPC takes in for a call that is not being read."""
READ_BYTES = 2 * MAX_ONE_SHOT_BYTES
"""What the largest request takes as gRPC hands it over, and so the budget that a slot stands for."""

_MOST_SLOTS = 16
_REQUEST_SECONDS = 120
# The timer's period while requests are coming or in line, and otherwise. A tick takes at most a part of the time.
_FAST_SECONDS = 0.005
_SLOW_SECONDS = 0.05
_TICK_SHARE = 0.02
# A connection with a smaller backlog has not begun to send a large request.
_LIGHT_BYTES = 8 * KIB
# How long a refused call may go on holding bytes, because its client does not take the refusal.
_HANG_UP_SECONDS = 1


class Arrival(Reader):
    """One call's place in an intake, as a context manager. Any wait in it may end with a Refusal."""

    def __init__(self, intake: "Intake", rpc: Rpc, is_stream: bool) -> None:
        super().__init__(connection_to(rpc.peer()), WINDOW_BYTES)
        self.is_stream = is_stream
        """A context's stream has no deadline and needs no slot."""
        self.since = time.monotonic()
        self.is_overdue = False
        """Whether the timer has seen it before."""
        self.has_request = False
        self.refusal: Refusal | None = None
        self._intake = intake
        self._rpc = rpc
        self._woken: asyncio.Future[None] | None = None
        self._abort: asyncio.Task[None] | None = None
        self._read: tuple[Coroutine[Any, Any, Any], asyncio.Future[None]] | None = None
        """A stream's read that is under way, and what that waits for."""
        self._has_exited = False

    def __enter__(self) -> Self:
        self.connection.readers[self] = None
        self.connection.credit(CALL_OVERHEAD)
        self._intake.add(self)
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        self._has_exited = True
        if self._read:
            self._read[1].add_done_callback(self._leave)
        else:
            self._leave()
        if self.refusal and raised is not asyncio.CancelledError:
            raise self.refusal from None

    @property
    def is_reading(self) -> bool:
        return self.room > WINDOW_BYTES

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
        message = await (self._read_shielded() if self.is_stream else self._rpc.read())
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

    async def _read_shielded(self) -> Any:
        """As `asyncio.shield(rpc.read())`, without the cost of a task for each message.

        gRPC's read goes on after its task is cancelled, for as long as the client keeps the stream from ending. It
        must be counted until then, and be finished, or gRPC never frees the message.
        """
        read = self._rpc.read()
        try:
            self._read = _, waited_for = read, read.send(None)
            waited_for.add_done_callback(self.wake)
            await self.pause()
            self._read = None
            read.send(None)
        except StopIteration as end:
            return end.value

    def _leave(self, *_: object) -> None:
        if self._read:
            with suppress(Exception):  # It ends with StopIteration, or with the error of its call.
                self._read[0].send(None)
            self._read = None
        del self.connection.readers[self]
        self._intake.remove(self)

    async def _end_read(self, refusal: Refusal) -> None:
        """Ends the call under its reader. gRPC never frees a message that comes for a cancelled read."""
        if not self._has_exited:
            with suppress(Exception):  # An abort always raises.
                await refusal.send(self._rpc)


class Intake:
    def __init__(self, budget: Callable[[], int], excess: Callable[[int], Refusal]) -> None:
        """`excess` makes the refusal for a number of bytes above the budget."""
        self.inflater = compression.Inflater()
        self._budget = budget
        self._excess = excess
        # Dictionaries serve as sets that keep the order of arrival.
        self._requests: dict[Arrival, None] = {}
        self._streams: dict[Arrival, None] = {}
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
        return Arrival(self, rpc, is_stream=False)

    def stream(self, rpc: Rpc) -> Arrival:
        return Arrival(self, rpc, is_stream=True)

    async def read(self, rpc: Rpc, limit: int) -> bytes | None:
        with self.arrival(rpc) as arrival:
            await arrival.take_slot()
            return await arrival.read(limit)

    def drop_silent(self) -> bool:
        """Makes room for a new call, by refusing the oldest that is sending nothing. Tells whether there was one."""
        silent = (
            one for one in self._requests if one.is_overdue and one.is_reading and one not in self._slots
        )
        return self._drop(next(silent, None))

    def drop_oldest(self) -> bool:
        return self._drop(next(iter(self._requests), None))

    def add(self, arrival: Arrival) -> None:
        if not arrival.is_stream:
            self._requests[arrival] = None
            self._schedule(fast=True)
        elif arrival.connection.is_tcp:  # Otherwise its bytes cannot be told from anyone's.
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
        arrival.since, arrival.is_overdue = time.monotonic(), False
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
            if (
                one.is_reading
                and now > one.since + _HANG_UP_SECONDS
                and one.connection.backlog > WINDOW_BYTES
            ):
                one.connection.hang_up()
        is_moving = bool(self._line or self._slots) or not all(one.is_overdue for one in self._requests)
        for one in self._requests:
            one.is_overdue = True
        if self._requests or self._streams or self._refused:
            self._schedule(fast=is_moving or any(one.connection.is_busy for one in overdue))

    def _move_line(self, overdue: list[Arrival], now: float) -> None:
        reading = [one for one in overdue if one.is_reading]
        if not self._slots.isdisjoint(reading):
            # The line is held up, and a call with little or nothing on its way has no need of a slot.
            for one in overdue:
                if one in self._line and one.connection.backlog < _LIGHT_BYTES:
                    self._let_read(one)
        for one in reading:
            if now > one.since + _REQUEST_SECONDS:
                reason = f"no request came in {_REQUEST_SECONDS} s"
                self._refuse(one, Refusal(StatusCode.DEADLINE_EXCEEDED, reason))
            elif one in self._slots and not one.connection.is_busy:
                self.free_slot(one)

    def _keep_budget(self) -> None:
        """Refuses calls until the rest fit: stalled connections first, then the heaviest, and its newest calls."""
        by_connection: dict[Connection, list[Arrival]] = defaultdict(list)
        for one in chain(self._streams, self._requests):
            if one.connection.backlog and (one.is_stream or one.is_overdue):
                by_connection[one.connection].append(one)
        held = {one: min(one.backlog, sum(map(_counted, calls))) for one, calls in by_connection.items()}
        total, budget = sum(held.values()), self._budget()
        # The estimates err high, but what is held cannot be more than the process has.
        if total <= budget or resident_bytes() <= budget:
            return
        size = total
        for connection in sorted(held, key=lambda one: (one.is_busy, -held[one])):
            calls = by_connection[connection]
            others, most = total - held[connection], sum(map(_counted, calls))
            while calls and total > budget:
                if counted := _counted(last := calls.pop()):
                    self._refuse(last, self._excess(size))
                    most -= counted
                    total = others + min(held[connection], most)


def _counted(arrival: Arrival) -> int:
    """A context may always have a batch on its way."""
    is_sending_batch = arrival.is_stream and arrival.connection.is_busy
    return max(0, arrival.most_held - MAX_BATCH_BYTES) if is_sending_batch else arrival.most_held
