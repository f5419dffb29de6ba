"""A context whose launches and copies hold their queues for as long as the device's model says."""

import mmap
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mlupool_devices.contexts.actions import throw
from mlupool_devices.contexts.context import Context
from mlupool_devices.contexts.queues import Outlet
from mlupool_devices.contexts.tasks import Queue, Task
from mlupool_devices.hardware import Hardware
from mlupool_devices.launching import stopwatch
from mlupool_devices.launching.calls import Call
from mlupool_devices.launching.deduced_calls import DeducedCall
from mlupool_devices.launching.work import Outcome, Work, finished
from mlupool_devices.sharing.engines import Engine, Job
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.declare import roofline
from mlupool_proto.types.errors import Error, Fault
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Command, Result, Times


class _Demand(NamedTuple):
    """The time that a task needs of an engine."""

    engine: Engine
    seconds: float
    latency: float = 0
    """The seconds after that for which the task holds its queue, but not the engine."""


class ModelledContext(Context):
    """Books each task's modelled time on an engine, while the host does the real work.

    If the host needs longer, results come late but still report the model's times.
    """

    def __init__(
        self, hardware: Hardware, usage: ContextUsage, outlet: Outlet, staging: mmap.mmap | None, limit: int
    ) -> None:
        super().__init__(hardware, usage, outlet, staging, limit)
        self._intercepts = True
        usage.pays_for_host = False
        self._latest = 0
        """The furthest that any queue's clock has come."""

    def _intercept(self, command: Command, task: Task) -> None:
        queue, arrived, action = task.queue, self._hardware.clock.nanoseconds(), command.WhichOneof("action")
        task.arrived = arrived
        if action == "mark":
            task.work = lambda: Result(time=max(arrived, queue.clock), work_time=queue.worked)
        elif action in ("wait_for", "join", "hold"):
            task.work = partial(self._stall, task.work, queue, action == "hold")
        elif late := self._late_demand(command, task):
            fail = task.call.fail if task.call else throw
            task.work = partial(self._occupy_when_known, task.work, fail, queue, late, arrived, command.timed)
        elif demand := self._demand(command, task):
            if fault := self._past_the_limit(demand):
                task.work = self._failing(command, task, fault)
            else:
                task.work = partial(self._occupy, task.work, queue, demand, arrived, command.timed)
        super()._intercept(command, task)

    def _past_the_limit(self, demand: _Demand) -> Fault | None:
        if demand.seconds <= (limit := self._hardware.time_limit):
            return None
        return Fault(
            f"the work is modelled to take {demand.seconds:.3g} s, past the time limit of {limit:g} s"
        )

    def _late_demand(self, command: Command, task: Task) -> Callable[[], _Demand | None] | None:
        """For a task whose size shows only when its turn comes, a function that gives its demand then."""
        if isinstance(call := task.call, DeducedCall):
            return lambda: self._call_demand(call.deduce())
        if command.read.HasField("array"):
            read = command.read
            part = read.region.address, read.array.offset, read.region.size, read.array.most
            return partial(self._array_demand, *part)
        return None

    def _array_demand(self, address: int, offset: int, size: int, most: int) -> _Demand | None:
        size = self._transfers.array_part(address, offset, size, most)[1]
        return self._over_link(self._hardware.engines.to_host, size) if size or not offset else None

    def _call_demand(self, call: Call) -> _Demand | None:
        """The call holds the cores while the bytes that travel in it and in its result cross the link."""
        if call.signature.call.idle:
            return None
        carried = roofline.link_seconds(
            call.operands.sent_bytes + call.operands.returned_bytes, self._hardware.model
        )
        return _Demand(self._hardware.engines.cores, call.signature.seconds + carried)

    def _over_link(self, engine: Engine, size: int) -> _Demand:
        model = self._hardware.model
        return _Demand(engine, roofline.link_seconds(size, model), model.launch_overhead)

    def _demand(self, command: Command, task: Task) -> _Demand | None:
        model, engines, over_link = self._hardware.model, self._hardware.engines, self._over_link

        def in_memory(size: int) -> _Demand:
            return _Demand(engines.cores, roofline.seconds(roofline.Cost(0, size), model))

        match command.WhichOneof("action"):
            case "allocate" if size := len(command.allocate.data):
                return over_link(engines.to_device, size)
            case "write":
                return over_link(engines.to_device, Region.from_message(command.write.region).bytes)
            case "read":
                return over_link(engines.to_host, Region.from_message(command.read.region).bytes)
            case "copy":
                return in_memory(2 * Region.from_message(command.copy.source).bytes)
            case "fill":
                return in_memory(command.fill.size)
        if isinstance(task.call, Call):
            return self._call_demand(task.call)
        if (signature := task.signature) is None or signature.call.idle:
            return None
        return _Demand(engines.cores, signature.seconds)

    async def _occupy_when_known(
        self,
        work: Work,
        fail: Callable[[Error], Outcome],
        queue: Queue,
        late: Callable[[], _Demand | None],
        arrived: int,
        timed: bool,
    ) -> Outcome:
        try:
            demand = late()
        except Exception as cause:
            return fail(Error.from_exception(cause))
        if not demand:
            return await finished(work())
        if fault := self._past_the_limit(demand):
            return fail(fault)
        return await self._occupy(work, queue, demand, arrived, timed)

    async def _occupy(self, work: Work, queue: Queue, demand: _Demand, arrived: int, timed: bool) -> Outcome:
        length = round(1e9 * demand.seconds)
        job = Job(queue.priority, max(arrived, queue.clock), length, self._usage)
        demand.engine.book(job)
        try:
            outcome = await finished(work())
            if isinstance(outcome, memoryview):  # The memory may be freed during the wait.
                outcome = Result(data=[bytes(outcome)])
            if not job.done.done():
                await job.done
                self._hardware.slices.follow_kernel()
        finally:
            job.done.cancel()
        ended = job.start + length + round(1e9 * demand.latency)
        if demand.latency:
            await self._hardware.clock.sleep_until(ended)
        queue.worked += ended - job.start
        self._advance(queue, ended)
        if timed:
            return stopwatch.stamp(outcome, Times(arrived=arrived, started=job.start, ended=ended))
        return outcome

    async def _stall(self, work: Work, queue: Queue, for_host: bool) -> None:
        await finished(work())
        self._advance(queue, self._hardware.clock.nanoseconds() if for_host else self._latest)

    def _advance(self, queue: Queue, moment: int) -> None:
        queue.clock = max(queue.clock, moment)
        self._latest = max(self._latest, queue.clock)
