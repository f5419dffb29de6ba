"""Bounds the bytes of requests that gRPC has buffered for one tenant, and that no handler has yet read.

A request's size is unknown until all of it has come, so only a few RPCs read at once. Each takes a *permit*, and the
others wait with no more than their flow-control window. A timer measures the connections of slow RPCs. An RPC whose
connection is silent loses its permit, so it blocks nobody. If the total passes the budget, RPCs are refused.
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
from mlupool_server.flow_control import compression
from mlupool_server.network.metering import (
    LONGEST_SECONDS,
    RPC_OVERHEAD,
    STALL_SECONDS,
    Connection,
    Reader,
    connection_to,
    resident_bytes,
)
from mlupool_server.rpcs import Refusal, Rpc

WINDOW_BYTES = 16 * MIB
"""What gRPC buffers for an RPC that is not being read, and so what an RPC can upload in one round trip."""
READ_BYTES = 2 * MAX_ONE_SHOT_BYTES
"""The memory that the largest request takes as gRPC hands it over, and so the budget that one permit stands for."""

_MOST_PERMITS = 16
# The timer's period while requests are arriving or waiting, and otherwise; and the share of time that it may take.
_FAST_SECONDS = 0.005
_SLOW_SECONDS = 0.05
_TICK_SHARE = 0.02
# A connection with a smaller backlog has not begun to send a large request.
_LIGHT_BYTES = 8 * KIB
# A request that has fully arrived is delivered within this many ticks, however busy the event loop is.
_DUE_TICKS = 3
# A read that lasts this long is of a large request, or of one that has stopped.
_LONG_READ_SECONDS = 0.25


class InboundRpc(Reader):
    """One RPC's entry in an Intake, as a context manager. Any wait on it may raise Refusal."""

    def __init__(self, intake: "Intake", rpc: Rpc) -> None:
        super().__init__(connection_to(rpc.peer()), WINDOW_BYTES)
        self.since = time.monotonic()
        self.ticks = 0
        """The timer's ticks since `since`: when the RPC arrived, or left the wait list."""
        self.has_request = False
        self.refusal: Refusal | None = None
        self._intake = intake
        self._rpc = rpc
        self._woken: asyncio.Future[None] | None = None
        self._abort: asyncio.Task[None] | None = None
        self._references = 1
        """Keeps the entry in the Intake: one each for the `with` block, `last_until_done` and a background read."""
        self._has_exited = self._expects_end = False

    def __enter__(self) -> Self:
        self.connection.readers[self] = None
        self.connection.credit(RPC_OVERHEAD)
        self._intake.add(self)
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        self._has_exited = True
        if self._references > 1 and not self.refusal:
            self._intake.measure_only(self)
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
        """The most bytes that this RPC can be using of the Intake's budget."""
        return self.most_held

    def last_until_done(self) -> None:
        """Keeps the RPC counted until gRPC ends it. A client can leave the response unread and go on sending."""
        self._references += 1
        self._rpc.add_done_callback(self._release)  # type: ignore[arg-type]

    def expect_no_more(self) -> None:
        """Follows an RPC's only request. The RPC stays counted until it is known that its client has half-closed."""
        self.last_until_done()
        self._expects_end = True

    def look_for_end(self) -> None:
        """Finds out whether the client has half-closed. That costs a read, which a brief RPC is spared."""
        if self._expects_end and time.monotonic() > self.since + _SLOW_SECONDS:
            self._expects_end = False
            self._begin_read(self._note_end)

    async def take_permit(self, *, alone: bool = False) -> None:
        """Waits until the RPC may read. With `alone`, that is when no other RPC has a permit."""
        if not self._intake.take_permit(self, alone):
            await self.pause()

    def release_permit(self) -> None:
        self._intake.free_permit(self)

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
        """Reads in the background, and calls `take` with the message, or with None if the read fails.

        Steps gRPC's coroutine by hand, which saves a task. A read cannot be cancelled: it stays counted until it ends,
        and it must be run to its end, or its message leaks.
        """
        read = self._rpc.read()

        def finish(_: object) -> None:
            try:
                read.send(None)
            except StopIteration as end:
                take(end.value)
            except Exception:  # The RPC has ended.
                take(None)
            self._release()

        try:
            read.send(None).add_done_callback(finish)
        except Exception:  # The RPC has ended already.
            take(None)
        else:
            self._references += 1
            self.room = MAX_ONE_SHOT_BYTES

    def _note_end(self, message: object) -> None:
        """A read that failed tells nothing: gRPC refuses any once the handler has returned."""
        self.room = WINDOW_BYTES if message is None or isinstance(message, bytes) else 0

    def _release(self, *_: object) -> None:
        self._references -= 1
        if not self._references:
            del self.connection.readers[self]
            self._intake.remove(self)

    async def _end_read(self, refusal: Refusal) -> None:
        """Aborts the RPC to end its pending read. Cancelling the read instead would leak the message."""
        if not self._has_exited:
            with suppress(Exception):  # An abort always raises.
                await refusal.send(self._rpc)


