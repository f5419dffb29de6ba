"""A context whose launches and copies hold their queues for as long as the device's model says."""

import mmap
from functools import partial
from typing import NamedTuple

from mlupool_devices.contexts.context import Context
from mlupool_devices.contexts.queues import Outlet
from mlupool_devices.contexts.tasks import Queue, Task
from mlupool_devices.hardware import Hardware
from mlupool_devices.launching import stopwatch
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.launching.work import Outcome, Work, finished
from mlupool_devices.sharing.engines import Engine, Job
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.declare import roofline
from mlupool_proto.types.errors import Fault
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
        if action == "mark":
            task.work = lambda: Result(time=max(arrived, queue.clock), work_time=queue.worked)
        elif action in ("wait_for", "join", "hold"):
            task.work = partial(self._stall, task.work, queue, action == "hold")
        elif demand := self._demand(command, task):
            if demand.seconds > (limit := self._hardware.time_limit):
                reason = (
                    f"the work is modelled to take {demand.seconds:.3g} s, past the time limit of {limit:g} s"
                )
                task.work = self._failing(command, task, Fault(reason))
            else:
                task.work = partial(self._occupy, task.work, queue, demand, arrived, command.timed)
        super()._intercept(command, task)

    def _demand(self, command: Command, task: Task) -> _Demand | None:
        model, engines = self._hardware.model, self._hardware.engines

        def over_link(engine: Engine, size: int) -> _Demand:
            return _Demand(engine, roofline.link_seconds(size, model), model.launch_overhead)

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
        if (signature := task.signature) is None or signature.call.idle:
            return None
        carried = _carried(command, signature) if command.HasField("call") else 0
        return _Demand(engines.cores, signature.seconds + roofline.link_seconds(carried, model))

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


def _carried(command: Command, signature: Signature) -> int:
    """The bytes that travel in a call and its result. The call holds the cores while they cross the link."""
    travelling = {
        name for name, one in zip(signature.specs, command.call.operands, strict=True) if not one.address
    }
    sent = [
        spec for name, spec in signature.specs.items() if name in travelling - signature.call.outputs.keys()
    ]
    returned = [output.spec for output in signature.plan.returned if output.name in travelling]
    return sum(spec.bytes for spec in sent + returned)
