"""Queues: each runs its work in order, and they interleave."""

from collections.abc import Callable
from typing import Any, TypeAlias

from mlupool import observers
from mlupool.cnrt.statuses import NOT_READY, SUCCESS, runtime_call
from mlupool.runtime import host_work
from mlupool.runtime.context import LEGACY, PER_THREAD, Failure, Queue, current_device, find_queue
from mlupool.transport.link import INSPECT, REPORT_FAULT
from mlupool_proto.declare.values import C_INT
from mlupool_proto.types.cnrt_enums import cnrtRet_t
from mlupool_proto.types.errors import Refused

__all__ = [
    "cnrtDeviceGetQueuePriorityRange",
    "cnrtHostFn_t",
    "cnrtInvokeHostFunc",
    "cnrtQueueCreate",
    "cnrtQueueCreateWithPriority",
    "cnrtQueueDestroy",
    "cnrtQueueGetPriority",
    "cnrtQueueLegacy",
    "cnrtQueuePerThread",
    "cnrtQueueQuery",
    "cnrtQueueSync",
    "cnrtQueue_t",
]

cnrtQueue_t: TypeAlias = Queue | int | None
"""A created queue; None or cnrtQueueLegacy for the device's default queue; or cnrtQueuePerThread."""
cnrtHostFn_t: TypeAlias = Callable[[Any], object]

cnrtQueuePerThread = PER_THREAD
cnrtQueueLegacy = LEGACY

_LEAST_URGENT, _MOST_URGENT = 7, 0


@runtime_call(None)
def cnrtQueueCreate() -> tuple[cnrtRet_t, Queue]:
    """Makes a queue on the current device, with priority 0."""
    return SUCCESS, _create(0)


@runtime_call(None)
def cnrtQueueCreateWithPriority(flags: int, priority: int) -> tuple[cnrtRet_t, Queue]:
    """Makes a queue. Of this process's launches that wait for the device, the lowest number goes first."""
    if C_INT.accept("flags", flags):
        raise Refused(f"flags is {flags}, but must be 0")
    clamped = min(max(C_INT.accept("priority", priority), _MOST_URGENT), _LEAST_URGENT)
    return SUCCESS, _create(clamped)


def _create(priority: int) -> Queue:
    queue = current_device().create_queue(priority)
    for observer in observers.active:
        observer.created(queue, queue.device)
    return queue


@runtime_call(0)
def cnrtQueueGetPriority(queue: cnrtQueue_t) -> tuple[cnrtRet_t, int]:
    """Gives the queue's priority, as it was clamped."""
    return SUCCESS, find_queue(queue).priority


def cnrtDeviceGetQueuePriorityRange() -> tuple[cnrtRet_t, int, int]:
    """Gives the least urgent priority, then the most urgent, which is the lower number."""
    return SUCCESS, _LEAST_URGENT, _MOST_URGENT


@runtime_call()
def cnrtQueueSync(queue: cnrtQueue_t) -> cnrtRet_t:
    """Waits for the queue's work. After a fault on its device, gives cnrtErrorQueue until cnrtDeviceReset."""
    found = find_queue(queue)
    found.wait_for(found.mark)
    return SUCCESS


@runtime_call()
def cnrtQueueQuery(queue: cnrtQueue_t) -> cnrtRet_t:
    """Gives cnrtErrorNotReady while the queue has unfinished work."""
    found = find_queue(queue)
    link = found.device.link
    with observers.waiting_for(found):
        state, faults = link.post(INSPECT), link.post(REPORT_FAULT)
        if found.id in link.wait(state).busy_queues:
            raise Failure(NOT_READY, "the queue has unfinished work")
        link.wait(faults)
    return SUCCESS


@runtime_call()
def cnrtQueueDestroy(queue: cnrtQueue_t) -> cnrtRet_t:
    """Returns at once. The queue's work still finishes."""
    if not isinstance(queue, Queue):
        raise Refused(f"queue is {queue!r:.80}, but only a created queue can be destroyed")
    queue.device.destroy_queue(find_queue(queue), may_wait=True)
    for observer in observers.active:
        observer.destroyed(queue)
    return SUCCESS


@runtime_call()
def cnrtInvokeHostFunc(queue: cnrtQueue_t, fn: cnrtHostFn_t, userData: Any) -> cnrtRet_t:
    """Calls `fn(userData)` on another thread in the queue's order.

    It must not call CNRT. If it raises, that is a fault of the device.
    """
    if not callable(fn):
        raise Refused(f"fn is {fn!r:.80}, but must be a function")
    found = find_queue(queue)
    watching = observers.nested([observer.queued_host_function(found) for observer in observers.active])

    def run() -> None:
        with watching:
            host_work.this_thread.in_host_function = True
            fn(userData)

    found.host_work.add(run, host_work.host_writers, host_work.user_functions)
    return SUCCESS
