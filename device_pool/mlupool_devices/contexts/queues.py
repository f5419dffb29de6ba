"""One context's queues: the order in which its tasks run, and what a failure does to the rest."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from mlupool_devices.contexts.tasks import TASK_BYTES, Queue, Task
from mlupool_devices.launching.work import Outcome, Started, Streamed, Work, finished
from mlupool_devices.sharing.ledger import QUEUED_WORK, QUEUES, RECORDS
from mlupool_devices.sharing.slices import Slices
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.types.errors import Cancelled, Error, Fault, Malformed
from mlupool_proto.types.limits import DEFAULT_QUEUE, FIRST_QUEUE, KIB, MAX_QUEUES, MIB
from mlupool_proto.v1.pool_pb2 import Result

SHORT_BACKLOG = 2 * MIB
FULL_BACKLOG = 64 * MIB
_ALWAYS_ALLOWED = 128 * KIB
_CHECKED_EVERY_BYTES = 32 * KIB
# Reading the clock costs a tenth of a tiny launch. So a lone tenant runs this many brief tasks between readings.
_UNCLOCKED_TASKS = 7
_QUEUE_BYTES = 1024
_DRAIN_BYTES = 4096
# A command that is `at_once` and has to wait is a busy queue of its own, and one event can wake them all together.
_MOST_BUSY = MAX_QUEUES + 256

# A context is not told when its tenant's other contexts make room, as they may be on other devices.
_RECHECK_SECONDS = 0.05


class Outlet(Protocol):
    """Where a context's results and notices go."""

    writable: asyncio.Event

    def reply(self, result: Result, *data: Sequence[bytes | memoryview]) -> None: ...
    def notify(self, notice: str) -> None: ...


