"""What each action of the protocol's Command does on a device."""

import asyncio
import mmap
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

from mlupool_devices.clock import Clock
from mlupool_devices.contexts.queues import Outlet, Queues
from mlupool_devices.contexts.tasks import TASK_BYTES, Queue, Task
from mlupool_devices.contexts.transfers import Transfers
from mlupool_devices.contexts.withdrawals import Withdrawals
from mlupool_devices.hardware import Hardware
from mlupool_devices.launching import signatures
from mlupool_devices.launching.caches import Cache
from mlupool_devices.launching.calls import Call
from mlupool_devices.launching.deduced_calls import DeducedCall, Deducer
from mlupool_devices.launching.launcher import Launcher
from mlupool_devices.launching.launches import PointerLaunch
from mlupool_devices.launching.prepared import PreparedLaunches
from mlupool_devices.launching.signatures import Signature, SignatureCache
from mlupool_devices.launching.watches import Watches
from mlupool_devices.launching.work import Started, eagerly
from mlupool_devices.memory import steps
from mlupool_devices.memory.allocations import Memory
from mlupool_devices.sharing.ledger import HANDLES
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.types.errors import Error, Fault, Malformed, OutOfMemory
from mlupool_proto.types.limits import MAX_READ_BYTES
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Call as CallMessage
from mlupool_proto.v1.pool_pb2 import Command, Read, Result, Write

_REASON_LENGTH = 500


