"""A context is one client's state on one device: its memory, queues and prepared launches."""

import asyncio
import mmap
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from mlupool_devices.contexts import batches, injected_faults, templates
from mlupool_devices.contexts.actions import Actions, nothing, throw
from mlupool_devices.contexts.batches import SHORT_BYTES, Batch, Encoded
from mlupool_devices.contexts.queues import Outlet
from mlupool_devices.contexts.tasks import TASK_BYTES, Queue, Task
from mlupool_devices.contexts.templates import Template
from mlupool_devices.hardware import Hardware
from mlupool_devices.launching import stopwatch
from mlupool_devices.launching.work import Outcome, Streamed, Work, eagerly, finished
from mlupool_devices.sharing.ledger import HANDLES
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.types.errors import Error, Malformed
from mlupool_proto.v1.pool_pb2 import Command, Result

_TIMES_BYTES = _CACHE_ENTRY_BYTES = 1024
_FREED_AT_ONCE = 128

_DONE = Task(Queue(), nothing, despite_fault=True)
"""Stands for any command that was done on arrival. All contexts share it, as it never waits."""


class _Tasks(dict[Encoded, Task]):
    """Cached tasks, where a miss decodes the command. So a hit runs no Python code, as an `if` around it would."""

    __slots__ = ("__missing__",)
    __missing__: Callable[[Encoded], Task]


