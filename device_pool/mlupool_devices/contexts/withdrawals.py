"""The commands `cancel` and `postpone`, with which a client that has stopped waiting takes queued work back.

The device cannot tell whether the client will ever want a queued call's outputs. So a postponed call is kept: it runs
when a later command needs it, and is dropped when its outputs are freed. Meanwhile the client may free its inputs,
and use their addresses again. Such an array lives on under a *private* address, which no message can hold.
"""

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from mlupool_devices.contexts.queues import Queues
from mlupool_devices.contexts.tasks import Task
from mlupool_devices.launching.calls import ArrayCall
from mlupool_devices.launching.launcher import Launcher
from mlupool_devices.launching.work import Outcome, Started, eagerly, finished
from mlupool_devices.sharing.ledger import RECORDS
from mlupool_devices.sharing.slices import Slices
from mlupool_proto.types.errors import Cancelled
from mlupool_proto.types.limits import DEFAULT_QUEUE, MAX_POSTPONED
from mlupool_proto.v1.pool_pb2 import Result

_FIRST_PRIVATE, _PRIVATE_STEP = 1 << 65, 1 << 64
_ADDRESS_BYTES = 512


@dataclass(slots=True, eq=False)
class _Postponed:
    """A call that was set aside."""

    task: Task
    call: ArrayCall
    addresses: list[int]
    """Stands in for the call's own list, as a cached task serves many commands."""
    size: int
    ticket: int = 0
    """An observer's, if any. Its result goes out when the call runs or is dropped."""

    @property
    def outputs(self) -> set[int]:
        return {self.addresses[index] for index in self.call.outputs} - {0}

    @property
    def inputs(self) -> set[int]:
        return {*self.addresses} - self.outputs - {0}


