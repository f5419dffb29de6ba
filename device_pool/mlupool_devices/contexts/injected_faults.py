"""What each injected fault does to a command's work."""

import asyncio
from collections.abc import Callable
from functools import partial

from mlupool_devices.clock import Clock
from mlupool_devices.contexts.tasks import Queue, Task
from mlupool_devices.injector import Injector
from mlupool_devices.launching import stopwatch
from mlupool_devices.launching.work import Outcome, Work, finished
from mlupool_proto.declare import Operator
from mlupool_proto.types.errors import Error, Fault, OutOfMemory, Unavailable
from mlupool_proto.v1.injection_pb2 import (
    MISHAP_DEVICE_LOSS,
    MISHAP_FAILED_LAUNCH,
    MISHAP_LATENCY,
    MISHAP_OUT_OF_MEMORY,
    Mishap,
)
from mlupool_proto.v1.pool_pb2 import Command

_OF_LAUNCHES = (MISHAP_LATENCY, MISHAP_FAILED_LAUNCH, MISHAP_DEVICE_LOSS)


def apply(
    injector: Injector,
    clock: Clock,
    account: int,
    command: Command,
    task: Task,
    failing: Callable[[Error], Work],
) -> None:
    """Changes a task's work if a fault strikes it.

    Faults are drawn on arrival, so that a seed strikes the same commands however the queues interleave.
    `failing` gives work that fails with an error as the command's own would.
    """
    call: Operator | type[Operator] | None = task.call.operator if task.call else None
    if task.signature:
        call = None if task.signature.call.idle else task.signature.call
    possible: list[Mishap] = [*_OF_LAUNCHES] if call else []
    if command.WhichOneof("action") in ("allocate", "call"):
        possible.append(MISHAP_OUT_OF_MEMORY)
    struck = injector.draw(possible, account, call.full_name if call else "")
    for armed in sorted(struck, key=lambda armed: armed.injection.mishap == MISHAP_LATENCY):
        mishap, cause = armed.injection.mishap, f"as injected by fault {armed.injection.id}"
        if mishap == MISHAP_LATENCY:
            task.work = partial(_delayed, task.work, task.queue, clock, round(1e9 * armed.injection.seconds))
        elif mishap == MISHAP_DEVICE_LOSS:
            lost = Unavailable(f"the device was lost, {cause}")
            task.work = partial(_lose, partial(injector.end_contexts, armed.account, lost))
        elif mishap == MISHAP_OUT_OF_MEMORY:
            task.work = failing(OutOfMemory(f"the device is out of memory, {cause}"))
        else:
            task.work = failing(Fault(f"the launch failed, {cause}"))


async def _delayed(work: Work, queue: Queue, clock: Clock, nanoseconds: int) -> Outcome:
    queue.clock = clock.nanoseconds() + nanoseconds
    queue.worked += nanoseconds
    await clock.sleep_until(queue.clock)
    stopwatch.restart()
    return await finished(work())


async def _lose(lose: Callable[[], None]) -> None:
    lose()
    await asyncio.Future()  # No result may come: the context's end cancels this.
