"""Notifiers, CNRT's events: marks in a queue that the host or another queue can wait for, and that tell the time."""

from functools import partial
from typing import TypeAlias

from mlupool import observers
from mlupool.cnrt.queues import cnrtQueue_t
from mlupool.cnrt.statuses import NOT_READY, SUCCESS, runtime_call
from mlupool.runtime.context import Device, Failure, current_device, find_queue, runtime
from mlupool.transport.carrier import Reply
from mlupool.transport.link import INSPECT
from mlupool_proto.declare.values import C_INT
from mlupool_proto.encoding import wire
from mlupool_proto.types.cnrt_enums import cnrtNotifierFlags_t as Flags
from mlupool_proto.types.cnrt_enums import cnrtRet_t
from mlupool_proto.types.errors import Refused
from mlupool_proto.v1.pool_pb2 import Result

__all__ = [
    "cnrtNotifierCreate",
    "cnrtNotifierCreateWithFlags",
    "cnrtNotifierDestroy",
    "cnrtNotifierDuration",
    "cnrtNotifierElapsedTime",
    "cnrtNotifier_t",
    "cnrtPlaceNotifier",
    "cnrtQueryNotifier",
    "cnrtQueueWaitNotifier",
    "cnrtWaitNotifier",
]


class Notifier:
    def __init__(self, device: Device, flags: int) -> None:
        self.device = device
        self.flags = flags
        self.placed: Reply | None = None
        """The reply to the latest placement, which arrives when the queue reaches it."""
        self.queue_id = 0
        """The queue of the latest placement."""
        self.destroyed = False
        for observer in observers.active:
            observer.created(self, device)

    def wait(self, placed: Reply) -> Result:
        with observers.waiting_for(self):
            return self.device.link.wait(placed)


cnrtNotifier_t: TypeAlias = Notifier | None


def _live(notifier: object, name: str = "notifier") -> Notifier:
    if not isinstance(notifier, Notifier):
        raise Refused(f"{name} is {notifier!r:.80}, but must be a notifier")
    if notifier.destroyed or runtime().devices.get(notifier.device.ordinal) is not notifier.device:
        reason = f"{name} was destroyed, or its device was reset"
        raise Failure(cnrtRet_t.cnrtErrorInvalidResourceHandle, reason)
    return notifier


def _reached(notifier: Notifier, placed: Reply, name: str) -> Result:
    if placed.result is None:
        notifier.device.link.ask(INSPECT)  # Any result that was sent before this one has now been read.
    if placed.result is None:
        raise Failure(NOT_READY, f"{name} has not been reached")
    return notifier.wait(placed)


@runtime_call(None)
def cnrtNotifierCreate() -> tuple[cnrtRet_t, Notifier]:
    """Makes a notifier on the current device."""
    return SUCCESS, Notifier(current_device(), Flags.CNRT_NOTIFIER_DEFAULT)


@runtime_call(None)
def cnrtNotifierCreateWithFlags(flags: int) -> tuple[cnrtRet_t, Notifier]:
    """Makes a notifier, with any of the cnrtNotifierFlags_t."""
    if (flags := C_INT.accept("flags", flags)) & ~sum(Flags):
        raise Refused(f"flags is {flags}, but may hold only members of cnrtNotifierFlags_t")
    return SUCCESS, Notifier(current_device(), flags)


@runtime_call()
def cnrtNotifierDestroy(notifier: cnrtNotifier_t) -> cnrtRet_t:
    """Returns at once. Queues that wait for the notifier still do."""
    _live(notifier).destroyed = True
    for observer in observers.active:
        observer.destroyed(notifier)
    return SUCCESS


@runtime_call()
def cnrtPlaceNotifier(notifier: cnrtNotifier_t, queue: cnrtQueue_t) -> cnrtRet_t:
    """Marks the end of the queue's work so far, in place of any earlier mark."""
    notifier, found = _live(notifier), find_queue(queue)
    if found.device is not notifier.device:
        ours, theirs = notifier.device.ordinal, found.device.ordinal
        reason = f"notifier is of device {ours}, and queue of device {theirs}"
        raise Failure(cnrtRet_t.cnrtErrorDevice, reason)
    for observer in observers.active:
        observer.placed(notifier, found)
    notifier.placed, notifier.queue_id = found.device.link.post(found.mark), found.id
    found.device.link.throttle()
    return SUCCESS


@runtime_call()
def cnrtWaitNotifier(notifier: cnrtNotifier_t) -> cnrtRet_t:
    """Waits until the latest placement is reached, if there was one."""
    notifier = _live(notifier)
    if notifier.placed:
        notifier.wait(notifier.placed)
    return SUCCESS


@runtime_call()
def cnrtQueryNotifier(notifier: cnrtNotifier_t) -> cnrtRet_t:
    """Gives cnrtErrorNotReady until the latest placement is reached."""
    notifier = _live(notifier)
    if notifier.placed:
        _reached(notifier, notifier.placed, "notifier")
    return SUCCESS


@runtime_call()
def cnrtQueueWaitNotifier(notifier: cnrtNotifier_t, queue: cnrtQueue_t, flag: int) -> cnrtRet_t:
    """Makes the queue's later work wait for the latest placement, which may be on another device."""
    notifier, found = _live(notifier), find_queue(queue)
    if C_INT.accept("flag", flag):
        raise Refused(f"flag is {flag}, but must be 0")
    for observer in observers.active:
        observer.queued_wait(notifier, found)
    if notifier.placed and found.device is notifier.device:
        found.device.link.submit(wire.command(queue=found.id, wait_for=notifier.placed.ticket))
    elif notifier.placed:
        found.host_work.add(partial(notifier.device.link.wait, notifier.placed))
    return SUCCESS


def _marks(start: cnrtNotifier_t, end: cnrtNotifier_t, untimed: int) -> list[Result]:
    both = {"start": _live(start, "start"), "end": _live(end, "end")}
    placements = []
    for name, notifier in both.items():
        if notifier.flags & untimed:
            raise Refused(f"{name} was created with timing disabled")
        if notifier.placed is None:
            raise Failure(cnrtRet_t.cnrtErrorCndrvFuncCall, f"{name} was never placed")
        placements.append((notifier, notifier.placed, name))
    return [_reached(*placement) for placement in placements]


@runtime_call(0.0)
def cnrtNotifierElapsedTime(start: cnrtNotifier_t, end: cnrtNotifier_t) -> tuple[cnrtRet_t, float]:
    """Gives the milliseconds between two placements that have been reached."""
    untimed = Flags.CNRT_NOTIFIER_DISABLE_TIMING_SW | Flags.CNRT_NOTIFIER_DISABLE_TIMING_ALL
    first, last = _marks(start, end, untimed)
    return SUCCESS, (last.time - first.time) / 1e6


@runtime_call(0.0)
def cnrtNotifierDuration(start: cnrtNotifier_t, end: cnrtNotifier_t) -> tuple[cnrtRet_t, float]:
    """Gives the microseconds between two placements that have been reached.

    In modelled timing, two in one queue give the time of the work between them, without any waits.
    """
    first, last = _marks(start, end, Flags.CNRT_NOTIFIER_DISABLE_TIMING_ALL)
    queues = {(one.device, one.queue_id) for one in (_live(start), _live(end))}
    if last.HasField("work_time") and len(queues) == 1:
        return SUCCESS, (last.work_time - first.work_time) / 1e3
    return SUCCESS, (last.time - first.time) / 1e3