class Actions:
    """A context's state, and for each action a method of its name, which runs when the command arrives.

    The method returns the command's task, or None if it has already done all there is to do. A task must not hold
    on to the command, as that would keep its whole batch in memory.
    """

    # A timing-only context swaps these for kinds that touch no bytes.
    memory_kind, launcher_kind, call_kind, transfers_kind = Memory, Launcher, Call, Transfers

    def __init__(
        self, hardware: Hardware, usage: ContextUsage, outlet: Outlet, staging: mmap.mmap | None, limit: int
    ) -> None:
        """`limit` is the most bytes of outputs that one result may carry."""
        self.queues = Queues(usage, hardware.slices, outlet)
        self.awaited: Queue | None = None
        """The queue of a long read or write that is `at_once`. The next command waits for it to end."""
        self._hardware = hardware
        self._usage = usage
        self._outlet = outlet
        self._limit = limit
        self._memory = self.memory_kind(hardware.arena, usage)
        self._transfers = self.transfers_kind(self._memory, staging)
        self._launcher = self.launcher_kind(
            usage, self._memory, hardware.compiler, hardware.runners, outlet.notify
        )
        self._watches = Watches()
        self._tasks: Cache[Any, Any] = Cache(usage.tenant)
        """Repeatable tasks by the bytes of their commands, and templates by `templates.key_of`."""
        cached = SignatureCache[int](usage.tenant, self._tasks.drop_made_from, self._launcher.kernels.forget)
        self._prepared = PreparedLaunches(usage.tenant, hardware.model, cached)
        deduced = SignatureCache[Hashable](usage.tenant, self._launcher.kernels.forget)
        self._deducer = Deducer(self._launcher, hardware.model, deduced, self.call_kind)
        self._withdrawals = Withdrawals(self.queues, self._launcher, hardware.slices)
        self._holds: dict[int, asyncio.Event] = {}
        self._handles = 0
        self._intercepts: object = hardware.injector.armed
        """True while modelled timing or an injected fault wraps each task, so that none can be reused."""
        self._data: memoryview | None = None
        """The data of the large write that is being decoded, where it lies in its request."""

    def _queue(self, command: Command) -> Queue:
        return Queue() if command.at_once else self.queues.get(command.queue)

    # Launches.

    def _prepare(self, command: Command) -> None:
        message = command.prepare
        self._prepared.add(message.id, message.launch, message.isolated, message.on_arrays)

    def _forget(self, command: Command) -> None:
        self._prepared.forget(command.forget)

    def _launch(self, command: Command) -> Task:
        queue, signature = self._queue(command), signatures.decode(command.launch, self._hardware.model)
        return self._on_pointers(signature, queue, signature.call.addresses(vars(signature.call)))

    def _relaunch(self, command: Command) -> Task:
        signature, queue, pointers = self._prepared.unpack(command.relaunch)
        task = self._on_pointers(signature, self.queues.get(queue), pointers)
        task.repeatable = True
        return task

    def _watch(self, command: Command) -> Task:
        signature, queue, pointers = self._prepared.unpack(command.watch.relaunch)
        run = partial(self._watches.run, inputs_watched=command.watch.inputs_watched)
        return self._on_pointers(signature, self.queues.get(queue), pointers, run)

    def _on_pointers(
        self,
        signature: Signature,
        queue: Queue,
        pointers: Sequence[int],
        run: Callable[..., Started] | None = None,
    ) -> Task:
        launch = PointerLaunch(self._launcher, signature, queue.priority, pointers)
        work = nothing if signature.call.idle else partial(run, launch) if run else launch.execute
        return Task(queue, work, TASK_BYTES + 48 * (2 + len(pointers)), signature, fault_sticks=True)

    def _call(self, command: Command) -> Task:
        queue, message, reports = self._queue(command), command.call, command.ticket > 0
        if message.HasField("deduce"):
            return self._deduced_call(queue, message, reports)
        signature = self._prepared.get(message.id)
        staged = self._transfers.staging_from(message.staged_at) if message.HasField("staged_at") else None
        given = [(operand.address, operand.data) for operand in message.operands[:]]
        call = self.call_kind(self._launcher, signature, queue.priority, given, reports, staged)
        if (returned := call.operands.returned_bytes) > self._limit and not call.operands.is_staged:
            raise Malformed(f"the outputs have {returned} bytes, above the limit of {self._limit}")
        task = Task(queue, call.work, 2 * TASK_BYTES + call.operands.size, signature, call=call)
        task.repeatable = not call.operands.sent_bytes
        task.template = None if signature.call.idle else call.execute_on
        return task

    def _deduced_call(self, queue: Queue, message: CallMessage, reports: bool) -> Task:
        call = DeducedCall(self._deducer, message, queue.priority, reports)
        work = partial(eagerly, call.execute_and_report) if message.deduce.reports_launch else call.execute
        return Task(queue, work, 2 * TASK_BYTES + call.size, repeatable=True, call=call)

    def _cancel(self, command: Command) -> None:
        self._withdrawals.cancel(command.cancel)

    def _postpone(self, command: Command) -> Task:
        return self._withdrawals.postpone()

    # Memory.

    def _allocate(self, command: Command) -> Task:
        address, size, data = command.allocate.address, command.allocate.size, command.allocate.data
        queue, reports, zeroed = self._queue(command), bool(command.ticket), command.allocate.zeroed
        if len(data) > size:
            raise Malformed(f"an allocation of {size} bytes came with {len(data)}")

        def allocate() -> None:
            try:
                offset = self._memory.allocate(address, size, zeroed=zeroed, lazily=True)
            except OutOfMemory as error:
                if reports:
                    raise
                self._memory.poison(address, error)
            else:
                self._memory.store(offset, data)

        async def allocate_with_room() -> None:
            """On a full host, a large allocation waits for freed memory to be cleared."""
            await steps.take(self._memory.arena.make_room(self._memory.up_front(size)))
            allocate()

        work = partial(eagerly, allocate_with_room) if size > steps.STEP_BYTES else allocate
        return Task(queue, work, TASK_BYTES + len(data), despite_fault=True)

    def _free(self, command: Command) -> Task:
        work = partial(self._launcher.free, command.free)
        return Task(self._queue(command), work, despite_fault=True, repeatable=True, frees=command.free)

    def _write(self, command: Command) -> Task:
        queue, region = self._queue(command), Region.from_message(command.write.region)
        data = command.write.data if self._data is None else self._data
        runs_now = not (queue.backlog or self._intercepts or steps.is_long(region))
        if not (runs_now and self._outlet.writable.is_set()):  # Its request's buffer will be used again.
            data = bytes(data)
        self._keep_order(queue, region)
        work = partial(self._transfers.write, region, data, _staged_at(command.write))
        return Task(queue, work, TASK_BYTES + len(data))

    def _read(self, command: Command) -> Task:
        queue, region = self._queue(command), Region.from_message(command.read.region)
        if command.read.HasField("array"):
            part = region.address, command.read.array.offset, region.size, command.read.array.most
            return Task(queue, partial(self._transfers.read_array, *part), reads=region.address)
        self._keep_order(queue, region)
        work = partial(self._transfers.read, region, _staged_at(command.read))
        size = TASK_BYTES + (min(region.bytes, MAX_READ_BYTES) if steps.is_long(region) else 0)
        return Task(queue, work, size, reads=region.address)

    def _keep_order(self, queue: Queue, region: Region) -> None:
        if queue.id is None and steps.is_long(region):
            self.awaited = queue

    def _copy(self, command: Command) -> Task:
        queue = self._queue(command)
        regions = Region.from_message(command.copy.destination), Region.from_message(command.copy.source)
        return Task(queue, partial(self._transfers.copy, *regions))

    def _fill(self, command: Command) -> Task:
        region, value = Region(command.fill.address, command.fill.size), command.fill.value & 0xFF
        return Task(self._queue(command), partial(self._transfers.fill, region, value))

    def _inspect(self, command: Command) -> Task:
        queue = self._queue(command)

        def inspect() -> Result:
            busy = [other.id for other in self.queues.busy if other.id is not None and other is not queue]
            return Result(free_memory=self._memory.available, busy_queues=busy)

        return Task(queue, inspect, despite_fault=True)

    # Queues, handles and waits.

    def _create_queue(self, command: Command) -> None:
        self.queues.create(command.queue, command.create_queue.priority)

    def _destroy_queue(self, command: Command) -> None:
        self._tasks.drop_made_from(self.queues.destroy(command.queue))

    def _create_handle(self, command: Command) -> None:
        self._usage.tenant.add_one(HANDLES, "handles")
        self._handles += 1

    def _destroy_handle(self, command: Command) -> None:
        if not self._handles:
            raise Malformed("cannot destroy a handle: the context has none on this device")
        self._usage.tenant.row[HANDLES] -= 1
        self._handles -= 1

    def _mark(self, command: Command) -> Task:
        work = partial(_tell_time, self._hardware.clock)
        return Task(self._queue(command), work, template=work)

    def _wait_for(self, command: Command) -> Task:
        queue = self._queue(command)
        return Task(queue, self.queues.after_ticket(command.wait_for), 3 * TASK_BYTES, despite_fault=True)

    def _join(self, command: Command) -> Task:
        queue = self._queue(command)
        return Task(queue, self.queues.after_others(queue), 2 * TASK_BYTES, despite_fault=True)

    def _hold(self, command: Command) -> Task:
        queue = self._queue(command)
        if not (ticket := command.ticket) or ticket in self._holds:
            raise Malformed("a hold needs a ticket of its own")
        released = self._holds[ticket] = asyncio.Event()
        command.ticket = 0  # Its result goes out when the hold begins, and not when it ends.

        async def hold() -> None:
            await self.queues.stall(self._outlet.writable)
            fault = self.queues.fault
            self._outlet.reply(Result(ticket=ticket, error=fault.to_message() if fault else None))
            await self.queues.stall(released)

        return Task(queue, hold, 4 * TASK_BYTES, despite_fault=True)

    def _release(self, command: Command) -> None:
        if released := self._holds.pop(command.release, None):
            released.set()

    def _fail(self, command: Command) -> Task:
        reason = command.fail[:_REASON_LENGTH] or "the client's own work failed"
        return Task(self._queue(command), partial(throw, Fault(reason)), 2 * TASK_BYTES + 4 * len(reason))

    def _pace(self, command: Command) -> Task:
        short, stall = self.queues.short, self.queues.stall
        return Task(
            self._queue(command), lambda: None if short.is_set() else stall(short), despite_fault=True
        )


def _tell_time(clock: Clock) -> Result:
    result = Result()
    result.time = clock.nanoseconds()  # A keyword argument would take twice as long.
    return result


def _staged_at(message: Read | Write) -> int | None:
    return message.staged_at if message.HasField("staged_at") else None


def throw(error: Error) -> None:
    raise error.again()


def nothing() -> None:
    pass