class Context(Actions):
    """Turns commands into tasks and submits them to its queues, until it is closed."""

    def __init__(
        self, hardware: Hardware, usage: ContextUsage, outlet: Outlet, staging: mmap.mmap | None, limit: int
    ) -> None:
        super().__init__(hardware, usage, outlet, staging, limit)
        self._tasks.entries = self._lookup = _Tasks()
        self._lookup.__missing__ = self._decode

    def accept(self, batch: Batch) -> None:
        """Takes commands until there are none, the slice ends, or the limits need checking.

        A repeated launch is found by its encoded bytes, so the device does not parse it.
        """
        if not self.queues.busy:
            self._launcher.blocks_from = 0
        find = self._find if self._intercepts or batch.is_bulky else self._lookup.__getitem__
        self.queues.submit(map(find, batch.rest))

    async def finish(self) -> None:
        """Returns when all the work has ended. Nothing is left to release the holds, so they end too."""
        for released in self._holds.values():
            released.set()
        if self.queues.busy:
            await asyncio.wait(self.queues.busy.values())

    def close(self) -> None:
        """Frees everything: at once if that is little, and else by a task in the tenant's `closing`."""
        freeing, tenant, slices = self._free_all(), self._usage.tenant, self._hardware.slices

        async def in_steps() -> None:
            await self.queues.cancel()
            for _ in freeing:
                if slices.is_over():
                    await asyncio.sleep(0)

        async def close_later() -> None:
            await slices.meter(self._usage, in_steps())
            self._hardware.usage.close(self._usage)

        self._transfers.staging = None
        if self.queues.busy or len(list(islice(freeing, _FREED_AT_ONCE))) == _FREED_AT_ONCE:
            tenant.closing.add(task := asyncio.create_task(close_later()))
            task.add_done_callback(tenant.closing.discard)
        else:
            self._hardware.usage.close(self._usage)

    def _free_all(self) -> Iterator[None]:
        self._usage.tenant.row[HANDLES] -= self._handles
        del self._lookup.__missing__  # It refers back here, and a device must leave no cycles.
        caches = self._tasks, self._launcher, self._prepared, self._deducer.cached.cache
        for part in self._withdrawals, self._memory, self.queues, *caches:
            yield from part.close()

    def _find(self, encoded: Encoded) -> Task:
        is_cacheable = len(encoded) <= SHORT_BYTES and not self._intercepts
        return self._lookup[encoded] if is_cacheable else self._decode(encoded)

    def _decode(self, encoded: Encoded) -> Task:
        """The task of a command that is not in the cache, though its template may be."""
        key = None if self._intercepts else templates.key_of(encoded)
        template: Template | None = self._tasks.entries.get(key)
        if template and (task := template.match(encoded)):
            return task
        command, refusal, self._data = batches.parse(encoded)
        task = self._task_of(command, refusal)
        self._data = None
        if self._intercepts or task.queue.id is None or (task.signature and not task.signature.is_cached):
            return task
        # Either stays cached until its queue is destroyed or its prepared launch is forgotten.
        size, sources = task.size + _CACHE_ENTRY_BYTES, (task.queue, task.signature)
        if task.repeatable and not task.ticket and len(encoded) <= SHORT_BYTES:
            if self._tasks.put(encoded, task, size, *sources):
                task.is_brief = task.signature.tiny if task.signature else not task.call
        elif key and not template and (template := templates.of(encoded, command, task)):
            self._tasks.put(key, template, size, *sources)
        return task

    def _task_of(self, command: Command, refusal: Error | None) -> Task:
        if (ticket := command.ticket) and (unasked := command.unasked):
            command.ticket = 0
        try:
            if refusal:
                raise refusal.again()
            if not (action := _ACTIONS.get(command.WhichOneof("action"))):
                raise Malformed("a command has no action that this server knows")
            task: Task | None = getattr(self, action)(command)
            if task and self._intercepts:
                self._intercept(command, task)
        except Exception as cause:
            task = self._refusal(command, Error.from_exception(cause).again())
        if ticket and (unasked or command.ticket):
            task = task or Task(Queue(), nothing, despite_fault=True)
            task.ticket, task.unasked = ticket, unasked
            if command.shapes_only:
                task.work = partial(eagerly, _without_values, task.work)
            if command.timed:
                task.work = stopwatch.timed(task.work, self._hardware.clock)
                task.size += _TIMES_BYTES
        return task or _DONE

    def _intercept(self, command: Command, task: Task) -> None:
        """Wraps a task's work in whatever makes this device unlike a plain one."""
        if (injector := self._hardware.injector).armed:
            failing, account = partial(self._failing, command, task), self._usage.tenant.rows.serial
            injected_faults.apply(injector, self._hardware.clock, account, command, task, failing)

    def _failing(self, command: Command, task: Task, error: Error) -> Work:
        """Work that fails with `error` in the way that the command's own would."""
        if task.call:
            return partial(task.call.fail, error)
        if command.HasField("allocate") and not command.ticket:
            return partial(self._memory.poison, command.allocate.address, error)
        return partial(throw, error.within(task.signature.call.c_name) if task.signature else error)

    def _refusal(self, command: Command, error: Error) -> Task:
        """The task that takes the place of a command which failed on arrival.

        A refused call or prepared launch does not stick. It poisons what would have come of it.
        """
        poisoned: list[int] = []
        if command.HasField("call"):
            poisoned = [operand.address for operand in command.call.operands if operand.address]
        elif command.HasField("prepare") and command.prepare.id not in self._prepared:
            self._prepared.refuse(command.prepare.id, error)
        else:
            return Task(Queue(), partial(throw, error), despite_fault=True)
        # A call's outputs are the operands that have no allocation when its turn comes.
        queue = self.queues.find(command.queue) if poisoned and not command.at_once else None
        work = partial(self._poison, poisoned, error, bool(command.ticket))
        return Task(queue or Queue(), work, 4 * TASK_BYTES + 64 * len(poisoned), despite_fault=True)

    def _poison(self, addresses: list[int], error: Error, reports: bool) -> None:
        for address in addresses:
            if not self._withdrawals.will_make(address):
                self._memory.poison(address, error)
        if reports:
            raise error.again()


_ACTIONS: dict[str | None, str] = {
    field.name: f"_{field.name}" for field in Command.DESCRIPTOR.oneofs_by_name["action"].fields
}


async def _without_values(work: Work) -> Outcome:
    outcome = await finished(work())
    if not isinstance(result := outcome.result if isinstance(outcome, Streamed) else outcome, Result):
        return None
    del result.data[:], result.counts[:]
    return result