class InboundStream(InboundRpc):
    """The entry of a context's stream. Its requests have no deadline and need no permit."""

    def __init__(self, intake: "Intake", rpc: Rpc, can_resume: bool) -> None:
        super().__init__(intake, rpc)
        self._can_resume = can_resume
        self._moved_at = 0.0
        self._message: Any = None

    def __enter__(self) -> Self:
        super().__enter__()
        self._intake.measure_only(self)
        self.last_until_done()
        return self

    @property
    def counted(self) -> int:
        """Leaves out an allowance: one batch in transit, and a window behind it while batches are moving."""
        if time.monotonic() < self._moved_at + STALL_SECONDS:
            return max(0, self.most_held - MAX_BATCH_BYTES - WINDOW_BYTES)
        return max(0, self.most_held - MAX_BATCH_BYTES * self.connection.is_busy)

    async def wait_for(self, ready: asyncio.Event) -> None:
        """Waits for `ready` between two batches. A refusal ends the wait."""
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
        """A client that can resume sees a broken stream, and resends what was lost."""
        if self._can_resume:
            refusal.code = StatusCode.UNAVAILABLE
        super().refuse(refusal)

    async def _next_message(self) -> Any:
        """Reads in the background, as this task is cancelled when the context ends and a read must not be."""
        self._woken = arrived = asyncio.get_running_loop().create_future()
        self._begin_read(self._take)
        await arrived
        message, self._message = self._message, None
        return message

    def _take(self, message: object) -> None:
        self._message = None if self._has_exited else message
        self.wake()


