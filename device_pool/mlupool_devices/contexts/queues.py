"""One context's queues: the order in which its work runs, and what a failure does to the rest."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import NamedTuple, Protocol

from mlupool_devices.launching.signatures import Signature
from mlupool_devices.sharing.ledger import QUEUED_WORK, QUEUES, RECORDS
from mlupool_devices.sharing.slices import Slices
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.types.errors import Error, Fault, Malformed
from mlupool_proto.types.limits import DEFAULT_QUEUE, FIRST_QUEUE, KIB, MAX_QUEUES, MIB
from mlupool_proto.v1.pool_pb2 import Result


class Streamed(NamedTuple):
    """A result whose entries of `data` are apart from it, each in parts, as a message would copy them twice."""

    result: Result
    data: list[list[bytes]]


Outcome = Result | Streamed | memoryview | None
"""A view stands for a result with that data, which is sent without being copied into a message."""
Work = Callable[[], Awaitable[Outcome] | Outcome]
"""Finishes at once, or returns something to await. Raises Error."""

TASK_BYTES = 512
EVENT_BYTES = 1024
_QUEUE_BYTES = 1024
_DRAIN_BYTES = 4096
SHORT_BACKLOG = 2 * MIB
FULL_BACKLOG = 64 * MIB
_ALWAYS_ALLOWED = 128 * KIB
# A command that is `at_once` and has to wait is a busy queue of its own, and one event can wake them all together.
_MOST_BUSY = MAX_QUEUES + 256

# A context cannot hear of the progress of its tenant's others, which may be on other devices.
_RECHECK_SECONDS = 0.05


async def finished(started: Awaitable[Outcome] | Outcome) -> Outcome:
    """The outcome of `Work`, whichever way it ends."""
    return started if isinstance(started, Outcome) else await started


class Outlet(Protocol):
    """Where a context's news goes."""

    writable: asyncio.Event

    def reply(self, result: Result, *data: Sequence[bytes | memoryview]) -> None: ...
    def notify(self, notice: str) -> None: ...


@dataclass(slots=True)
class Task:
    work: Work
    ticket: int = 0
    weight: int = TASK_BYTES
    """Roughly the memory that it holds while it waits."""
    despite_fault: bool = False
    fault_sticks: bool = False
    """Whether a Fault stops the context even though the ticket reports it."""
    unasked: bool = False
    """Whether any failure does."""
    signature: Signature | None = None
    """What it launches, if anything."""


@dataclass(slots=True, eq=False)
class Queue:
    id: int | None = None
    priority: int = 0
    backlog: deque[Task] = field(default_factory=deque)
    clock: int = 0
    """In modelled timing, when its latest task ended, in nanoseconds."""
    worked: int = 0
    """In modelled timing, the nanoseconds that its tasks have taken."""