class Queues:
    """Runs a task on the spot if its queue is idle. A queue that has to wait gets a coroutine until it is empty."""

    def __init__(self, usage: ContextUsage, slices: Slices, outlet: Outlet) -> None:
        self.by_id = {DEFAULT_QUEUE: Queue(DEFAULT_QUEUE)}
        self.busy: dict[Queue, asyncio.Task[None]] = {}
        """The coroutine that drains each queue that has a backlog."""
        self.fault: Error | None = None
        """The sticky fault, with which later tasks fail."""
        self.size = 0
        """The bytes of all the backlogs."""
        self.short = asyncio.Event()
        """Set while the backlogs are small enough for the client to send more."""
        self.short.set()
        self.cancelled: set[int] = set()
        """The tickets in the backlogs that the client has cancelled."""
        self.starter: Callable[[Task], Started] | None = None
        """If set, it is given each task whose turn has come, and decides whether to do its work."""
        self.provides = 0
        """How many queues exist without `create`, and count against no limit. Only the front's contexts have any."""
        self._provided: dict[int, Queue] = {}
        self._usage = usage
        self._slices = slices
        self._outlet = outlet
        self._buffered = self._charged = 0
        """The bytes of messages that the connection holds; and what the ledger shows for those and `size`."""
        self._moved = asyncio.Event()
        """Set when tasks have ended or stalled."""
        self._unfinished: dict[int, asyncio.Event | None] = {}
        """The tickets in the backlogs, each with an event once another task waits for it."""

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

    def destroy(self, id: int) -> Queue:
        if id == DEFAULT_QUEUE or id not in self.by_id:
            raise Malformed(f"cannot destroy queue {id}: it is the default queue, or does not exist")
        self._usage.tenant.row[QUEUES] -= 1
        self._usage.tenant.row[RECORDS] -= _QUEUE_BYTES
        return self.by_id.pop(id)

    def find(self, id: int) -> Queue | None:
        if FIRST_QUEUE <= id < FIRST_QUEUE + self.provides and id not in self._provided:
            self._provided[id] = Queue(id)
        return self.by_id.get(id) or self._provided.get(id)

    def get(self, id: int) -> Queue:
        if (queue := self.by_id.get(id) or self.find(id)) is None:
            raise Malformed(f"queue {id} was destroyed, or never created")
        return queue

    def submit(self, tasks: Iterable[Task]) -> None:
        """Starts or enqueues each task. Stops early at the end of the slice, or when the limits need checking."""
        try:
            if started := self._start(tasks):
                task, waiting = started
                self._enqueue(task)
                self.size += _DRAIN_BYTES
                self._usage.working += 1
                self.busy[task.queue] = asyncio.create_task(self._drain_metered(task.queue, waiting))
        finally:
            if self.size:
                self._settle()

    @property
    def is_full(self) -> bool:
        """Whether the context must wait until its backlog is `short`."""
        return self.size > FULL_BACKLOG or (len(self.busy) > _MOST_BUSY and self.size > SHORT_BACKLOG)

    def count_buffers(self, change: int) -> None:
        """Adds to the bytes of messages that the connection holds, which count as queued work too."""
        self._buffered += change
        self._settle()

    def is_over_quota(self, more: int = 0) -> bool:
        """Whether the context must wait before it takes in another command, or `more` bytes of a message.

        A context with no work under way might wait for ever, as only its next command may `release` its queues.
        So each such context may hold a little past the limit, and one at a time may hold a full backlog.
        """
        tenant = self._usage.tenant
        if tenant.left(QUEUED_WORK) >= more:
            return False
        if self._usage.working:
            return True
        if self._charged + more <= _ALWAYS_ALLOWED:
            return False
        tenant.overdrawn = tenant.overdrawn or self
        return tenant.overdrawn is not self

    async def within_quota(self, more: int = 0) -> None:
        while self.is_over_quota(more):
            self._moved.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_RECHECK_SECONDS):
                    await self._moved.wait()

    def cancel_ticket(self, ticket: int) -> bool:
        """Adds a ticket to `cancelled`, if its task is in a backlog."""
        if is_waiting := ticket in self._unfinished:
            self.cancelled.add(ticket)
        return is_waiting

    def defer_result(self, task: Task) -> int:
        """Takes the ticket from a task that has begun, so that its end sends no result. `send_result` must follow."""
        if ticket := task.ticket:
            task.ticket = 0
            self._end_ticket(ticket)
        return ticket

    async def send_result(self, ticket: int, outcome: Outcome) -> None:
        self._reply(ticket, outcome)
        if not self._outlet.writable.is_set():
            await self.stall(self._outlet.writable)

    def after_ticket(self, ticket: int) -> Work:
        """Work that ends when the task with this ticket, if it is waiting now, has ended."""
        if ticket not in self._unfinished:
            return lambda: None
        event = self._unfinished[ticket] = self._unfinished[ticket] or asyncio.Event()
        return lambda: self.stall(event)

    def after_others(self, queue: Queue) -> Work:
        """Work that ends when all that the other queues hold now has ended."""
        events = []
        for other in self.busy:
            if other is not queue and other.id is not None:
                events.append(event := asyncio.Event())
                self._enqueue(Task(other, event.set, 3 * TASK_BYTES, despite_fault=True))
        return lambda: self.stall(*events) if events else None

    async def stall(self, *events: asyncio.Event) -> None:
        """Waits for the client or for other queues, which does not count as work under way."""
        self._usage.working -= 1
        self._moved.set()
        try:
            for event in events:
                await event.wait()
        finally:
            self._usage.working += 1

    async def cancel(self) -> None:
        """Stops the queues, and returns once nothing runs any more."""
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
        while self.busy:
            backlog = self.busy.popitem()[0].backlog
            while backlog:
                backlog.pop()
                yield
        self.size = self._buffered = 0
        self._settle()

    def _start(self, tasks: Iterable[Task], draining: bool = False) -> tuple[Task, Awaitable[Outcome]] | None:
        """The loop that runs every task. If one has to wait, it stops and gives that one and what to await.

        A task whose queue is busy is enqueued instead, unless the caller is `draining` that queue.
        """
        slices, limit = self._slices, self.size + _CHECKED_EVERY_BYTES
        unclocked = stride = 0 if slices.shared else _UNCLOCKED_TASKS
        for task in tasks:
            if task.queue.backlog and not draining:
                self._enqueue(task)
                # Enqueuing is quicker than running, so the backlog would never empty unless it goes first.
                if task.queue.is_catching_up:
                    slices.give_way()
                    break
                if self.size > limit:
                    break
            elif task.ticket and not self._outlet.writable.is_set():
                return task, self._start_when_writable(task)
            else:
                try:
                    if self.fault and not task.despite_fault:
                        raise self.fault.again()
                    outcome = self.starter(task) if self.starter else task.work()
                except Exception as error:
                    self._fail(task, error)
                else:
                    if outcome is not None and not isinstance(outcome, Outcome):
                        return task, outcome
                    if task.ticket:
                        self._reply(task.ticket, outcome)
            if unclocked and task.is_brief:
                unclocked -= 1
            elif slices.is_over():
                break
            else:
                unclocked = stride
        return None

    async def _start_when_writable(self, task: Task) -> Outcome:
        while not self._outlet.writable.is_set():
            await self.stall(self._outlet.writable)
        if self.fault and not task.despite_fault:
            raise self.fault.again()
        return await finished(self.starter(task) if self.starter else task.work())

    def _reply(self, ticket: int, outcome: Outcome) -> None:
        if isinstance(outcome, Result):
            outcome.ticket = ticket
            self._outlet.reply(outcome)
        elif isinstance(outcome, Streamed):
            outcome.result.ticket = ticket
            self._outlet.reply(outcome.result, *outcome.data)
        else:
            self._outlet.reply(Result(ticket=ticket), *[] if outcome is None else [[outcome]])

    def _fail(self, task: Task, cause: Exception) -> None:
        error = Error.from_exception(cause)
        if isinstance(error, Fault) and not self.fault:
            self._usage.count_fault()
        if task.ticket:
            self._outlet.reply(Result(ticket=task.ticket, error=error.to_message()))
            sticks = task.unasked or (task.fault_sticks and isinstance(error, Fault))
            if not sticks or isinstance(error, Cancelled):
                return
        self.fault = self.fault or error.again()

    async def _drain_metered(self, queue: Queue, waiting: Awaitable[Outcome]) -> None:
        await self._slices.meter(self._usage, self._drain(queue, waiting))

    async def _drain(self, queue: Queue, waiting: Awaitable[Outcome] | None) -> None:
        """Runs a backlog to its end. Its first task has started, and is `waiting`."""
        backlog = queue.backlog
        task = backlog[0]
        while True:
            if waiting:
                self._settle()
                try:
                    outcome = await waiting
                    if task.ticket:
                        self._reply(task.ticket, outcome)
                except Exception as error:
                    self._fail(task, error)
                outcome = None  # It may be large, and the next wait long.
            self._retire(backlog.popleft())
            if not backlog:
                break
            if self._slices.is_over():
                self._settle()
                queue.is_catching_up = True
                await asyncio.sleep(0)
                queue.is_catching_up = False
            started = self._start([task := backlog[0]], draining=True)
            waiting = started and started[1]
        del self.busy[queue]
        self._usage.working -= 1
        self.size -= _DRAIN_BYTES
        self._settle()

    def _enqueue(self, task: Task) -> None:
        task.queue.backlog.append(task)
        self.size += task.size
        if signature := task.signature:
            if not signature.queued:
                self.size += signature.size
            signature.queued += 1
        if task.ticket:
            self._unfinished.setdefault(task.ticket)

    def _retire(self, task: Task) -> None:
        self.size -= task.size
        if signature := task.signature:
            signature.queued -= 1
            if not signature.queued:
                self.size -= signature.size
        if task.ticket:
            self._end_ticket(task.ticket)

    def _end_ticket(self, ticket: int) -> None:
        self.cancelled.discard(ticket)
        if event := self._unfinished.pop(ticket, None):
            event.set()

    def _settle(self) -> None:
        """Tells the ledger, and whoever waits for room, how much the context holds now."""
        tenant, charged = self._usage.tenant, self.size + self._buffered
        tenant.row[QUEUED_WORK] += charged - self._charged
        if charged < self._charged:
            self._moved.set()
        self._charged = charged
        if tenant.overdrawn is self and charged <= _ALWAYS_ALLOWED:
            tenant.overdrawn = None
        (self.short.set if self.size <= SHORT_BACKLOG else self.short.clear)()
