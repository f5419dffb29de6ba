"""One client's state on one device, and what each command does to it."""

import asyncio
import mmap
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from time import perf_counter

from mlupool_devices.contexts import stopwatch
from mlupool_devices.contexts.queues import (
    EVENT_BYTES,
    TASK_BYTES,
    Outcome,
    Outlet,
    Queue,
    Queues,
    Streamed,
    Task,
    Work,
)
from mlupool_devices.contexts.transfers import Transfers
from mlupool_devices.hardware import Hardware
from mlupool_devices.injection import effects
from mlupool_devices.launching import prepared
from mlupool_devices.launching.calls import Call
from mlupool_devices.launching.launches import Launches
from mlupool_devices.launching.round_trips import RoundTrips
from mlupool_devices.launching.watched_launches import WatchedLaunches
from mlupool_devices.memory import steps
from mlupool_devices.memory.allocations import Memory
from mlupool_devices.sharing.ledger import HANDLES
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.encoding import wire
from mlupool_proto.types.errors import Error, Fault, Malformed, OutOfMemory
from mlupool_proto.types.limits import MAX_READ_BYTES
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Command, Read, Result, Times, Watch, Write

_TIMES_BYTES = 1024
_FREED_AT_ONCE = 128
_REASON_LENGTH = 500
_ON_ARRIVAL = {
    "prepare",
    "forget",
    "create_queue",
    "destroy_queue",
    "create_handle",
    "destroy_handle",
    "release",
}


