"""Handles: a device, a queue on it, and modes."""

from dataclasses import dataclass

from mlupool.cnrt.members import member
from mlupool.cnrt.queues import cnrtQueue_t
from mlupool.mluop.objects import Opaque, as_member, live
from mlupool.mluop.statuses import SUCCESS, library_call
from mlupool.runtime.context import Device, Queue, current_device, runtime
from mlupool_proto.declare.values import C_INT
from mlupool_proto.types.enums import AtomicsMode, QuantizeRoundMode, Status
from mlupool_proto.types.errors import Refused

__all__ = [
    "Handle",
    "mluOpCreate",
    "mluOpDestroy",
    "mluOpGetAtomicsMode",
    "mluOpGetQuantizeRoundMode",
    "mluOpGetQueue",
    "mluOpSetAtomicsMode",
    "mluOpSetQuantizeRoundMode",
    "mluOpSetQueue",
    "mluOpUpdateContextInformation",
]


@dataclass
class _State:
    device: Device
    """Where the handle counts against the tenant's limit. A handle outlives a reset, and then counts anew."""
    queue: cnrtQueue_t = None
    round_mode: QuantizeRoundMode = QuantizeRoundMode.MLUOP_ROUND_HALF_TO_EVEN
    atomics_mode: int = AtomicsMode.MLUOP_ATOMICS_NOT_ALLOWED


class Handle(Opaque):
    """An mluOpHandle_t."""

    __slots__ = ("target", "value")

    def __init__(self, device: Device) -> None:
        device.create_handle()
        self.value = _State(device)
        self.target: Queue | None = None
        """The queue for a cached launch. None before the first launch, and if the queue depends on the thread."""
        super().__init__()

    def find_device(self) -> Device:
        if (device := runtime().device(self.value.device.ordinal)) is not self.value.device:
            device.create_handle()
            self.value.device = device
        return device

    def find_queue(self) -> Queue:
        if self.target and hasattr(self.target, "link"):
            return self.target
        state = self.value
        queue = self.find_device().queue(state.queue)
        if queue.device.ordinal != state.device.ordinal:
            raise Refused(
                f"handle is of device {state.device.ordinal}, but its queue of device {queue.device.ordinal}"
            )
        if queue is state.queue or queue is queue.device.default_queue:
            self.target = queue
        return queue


@library_call(None)
def mluOpCreate() -> tuple[Status, Handle]:
    """Makes a handle on the calling thread's current device, with the default queue."""
    return SUCCESS, Handle(current_device())


@library_call()
def mluOpDestroy(handle: Handle | None) -> Status:
    """Ends the handle. Its queue and the work in it are left alone."""
    handle = live("handle", handle, Handle)
    handle.value.device.destroy_handle()
    handle.end()
    return SUCCESS


@library_call()
def mluOpUpdateContextInformation(handle: Handle | None) -> Status:
    """Checks the handle. A simulated device's limits never change, so there is nothing to reread."""
    live("handle", handle, Handle)
    return SUCCESS


@library_call()
def mluOpSetQueue(handle: Handle | None, queue: cnrtQueue_t) -> Status:
    """Stores the queue for later launches, which check it. NULL is the default queue."""
    handle = live("handle", handle, Handle)
    handle.value.queue, handle.target = queue, None
    return SUCCESS


@library_call(None)
def mluOpGetQueue(handle: Handle | None) -> tuple[Status, cnrtQueue_t]:
    """Gives what mluOpSetQueue stored."""
    return SUCCESS, live("handle", handle, Handle).value.queue


@library_call()
def mluOpSetQuantizeRoundMode(handle: Handle | None, round_mode: QuantizeRoundMode | int) -> Status:
    """Stores the rounding mode, which no operator reads."""
    state = live("handle", handle, Handle).value
    state.round_mode = member("round_mode", round_mode, QuantizeRoundMode)
    return SUCCESS


@library_call(0)
def mluOpGetQuantizeRoundMode(handle: Handle | None) -> tuple[Status, QuantizeRoundMode]:
    """Gives the rounding mode, which starts as half to even."""
    return SUCCESS, live("handle", handle, Handle).value.round_mode


@library_call()
def mluOpSetAtomicsMode(handle: Handle | None, atomics_mode: AtomicsMode | int) -> Status:
    """Stores any number. Results are the same from run to run in either mode."""
    state = live("handle", handle, Handle).value
    state.atomics_mode = C_INT.accept("atomics_mode", atomics_mode)
    return SUCCESS


@library_call(0)
def mluOpGetAtomicsMode(handle: Handle | None) -> tuple[Status, AtomicsMode | int]:
    """Gives the atomics mode, which starts as not allowed."""
    return SUCCESS, as_member(AtomicsMode, live("handle", handle, Handle).value.atomics_mode)