class Intake:
    """The RPCs of one tenant that gRPC may be buffering bytes for, and the permits that let them read."""

    def __init__(
        self, budget: Callable[[], int], excess: Callable[[int], Refusal], *, is_anonymous: bool = False
    ) -> None:
        """`budget` gives the limit in bytes, and `excess` makes the refusal for a total above it.

        With `is_anonymous`, only the bytes of a connection that no tenant's RPC can be holding are charged.
        """
        self._is_anonymous = is_anonymous
        self.inflater = compression.Inflater()
        self._budget = budget
        self._excess = excess
        # Dictionaries serve as sets that keep the order of inbound.
        self._requests: dict[InboundRpc, None] = {}
        self._streams: dict[InboundRpc, None] = {}
        """Contexts' streams, and RPCs that have had their request. They are measured, but need no permit."""
        self._refused: dict[InboundRpc, None] = {}
        self._wait_list: dict[InboundRpc, int] = {}
        """For each RPC that waits for a permit, the number of permits out at which it must keep waiting."""
        self._permits: set[InboundRpc] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._is_timer_fast = False
        self._streams_due = self._earliest_tick = 0.0

    def __len__(self) -> int:
        """The number of RPCs that are in their request phase and have not been refused."""
        return len(self._requests)

    def track(self, rpc: Rpc) -> InboundRpc:
        return InboundRpc(self, rpc)

    async def read(self, rpc: Rpc, limit: int, *, is_last: bool = False) -> bytes | None:
        with self.track(rpc) as inbound:
            await inbound.take_permit()
            request = await inbound.read(limit)
            if is_last:
                inbound.expect_no_more()
            return request

    def drop_silent(self) -> bool:
        """Makes room for a new RPC by refusing the oldest that is sending nothing. Returns whether there was one."""
        silent = (
            one for one in self._requests if one.is_overdue and one.is_reading and one not in self._permits
        )
        return self._drop(next(silent, None))

    def drop_oldest(self) -> bool:
        return self._drop(next(iter(self._requests), None))

    def add(self, inbound: InboundRpc) -> None:
        self._requests[inbound] = None
        self._schedule(fast=True)

    def measure_only(self, inbound: InboundRpc) -> None:
        """Ends an RPC's request phase. From now on it has no permit and no deadline, but its bytes still count."""
        self.remove(inbound)
        if inbound.connection.is_tcp:  # A Unix socket's bytes cannot be attributed.
            self._streams[inbound] = None
            self._schedule(fast=False)

    def remove(self, inbound: InboundRpc) -> None:
        for group in self._requests, self._streams, self._refused:
            group.pop(inbound, None)
        self._wait_list.pop(inbound, None)
        self.free_permit(inbound)

    def take_permit(self, inbound: InboundRpc, alone: bool) -> bool:
        """Returns False if no permit is free. The RPC is then on the wait list, and is woken when it may read."""
        count = 1 if alone else max(1, min(self._budget() // READ_BYTES, _MOST_PERMITS))
        if self._wait_list or len(self._permits) >= count:
            self._wait_list[inbound] = count
            return False
        self._permits.add(inbound)
        return True

    def free_permit(self, inbound: InboundRpc) -> None:
        self._permits.discard(inbound)
        while self._wait_list and len(self._permits) < self._wait_list[first := next(iter(self._wait_list))]:
            self._permits.add(first)
            self._let_read(first)

    def _let_read(self, inbound: InboundRpc) -> None:
        del self._wait_list[inbound]
        inbound.since, inbound.ticks = time.monotonic(), 0
        inbound.wake()
        self._schedule(fast=True)

    def _drop(self, inbound: InboundRpc | None) -> bool:
        if inbound:
            reason = "the call was idle, and a newer one needed its place"
            self._refuse(inbound, Refusal(StatusCode.RESOURCE_EXHAUSTED, reason))
        return inbound is not None

    def _refuse(self, inbound: InboundRpc, refusal: Refusal) -> None:
        self.remove(inbound)
        self._refused[inbound] = None
        inbound.refuse(refusal)

    def _schedule(self, fast: bool) -> None:
        if self._timer:
            if self._is_timer_fast or not fast:
                return
            self._timer.cancel()
        delay = max(_FAST_SECONDS if fast else _SLOW_SECONDS, self._earliest_tick - time.monotonic())
        self._timer, self._is_timer_fast = asyncio.get_running_loop().call_later(delay, self._tick), fast

    def _tick(self) -> None:
        """Measures the connections, enforces the budget and the deadlines, and schedules itself again if needed."""
        self._timer, now, started = None, time.monotonic(), time.thread_time()
        overdue = [one for one in self._requests if one.is_overdue and one.room and not one.has_request]
        if overdue:
            for connection in {one.connection for one in overdue}:
                connection.measure()
            self._advance_wait_list(overdue, now)
        self._earliest_tick = now + (time.thread_time() - started) / _TICK_SHARE
        if streams_are_due := bool(self._streams) and now >= self._streams_due:
            started = time.thread_time()
            for one in self._streams:
                one.look_for_end()
            for connection in {one.connection for one in self._streams}:
                connection.measure()
        if overdue or streams_are_due:
            self._enforce_budget()
        if streams_are_due:
            self._streams_due = now + (time.thread_time() - started) / _TICK_SHARE
        for one in self._refused:
            if one.connection.has_stalled(one.since) and min(one.most_held, one.connection.backlog) > MIB:
                one.connection.hang_up()  # The client ignores the refusal.
        is_moving = bool(self._wait_list or self._permits) or not all(
            one.is_overdue for one in self._requests
        )
        for one in self._requests:
            one.ticks += 1
        if self._requests or self._streams or self._refused:
            self._schedule(fast=is_moving or any(one.connection.is_busy for one in overdue))

    def _advance_wait_list(self, overdue: list[InboundRpc], now: float) -> None:
        reading = [one for one in overdue if one.is_reading]
        if not self._permits.isdisjoint(reading):
            # The wait list is blocked. An RPC needs no permit if little is in transit, or if its window held it all.
            for one in overdue:
                light = _LIGHT_BYTES if one.connection.is_busy else WINDOW_BYTES // 2
                if one in self._wait_list and one.connection.backlog < light:
                    self._let_read(one)
        for one in reading:
            if now > one.since + LONGEST_SECONDS:
                reason = f"no request came in {LONGEST_SECONDS} s"
                self._refuse(one, Refusal(StatusCode.DEADLINE_EXCEEDED, reason))
            elif one in self._permits and not one.connection.is_busy:
                self.free_permit(one)

    def _enforce_budget(self) -> None:
        """Refuses RPCs until the rest fit: idle connections before busy ones, the heaviest first, newest RPC first."""
        by_connection: dict[Connection, list[InboundRpc]] = defaultdict(list)
        # A Unix socket's backlog may be another tenant's, so waiting RPCs are charged only if the wait list is stuck.
        # Time also passes while this process is not running, so a long read must have lasted some ticks too.
        long_ago = time.monotonic() - _LONG_READ_SECONDS
        is_held_up = any(one.is_reading and one.is_overdue and one.since < long_ago for one in self._permits)
        for one in chain(self._streams, (one for one in self._requests if one.is_overdue)):
            if one.connection.backlog and (one.connection.is_tcp or is_held_up or one not in self._wait_list):
                by_connection[one.connection].append(one)
        held = {
            connection: min(self._share(connection), sum(one.counted for one in rpcs))
            for connection, rpcs in by_connection.items()
        }
        total, budget = sum(held.values()), self._budget()
        # The estimates err high, but what is held cannot be more than the process has.
        if total <= budget or resident_bytes() <= budget:
            return
        size = total
        for connection in sorted(held, key=lambda one: (one.is_busy, -held[one])):
            rpcs = by_connection[connection]
            others, most = total - held[connection], sum(one.counted for one in rpcs)
            while rpcs and total > budget:
                if counted := (last := rpcs.pop()).counted:
                    self._refuse(last, self._excess(size))
                    most -= counted
                    total = others + min(held[connection], most)

    def _share(self, connection: Connection) -> int:
        """How much of a connection's backlog this Intake's RPCs may be holding."""
        if not self._is_anonymous:
            return connection.backlog
        others = (
            connection.readers.keys() - self._requests.keys() - self._streams.keys() - self._refused.keys()
        )
        return max(0, connection.backlog - sum(one.most_held for one in others))