class Context:
    """Each action has a method of its name, which runs on arrival and returns its task, if it has one.

    A task must not hold on to the command, as that would keep its whole batch in memory.
    """

    memory_kind, launches_kind, call_kind, transfers_kind = Memory, Launches, Call, Transfers

    def __init__(
        self, hardware: Hardware, usage: ContextUsage, outlet: Outlet, staging: mmap.mmap | None, limit: int
    ) -> None:
        self.queues = Queues(usage, hardware.slices, outlet)
        self._memory = self.memory_kind(hardware.arena, usage)
        self.launches = self.launches_kind(hardware, usage, self._memory, outlet)
        self._round_trips = RoundTrips(self.launches)
        self._watched = WatchedLaunches(self.launches, self._memory)
        self._transfers = self.transfers_kind(self._memory, staging)
        self.intercepts: object = hardware.injector.armed
        """While true, every command must be accepted, and none take a short way."""
        self.awaited: Queue | None = None
        """Holds a long read or write that is `at_once`. The next command waits for it, as it would for a short one."""
        self._hardware = hardware
        self._usage = usage
        self._outlet = outlet
        self._limit = limit
        self._holds: dict[int, asyncio.Event] = {}
        self._handles = 0

    def answer(self, command: Command) -> Result | None:
        """The result of a sync or a tiny round trip, with no task. Only for when nothing is queued."""
        if command.queue in self.queues.by_id:
            match command.WhichOneof("action"):
                case "mark" if not command.timed:
                    return _now()
                case "call" if not command.shapes_only:
                    if not command.timed:
                        return self._round_trips.run(command.call)
                    now = time.monotonic_ns()
                    if (result := self._round_trips.run(command.call)) and not result.HasField("error"):
                        stopwatch.stamp(result, Times(arrived=now, started=now))
                    return result
        return None

    def write_now(self, command: Command, data: memoryview) -> bool:
        """Does a write whose data comes apart from it, and keeps none. If this is false, it must be accepted whole."""
        region, ticket = command.write.region, command.ticket
        is_plain = command == Command(ticket=ticket, at_once=True, write={"region": region})
        if is_plain and ticket and not (self.intercepts or self.queues.fault):
            with suppress(Exception):  # `accept` will meet it again, and report it.
                if not steps.is_long(rows := Region.from_message(region)):
                    self._transfers.write(rows, data, None)
                    self._outlet.reply(Result(ticket=ticket))
                    return True
        return False

    def accept(self, command: Command, refusal: Error | None = None) -> None:
        """With a `refusal`, the command is only an outline of one that was too costly to parse."""
        if observers := command.unasked and command.ticket:
            command.ticket = 0
        try:
            if refusal:
                raise refusal.again()
            if (action := command.WhichOneof("action")) == "relaunch":
                queue, task = self._relaunch(command.relaunch)
            elif action == "watch":
                queue, task = self._watch(command.watch)
            elif action in _ON_ARRIVAL:
                getattr(self, f"_{action}")(command)
                if not (observers or command.ticket):
                    return
                queue, task = Queue(), Task(lambda: None, despite_fault=True)
            elif action:
                queue = Queue() if command.at_once else self.queues.get(command.queue)
                task = getattr(self, f"_{action}")(command, queue)
            else:
                raise Malformed("a command has no action that this server knows")
            if self.intercepts:
                self._intercept(command, queue, task)
        except Exception as cause:
            queue, task = self._refusal(command, Error.from_exception(cause).again())
        if ticket := observers or command.ticket:
            task.ticket, task.unasked = ticket, bool(observers)
            if command.shapes_only:
                task.work = partial(_without_values, task.work)
            if command.timed:
                task.work = stopwatch.timed(task.work)
                task.weight += _TIMES_BYTES
        self.queues.submit(queue, task)

    async def finish(self) -> None:
        """Returns when all the work has ended. Nothing is left to release the holds, so they end too."""
        for released in self._holds.values():
            released.set()
        if self.queues.busy:
            await asyncio.wait(self.queues.busy.values())

    def close(self) -> None:
        """Frees everything: at once if that is little, and else by a task in the tenant's `closing`."""
        freeing, tenant = self._free_all(), self._usage.tenant

        async def in_steps() -> None:
            await self.queues.cancel()
            for _ in freeing:
                if perf_counter() > self._hardware.slices.deadline:
                    await asyncio.sleep(0)

        async def close_later() -> None:
            await self._hardware.slices.meter(self._usage, in_steps())
            self._hardware.usage.close(self._usage)

        self._transfers.staging = None
        if self.queues.busy or len(list(islice(freeing, _FREED_AT_ONCE))) == _FREED_AT_ONCE:
            tenant.closing.add(task := asyncio.create_task(close_later()))
            task.add_done_callback(tenant.closing.discard)
        else:
            self._hardware.usage.close(self._usage)

    def _free_all(self) -> Iterator[None]:
        self._usage.tenant.row[HANDLES] -= self._handles
        yield from self._memory.close()
        yield from self.queues.close()
        yield from self.launches.close()

    def _intercept(self, command: Command, queue: Queue, task: Task) -> None:
        if (injector := self._hardware.injector).armed:
            failing = partial(self._failing, command, task)
            effects.apply(injector, self._usage.tenant.rows.serial, command, queue, task, failing)

    def _failing(self, command: Command, task: Task, error: Error) -> Work:
        """Work that fails with `error` in the way that the command's own would."""
        if command.HasField("call"):
            call = Call(command.call, self.launches, self._memory, self._limit)
            return partial(call.poison, error, bool(command.ticket))
        if command.HasField("allocate") and not command.ticket:
            return partial(self._memory.poison, command.allocate.address, error)
        return partial(_raise, error.within(task.signature.call.c_name) if task.signature else error)

    def _allocate(self, command: Command, _: Queue) -> Task:
        address, size, data = command.allocate.address, command.allocate.size, command.allocate.data
        reports, zeroed = bool(command.ticket), command.allocate.zeroed
        if len(data) > size:
            raise Malformed(f"an allocation of {size} bytes came with {len(data)}")

        def allocate() -> None:
            try:
                offset = self._memory.allocate(address, size, zeroed=zeroed)
            except OutOfMemory as error:
                if reports:
                    raise
                self._memory.poison(address, error)
            else:
                self._memory.store(offset, data)

        work = partial(self._with_room, size, allocate) if size > steps.STEP_BYTES else allocate
        return Task(work, weight=TASK_BYTES + len(data), despite_fault=True)

    def _with_room(self, size: int, allocate: Callable[[], None]) -> Awaitable[None] | None:
        """On a full host, an allocation waits for freed memory to be cleared."""
        clearing = self._memory.make_room(size)

        async def later() -> None:
            await steps.take(clearing)
            allocate()

        for _ in clearing:
            return later()
        allocate()
        return None

    def _free(self, command: Command, _: Queue) -> Task:
        return Task(partial(self.launches.free, command.free), despite_fault=True)

    def _write(self, command: Command, queue: Queue) -> Task:
        region, data = Region.from_message(command.write.region), command.write.data
        work = partial(self._transfers.write, region, data, _staged_at(command.write))
        self._keep_order(queue, region)
        return Task(work, weight=TASK_BYTES + len(data))

    def _read(self, command: Command, queue: Queue) -> Task:
        region = Region.from_message(command.read.region)
        work = partial(self._transfers.read, region, _staged_at(command.read))
        self._keep_order(queue, region)
        return Task(
            work, weight=TASK_BYTES + (min(region.bytes, MAX_READ_BYTES) if steps.is_long(region) else 0)
        )

    def _keep_order(self, queue: Queue, region: Region) -> None:
        if queue.id is None and steps.is_long(region):
            self.awaited = queue

    def _copy(self, command: Command, _: Queue) -> Task:
        regions = Region.from_message(command.copy.destination), Region.from_message(command.copy.source)
        return Task(partial(self._transfers.copy, *regions))

    def _fill(self, command: Command, _: Queue) -> Task:
        fill = command.fill
        return Task(partial(self._transfers.fill, Region(fill.address, fill.size), fill.value & 0xFF))

    def _launch(self, command: Command, queue: Queue) -> Task:
        signature = prepared.check(command.launch, self._hardware.model)
        work = partial(self.launches.launch, signature, signature.pointers(), queue.priority)
        return Task(work, fault_sticks=True, signature=signature)

    def _relaunch(self, relaunch: bytes) -> tuple[Queue, Task]:
        signature, queue_id, pointers = self.launches.unpack(relaunch)
        queue = self.queues.get(queue_id)
        # Behind other work, the launch could be cached after its id or its queue had ended.
        key = (
            None if queue.backlog or self.intercepts else wire.field(Command.RELAUNCH_FIELD_NUMBER, relaunch)
        )
        return queue, Task(
            partial(self.launches.launch, signature, pointers, queue.priority, key),
            weight=TASK_BYTES + 6 * len(relaunch),
            fault_sticks=True,
            signature=signature,
        )

    def _watch(self, watch: Watch) -> tuple[Queue, Task]:
        signature, queue_id, pointers = self.launches.unpack(watch.relaunch)
        queue = self.queues.get(queue_id)
        work = partial(self._watched.run, signature, pointers, queue.priority, watch.inputs_watched)
        return queue, Task(
            work, weight=TASK_BYTES + 6 * len(watch.relaunch), fault_sticks=True, signature=signature
        )

    def _call(self, command: Command, queue: Queue) -> Task:
        call = self.call_kind(command.call, self.launches, self._memory, self._limit)
        return Task(
            partial(call.start, queue.priority, bool(command.ticket)),
            weight=2 * TASK_BYTES + call.weight,
            signature=call.signature,
        )

    def _refusal(self, command: Command, error: Error) -> tuple[Queue, Task]:
        """What takes the place of a command that failed on arrival.

        A refused call or prepared launch does not stick. It poisons what would have come of it.
        """
        poisoned: list[int] = []
        if command.HasField("call"):
            poisoned = [operand.address for operand in command.call.operands if operand.address]
        elif command.HasField("prepare") and command.prepare.id not in self.launches.prepared:
            self.launches.prepared.refuse(command.prepare.id, error)
        else:
            return Queue(), Task(partial(_raise, error), despite_fault=True)
        # A call's outputs are the operands that have no allocation when its turn comes.
        queue = self.queues.by_id.get(command.queue) if poisoned and not command.at_once else None
        work = partial(self._poison, poisoned, error, bool(command.ticket))
        return queue or Queue(), Task(work, weight=4 * TASK_BYTES + 64 * len(poisoned), despite_fault=True)

    def _poison(self, addresses: list[int], error: Error, reports: bool) -> None:
        for address in addresses:
            self._memory.poison(address, error)
        if reports:
            raise error.again()

    def _prepare(self, command: Command) -> None:
        if (id := command.prepare.id) in self.launches.prepared:
            raise Malformed(f"cannot prepare launch {id}: the id is in use")
        self.launches.prepared.add(id, command.prepare.launch, command.prepare.isolated)

    def _forget(self, command: Command) -> None:
        self.launches.forget(command.forget)

    def _create_queue(self, command: Command) -> None:
        self.queues.create(command.queue, command.create_queue.priority)

    def _destroy_queue(self, command: Command) -> None:
        self.queues.destroy(command.queue)
        self.launches.bound.clear()

    def _create_handle(self, command: Command) -> None:
        self._usage.tenant.add_one(HANDLES, "handles")
        self._handles += 1

    def _destroy_handle(self, command: Command) -> None:
        if not self._handles:
            raise Malformed("cannot destroy a handle: the context has none on this device")
        self._usage.tenant.row[HANDLES] -= 1
        self._handles -= 1

    def _mark(self, command: Command, _: Queue) -> Task:
        return Task(_now)

    def _wait_for(self, command: Command, _: Queue) -> Task:
        return Task(
            self.queues.after_ticket(command.wait_for), weight=TASK_BYTES + EVENT_BYTES, despite_fault=True
        )

    def _join(self, command: Command, queue: Queue) -> Task:
        return Task(self.queues.after_others(queue), weight=2 * TASK_BYTES, despite_fault=True)

    def _hold(self, command: Command, _: Queue) -> Task:
        if not (ticket := command.ticket) or ticket in self._holds:
            raise Malformed("a hold needs a ticket of its own")
        released = self._holds[ticket] = asyncio.Event()
        command.ticket = 0  # Its result goes out when the hold begins, and not when it ends.

        async def hold() -> None:
            await self.queues.stall(self._outlet.writable)
            fault = self.queues.fault
            self._outlet.reply(Result(ticket=ticket, error=fault.to_message() if fault else None))
            await self.queues.stall(released)

        return Task(hold, weight=4 * TASK_BYTES, despite_fault=True)

    def _release(self, command: Command) -> None:
        if released := self._holds.pop(command.release, None):
            released.set()

    def _fail(self, command: Command, _: Queue) -> Task:
        reason = command.fail[:_REASON_LENGTH] or "the client's own work failed"
        return Task(partial(_raise, Fault(reason)), weight=2 * TASK_BYTES + 4 * len(reason))

    def _inspect(self, command: Command, queue: Queue) -> Task:
        def inspect() -> Result:
            busy = [other.id for other in self.queues.busy if other.id is not None and other is not queue]
            return Result(free_memory=self._memory.available, busy_queues=busy)

        return Task(inspect, despite_fault=True)

    def _pace(self, command: Command, _: Queue) -> Task:
        short = self.queues.short
        return Task(lambda: None if short.is_set() else self.queues.stall(short), despite_fault=True)


def _now() -> Result:
    return Result(time=time.monotonic_ns())


def _without_values(work: Work) -> Awaitable[Outcome] | Outcome:
    async def later(waiting: Awaitable[Outcome]) -> Outcome:
        return strip(await waiting)

    def strip(outcome: Outcome) -> Outcome:
        if isinstance(outcome, Streamed):
            outcome = outcome.result
        if not isinstance(outcome, Result):
            return None
        del outcome.data[:], outcome.counts[:]
        return outcome

    outcome = work()
    return strip(outcome) if isinstance(outcome, Outcome) else later(outcome)


def _staged_at(message: Read | Write) -> int | None:
    return message.staged_at if message.HasField("staged_at") else None


def _raise(error: Error) -> None:
    raise error.again()