class Withdrawals:
    """One context's cancelled tickets and postponed calls. While it has any, every task starts through it."""

    def __init__(self, queues: Queues, launcher: Launcher, slices: Slices) -> None:
        self._queues = queues
        self._launcher = launcher
        self._slices = slices
        self._marks: set[Task] = set()
        """The `postpone` commands that wait in the default queue. The calls before the last are set aside."""
        self._postponed: set[_Postponed] = set()
        self._makers: dict[int, _Postponed] = {}
        """By address, the postponed call that would make it."""
        self._users: dict[int, set[_Postponed]] = {}
        """By address, the postponed calls that would read it."""
        self._private = count(_FIRST_PRIVATE, _PRIVATE_STEP)

    def cancel(self, ticket: int) -> None:
        if self._queues.cancel_ticket(ticket):
            self._launcher.is_cancelled = self._is_cancelled
            self._queues.starter = self._start

    def postpone(self) -> Task:
        self._marks.add(mark := Task(self._queues.get(DEFAULT_QUEUE), lambda: None, despite_fault=True))
        self._queues.starter = self._start
        return mark

    def will_make(self, address: int) -> bool:
        """Whether the address is the output of a postponed call."""
        return address in self._makers

    def close(self) -> Iterator[None]:
        """Yields after each call that it drops."""
        self._queues.starter = self._launcher.is_cancelled = None
        for postponed in list(self._postponed):
            self._remove(postponed)
            yield

    def _is_cancelled(self, launch: object) -> bool:
        """The first task of a queue has started, but another queue's kernel may have kept it from beginning."""
        cancelled = self._queues.cancelled
        firsts = (queue.backlog[0] for queue in self._queues.busy) if cancelled else ()
        return any(task.call is launch and task.ticket in cancelled for task in firsts)

    def _start(self, task: Task) -> Started:
        self._marks.discard(task)
        if task.ticket in self._queues.cancelled:
            return _fail_as_cancelled(task)
        if not (self._marks or self._postponed or self._queues.cancelled):
            self._queues.starter = None
        elif task.queue.id == DEFAULT_QUEUE:
            if task.frees in self._makers or task.frees in self._users:
                return eagerly(self._free, task.frees)
            if self._sets_aside(task):
                return None
            if needed := self._makers_of(task.call.addresses if task.call else [task.reads]):
                return eagerly(self._start_after, needed, task)
        return task.work()

    def _sets_aside(self, task: Task) -> bool:
        """Postpones a task if that is asked for, and if it can."""
        # The float status would show that calls had changed places.
        if not (self._marks and task.call) or (task.ticket and not task.unasked) or self._launcher.status:
            return False
        addresses = task.call.addresses.copy()
        size = task.size + _ADDRESS_BYTES * len(addresses) + (task.signature.size if task.signature else 0)
        postponed = _Postponed(task, task.call, addresses, size)
        outputs = postponed.outputs
        # An output at an address in use is the client's mistake, and could make two calls wait for each other.
        if (
            len(self._postponed) >= MAX_POSTPONED
            or not outputs
            or sum(address in outputs for address in addresses) > len(outputs)
            or any(
                one in self._makers or one in self._users or self._launcher.memory.holds(one)
                for one in outputs
            )
            or not self._launcher.usage.tenant.take(RECORDS, size)
        ):
            return False
        postponed.ticket = self._queues.defer_result(task)
        self._postponed.add(postponed)
        self._makers |= dict.fromkeys(outputs, postponed)
        for address in postponed.inputs:
            self._users.setdefault(address, set()).add(postponed)
        return True

    def _makers_of(self, addresses: Iterable[int]) -> list[_Postponed]:
        return [self._makers[address] for address in addresses if address in self._makers]

    async def _start_after(self, stack: list[_Postponed], task: Task) -> Outcome:
        """Runs the postponed calls that a task needs, and those that they need, unless it is withdrawn meanwhile."""
        # In modelled timing they start now, and not when they arrived.
        task.queue.clock = max(task.queue.clock, task.arrived)
        while stack:
            if (postponed := stack[-1]) not in self._postponed:
                stack.pop()
            elif needed := self._makers_of(postponed.inputs):
                stack += needed
            else:
                await self._run(postponed)
            await self._share_the_device()
            if task.ticket in self._queues.cancelled:
                return _fail_as_cancelled(task)
            if self._sets_aside(task):
                return None
        return await finished(task.work())

    async def _run(self, postponed: _Postponed) -> None:
        self._remove(postponed)
        call = postponed.call
        own, call.addresses = call.addresses, postponed.addresses
        try:
            outcome = await finished(postponed.task.work())
        finally:
            call.addresses = own
        if postponed.ticket:
            await self._queues.send_result(postponed.ticket, outcome)
        await self._collect(postponed.addresses.copy())

    async def _free(self, address: int) -> None:
        """Frees an address for the client. What it held stays for as long as a postponed call needs it."""
        private = next(self._private)
        self._launcher.memory.move(address, private)
        affected = list(self._users.get(address, ()))
        if affected:
            self._users[private] = self._users.pop(address)
        if maker := self._makers.pop(address, None):
            self._makers[private] = maker
            affected.append(maker)
        for postponed in affected:
            postponed.addresses = [private if one == address else one for one in postponed.addresses]
            await self._share_the_device()
        await self._collect([private])

    async def _collect(self, addresses: list[int]) -> None:
        """Frees those arrays that nobody can want, and drops each call that would make only such arrays."""
        while addresses:
            if not self._is_unwanted(address := addresses.pop()):
                continue
            if not (maker := self._makers.get(address)):
                if self._launcher.memory.holds(address):
                    await finished(self._launcher.free(address))
            elif all(map(self._is_unwanted, maker.outputs)):
                self._remove(maker)
                addresses += maker.inputs
                if maker.ticket:
                    dropped = Cancelled("the call was postponed, and nothing came to need it").to_message()
                    await self._queues.send_result(maker.ticket, Result(error=dropped))
            await self._share_the_device()

    def _is_unwanted(self, address: int) -> bool:
        return address >= _FIRST_PRIVATE and address not in self._users

    def _remove(self, postponed: _Postponed) -> None:
        self._postponed.remove(postponed)
        self._launcher.usage.tenant.row[RECORDS] -= postponed.size
        for address in postponed.outputs:
            self._makers.pop(address, None)
        for address in postponed.inputs:
            if users := self._users.get(address):
                users.discard(postponed)
                if not users:
                    del self._users[address]

    async def _share_the_device(self) -> None:
        if self._slices.is_over():
            await asyncio.sleep(0)


def _fail_as_cancelled(task: Task) -> Outcome:
    error = Cancelled("the command was cancelled before it began")
    if task.call:
        return task.call.fail(error)
    raise error.again()
