"""Choosing, waiting for and resetting a device."""

from mlupool import observers
from mlupool.cnrt.members import member
from mlupool.cnrt.statuses import SUCCESS, runtime_call
from mlupool.runtime import context as state
from mlupool.runtime.context import Failure, current_device, current_ordinal, runtime
from mlupool.transport.link import JOIN
from mlupool_proto.types.cnrt_enums import cnrtDeviceFlags_t, cnrtRet_t

__all__ = [
    "cnrtDeviceReset",
    "cnrtDriverGetVersion",
    "cnrtGetDevice",
    "cnrtGetDeviceCount",
    "cnrtGetDeviceFlag",
    "cnrtGetLibVersion",
    "cnrtGetPeerAccessibility",
    "cnrtSetDevice",
    "cnrtSetDeviceFlag",
    "cnrtSyncDevice",
]

_VERSION = (6, 14, 1)


@runtime_call(0)
def cnrtGetDeviceCount() -> tuple[cnrtRet_t, int]:
    """Gives the number of devices that this process sees."""
    if lost := runtime().connection.lost:
        raise lost.again()
    runtime().ordinal("device", 0)
    return SUCCESS, len(runtime().visible)


@runtime_call()
def cnrtSetDevice(ordinal: int) -> cnrtRet_t:
    """Chooses the device of this thread's later allocations, queues, notifiers and handles."""
    state.set_current(ordinal)
    return SUCCESS


@runtime_call(0)
def cnrtGetDevice() -> tuple[cnrtRet_t, int]:
    """Gives this thread's current device."""
    return SUCCESS, current_ordinal()


@runtime_call()
def cnrtSyncDevice() -> cnrtRet_t:
    """Waits for all of this process's queues on the current device, and reports any fault."""
    device = current_device()
    with observers.waiting_for(device.ordinal):
        device.link.submit(JOIN)
        device.link.ask(device.default_queue.mark)
    return SUCCESS


@runtime_call()
def cnrtDeviceReset() -> cnrtRet_t:
    """Drops this process's memory, queues, queued work and fault on the current device.

    It is also the way to start afresh after a device or the server was lost.
    """
    state.forget_if_lost()
    runtime().reset(current_ordinal())
    return SUCCESS


@runtime_call(0)
def cnrtGetPeerAccessibility(ordinal: int, peerOrdinal: int) -> tuple[cnrtRet_t, int]:
    """Gives 1 for any two different devices."""
    checked = runtime().ordinal
    return SUCCESS, int(checked("ordinal", ordinal) != checked("peerOrdinal", peerOrdinal))


@runtime_call()
def cnrtSetDeviceFlag(flags: int) -> cnrtRet_t:
    """Stores a cnrtDeviceFlags_t, before the current device's first use."""
    flags = member("flags", flags, cnrtDeviceFlags_t)
    if (ordinal := current_ordinal()) in runtime().devices:
        raise Failure(cnrtRet_t.cnrtErrorSetOnActiveProcess, f"device {ordinal} is already in use")
    runtime().flags[ordinal] = flags
    return SUCCESS


@runtime_call(0)
def cnrtGetDeviceFlag() -> tuple[cnrtRet_t, int]:
    """Gives the current device's cnrtDeviceFlags_t."""
    return SUCCESS, runtime().flags.get(current_ordinal(), cnrtDeviceFlags_t.cnrtDeviceScheduleSpin)


def cnrtGetLibVersion() -> tuple[cnrtRet_t, int, int, int]:
    """Gives the version of CNRT that is simulated: major, minor and patch."""
    return SUCCESS, *_VERSION


def cnrtDriverGetVersion() -> tuple[cnrtRet_t, int, int, int]:
    """Gives the same version as cnrtGetLibVersion, as there is no driver."""
    return cnrtGetLibVersion()