class Queues:
    """Runs a task on the spot if its queue is idle. A queue that has to wait gets a coroutine until it is empty."""

    def __init__(self, usage: ContextUsage, slices: Slices, outlet: Outlet) -> None:
        self._slices = slices
        self._moved = asyncio.Event()
        """Set when a task ends or stalls."""
        self._usage = usage
        self.fault: Error | None = None
        self.busy: dict[Queue, asyncio.Task[None]] = {}
        self.short = asyncio.Event()
        """Set while the backlog is small enough for the client to send more."""
        self.short.set()
        self.weight = self.buffered = 0
        self._launching: dict[Signature, int] = {}
        """How many waiting tasks hold each signature. Its weight counts once."""
        self._outlet = outlet
        self.by_id = {DEFAULT_QUEUE: Queue(DEFAULT_QUEUE)}
        self._unfinished: dict[int, asyncio.Event | None] = {}
        """By ticket, with an event once another task waits for it."""

    def create(self, id: int, priority: int) -> None:
        if id < FIRST_QUEUE or id in self.by_id:
            raise Malformed(f"cannot create queue {id}: the id is reserved or in use")
        if len(self.by_id) > MAX_QUEUES:
            raise Malformed(f"the context has {MAX_QUEUES} queues, which is the limit")
        tenant = self._usage.tenant
        tenant.add_one(QUEUES, "queues")
        try:
            tenant.add_record(_QUEUE_BYTES)
        except Error:
            tenant.row[QUEUES] -= 1
            raise
        self.by_id[id] = Queue(id, priority)

    def destroy(self, id: int) -> None:
        if id == DEFAULT_QUEUE or self.by_id.pop(id, None) is None:
            raise Malformed(f"cannot destroy queue {id}: it is the default queue, or does not exist")
        self._usage.tenant.row[QUEUES] -= 1
        self._usage.tenant.row[RECORDS] -= _QUEUE_BYTES

    def get(self, id: int) -> Queue:
        if (queue := self.by_id.get(id)) is None:
            raise Malformed(f"queue {id} was destroyed, or never created")
        return queue

    def submit(self, queue: Queue, task: Task) -> None:
        if not queue.backlog:
            if (waiting := self._start(task)) is None:
                return
            task.weight += _DRAIN_BYTES
            self._usage.working += 1
            self.busy[queue] = asyncio.create_task(self._drain_metered(queue, waiting))
        queue.backlog.append(task)
        weight = task.weight
        if signature := task.signature:
            self._launching[signature] = holders = self._launching.get(signature, 0) + 1
            weight += signature.weight if holders == 1 else 0
        self.weight += weight
        self._usage.tenant.row[QUEUED_WORK] += weight
        if self.weight > SHORT_BACKLOG:
            self.short.clear()
        if task.ticket:
            self._unfinished.setdefault(task.ticket)

    @property
    def is_full(self) -> bool:
        """Whether the context must wait until its backlog is `short`."""
        return self.weight > FULL_BACKLOG or (len(self.busy) > _MOST_BUSY and self.weight > SHORT_BACKLOG)

    def count_buffers(self, change: int) -> None:
        """Adds to the bytes of messages that the connection holds, which count as queued work too."""
        self._usage.tenant.row[QUEUED_WORK] += change
        self.buffered += change
        self._end_overdraft()

    def is_over_quota(self, more: int = 0) -> bool:
        """Whether the context must wait before it takes in another command, or `more` bytes of a message.

        One with no work under way may need that to go on, as it may bring a `release`. So each may hold a little
        past the limit, and one at a time a full backlog.
        """
        tenant = self._usage.tenant
        if tenant.left(QUEUED_WORK) >= more:
            return False
        if self._usage.working:
            return True
        if self.weight + self.buffered + more <= _ALWAYS_ALLOWED:
            return False
        tenant.overdrawn = tenant.overdrawn or self
        return tenant.overdrawn is not self

    async def within_quota(self, more: int = 0) -> None:
        while self.is_over_quota(more):
            self._moved.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_RECHECK_SECONDS):
                    await self._moved.wait()

    def after_ticket(self, ticket: int) -> Work:
        """Work that ends when the task with this ticket, if it is waiting now, has ended."""
        if ticket not in self._unfinished:
            return lambda: None
        event = self._unfinished[ticket] = self._unfinished[ticket] or asyncio.Event()
        return lambda: self.stall(event)

    def after_others(self, queue: Queue) -> Work:
        """Work that ends when all that the other queues hold now has ended."""
        events = {
            other: asyncio.Event() for other in self.busy if other is not queue and other.id is not None
        }
        for other, event in events.items():
            self.submit(other, Task(event.set, weight=TASK_BYTES + EVENT_BYTES, despite_fault=True))
        return lambda: self.stall(*events.values()) if events else None

    async def stall(self, *events: asyncio.Event) -> None:
        """Waits for the client or for other queues, which is no work."""
        self._usage.working -= 1
        self._moved.set()
        try:
            for event in events:
                await event.wait()
        finally:
            self._usage.working += 1

    def fail(self, cause: Exception, task: Task | None = None) -> None:
        error = Error.from_exception(cause)
        if isinstance(error, Fault) and not self.fault:
            self._usage.count_fault()
        if task and task.ticket:
            self._outlet.reply(Result(ticket=task.ticket, error=error.to_message()))
            if not (task.unasked or (task.fault_sticks and isinstance(error, Fault))):
                return
        self.fault = self.fault or error.again()

    async def cancel(self) -> None:
        """Drops the waiting work, and returns once nothing runs any more."""
        drains = list(self.busy.values())
        await asyncio.sleep(0)  # A coroutine that is cancelled before it starts does not clean up.
        for drain in drains:
            drain.cancel()
        await asyncio.gather(*drains, return_exceptions=True)

    def close(self) -> Iterator[None]:
        """Returns to the tenant what it was charged, and yields after each task. Nothing may be running."""
        row = self._usage.tenant.row
        row[QUEUES] -= len(self.by_id) - 1
        row[RECORDS] -= _QUEUE_BYTES * (len(self.by_id) - 1)
        self.count_buffers(-self.buffered)
        while self.busy:
            backlog = self.busy.popitem()[0].backlog
            while backlog:
                self._retire(backlog.pop())
                yield

    def _end_overdraft(self) -> None:
        tenant = self._usage.tenant
        if tenant.overdrawn is self and self.weight + self.buffered <= _ALWAYS_ALLOWED:
            tenant.overdrawn = None

    def _start(self, task: Task) -> Awaitable[Outcome] | None:
        """Returns what to await, or None if the task has ended."""
        if task.ticket and not self._outlet.writable.is_set():
            return self._start_when_writable(task)
        try:
            outcome = self._attempt(task)
        except Exception as error:
            self.fail(error, task)
            return None
        if outcome is not None and not isinstance(outcome, Outcome):
            return outcome
        if task.ticket:
            self._succeed(task, outcome)
        return None

    def _attempt(self, task: Task) -> Awaitable[Outcome] | Outcome:
        if self.fault and not task.despite_fault:
            raise self.fault.again()
        return task.work()

    async def _start_when_writable(self, task: Task) -> Outcome:
        while not self._outlet.writable.is_set():
            await self.stall(self._outlet.writable)
        return await finished(self._attempt(task))

    def _succeed(self, task: Task, outcome: Outcome) -> None:
        if not task.ticket:
            return
        if isinstance(outcome, Result):
            outcome.ticket = task.ticket
            self._outlet.reply(outcome)
        elif isinstance(outcome, Streamed):
            outcome.result.ticket = task.ticket
            self._outlet.reply(outcome.result, *outcome.data)
        elif outcome is None:
            self._outlet.reply(Result(ticket=task.ticket))
        else:
            self._outlet.reply(Result(ticket=task.ticket), [outcome])

    async def _drain_metered(self, queue: Queue, waiting: Awaitable[Outcome]) -> None:
        await self._slices.meter(self._usage, self._drain(queue, waiting))

    async def _drain(self, queue: Queue, waiting: Awaitable[Outcome] | None) -> None:
        while True:
            task = queue.backlog[0]
            if waiting is not None:
                try:
                    self._succeed(task, await waiting)
                except Exception as error:
                    self.fail(error, task)
            self._retire(queue.backlog.popleft())
            if not queue.backlog:
                del self.busy[queue]
                self._usage.working -= 1
                return
            if perf_counter() > self._slices.deadline:
                await asyncio.sleep(0)
            waiting = self._start(queue.backlog[0])

    def _retire(self, task: Task) -> None:
        weight = task.weight
        if signature := task.signature:
            if holders := self._launching.pop(signature) - 1:
                self._launching[signature] = holders
            else:
                weight += signature.weight
        self.weight -= weight
        self._usage.tenant.row[QUEUED_WORK] -= weight
        self._end_overdraft()
        self._moved.set()
        if self.weight <= SHORT_BACKLOG:
            self.short.set()
        if task.ticket and (event := self._unfinished.pop(task.ticket, None)):
            event.set()
