"""Device memory and pinned host memory."""

import mmap
from dataclasses import dataclass
from threading import RLock

from mlupool import observers
from mlupool.cnrt.pointers import Pointer, allocation_at, host_bytes, is_address
from mlupool.cnrt.statuses import SUCCESS, runtime_call
from mlupool.runtime.context import Device, Failure, current_device, current_ordinal
from mlupool.transport.link import INSPECT, JOIN, has_failed
from mlupool_proto.declare.values import C_SIZE, POINTER
from mlupool_proto.encoding import wire
from mlupool_proto.host import interrupts
from mlupool_proto.host.addresses import AddressMap
from mlupool_proto.types.cnrt_enums import cnrtMemType_t, cnrtRet_t
from mlupool_proto.types.errors import OutOfMemory, Refused

__all__ = [
    "cnrtFree",
    "cnrtFreeHost",
    "cnrtHostMalloc",
    "cnrtMalloc",
    "cnrtMemGetInfo",
    "cnrtPointerAttributes_t",
    "cnrtPointerGetAttributes",
]

_pinned: AddressMap[memoryview] = AddressMap()
_pinning = RLock()


@dataclass(frozen=True)
class cnrtPointerAttributes_t:
    type: cnrtMemType_t
    device: int
    size: int = 0
    """Of the whole allocation."""
    devicePointer: int | None = None
    hostPointer: Pointer = None
    cacheMode: int = 0
    deviceBasePointer: int | None = None


@runtime_call(None)
def cnrtMalloc(bytes: int) -> tuple[cnrtRet_t, int]:
    """Allocates on the current device. The contents are undefined, but never another context's."""
    size, device = C_SIZE.accept("bytes", bytes), current_device()
    link = device.link
    if size > link.model.memory:
        raise OutOfMemory(f"cannot allocate {size} bytes: the device has {link.model.memory}")
    address = link.addresses.reserve(size)
    link.allocate(address, size, at_once=True)
    try:
        with device.lock:
            device.allocations.add(address, (address, size))
        for observer in observers.active:
            observer.allocated(device, address, size)
    except BaseException:  # A signal handler raised, so the program will never have the pointer.
        _unlist(device, address)
        link.submit_nowait(link.free_if_allocated(address, at_once=True))
        raise
    return SUCCESS, address


@runtime_call()
def cnrtFree(ptr: int | None) -> cnrtRet_t:
    """Waits for the work queued on the allocation's device, and frees it. NULL does nothing."""
    if not (address := POINTER.accept("ptr", ptr)):
        return SUCCESS
    for observer in observers.active:
        observer.freeing(address)
    if (found := allocation_at(address)) and found.start == address:
        link = found.device.link
        try:
            if _unlist(found.device, address):
                link.submit(JOIN)
                link.ask(wire.free(address))
                return SUCCESS
        except BaseException:
            if not has_failed():  # A signal handler raised, perhaps before the free was sent.
                _unlist(found.device, address)
                link.submit_nowait(JOIN)
                link.submit_nowait(link.free_if_allocated(address))
            raise
    reason = f"ptr is {address:#x}, which is not the start of a live allocation"
    raise Failure(cnrtRet_t.cnrtErrorCndrvFuncCall, reason)


def _unlist(device: Device, address: int) -> bool:
    """Takes an allocation out of the device's table, and says whether it was there."""
    with device.lock:
        if is_listed := address in device.allocations.by_start:
            device.allocations.remove(address)
    return is_listed


@runtime_call(0, 0)
def cnrtMemGetInfo() -> tuple[cnrtRet_t, int, int]:
    """Gives the free and total bytes of the current device, which other contexts may share."""
    link = current_device().link
    return SUCCESS, link.ask(INSPECT).free_memory, link.model.memory


@runtime_call(None)
def cnrtHostMalloc(bytes: int) -> tuple[cnrtRet_t, memoryview]:
    """Allocates host memory, as a view of bytes. Any other buffer copies just as fast."""
    size = C_SIZE.accept("bytes", bytes)
    try:
        memory = memoryview(mmap.mmap(-1, max(size, 1), access=mmap.ACCESS_COPY))
    except (OSError, OverflowError):
        interrupts.reraise()
        raise Failure(cnrtRet_t.cnrtErrorSysNoMem, f"the host cannot allocate {size} bytes") from None
    with _pinning:
        _pinned.add(host_address(memory), memory[:size])
    for observer in observers.active:
        observer.allocated(None, host_address(memory), size)
    return SUCCESS, memory[:size]


@runtime_call()
def cnrtFreeHost(ptr: Pointer) -> cnrtRet_t:
    """Frees what cnrtHostMalloc gave, once nothing refers to it. NULL does nothing."""
    if ptr is not None:
        with _pinning:
            if (address := host_address(ptr)) not in _pinned.by_start:
                raise Failure(
                    cnrtRet_t.cnrtErrorCndrvFuncCall, "ptr is not from cnrtHostMalloc, or was freed"
                )
            size = len(_pinned.remove(address))
        for observer in observers.active:
            observer.freed_host(address, size)
    return SUCCESS


@runtime_call(None)
def cnrtPointerGetAttributes(ptr: Pointer) -> tuple[cnrtRet_t, cnrtPointerAttributes_t]:
    """Tells what kind of memory a pointer is in, even from the middle of an allocation."""
    if ptr is None or (is_address(ptr) and not ptr):
        raise Refused("ptr is NULL, but must point to memory")
    if is_address(ptr) and (found := allocation_at(int(ptr))) and int(ptr) - found.start < max(found.size, 1):
        kind, ordinal = cnrtMemType_t.cnrtMemTypeDevice, found.device.ordinal
        return SUCCESS, cnrtPointerAttributes_t(kind, ordinal, found.size, ptr, deviceBasePointer=found.start)
    if not is_address(ptr) and (pinned := pinned_at(host_address(ptr))) is not None:
        kind = cnrtMemType_t.cnrtMemTypeHost
        return SUCCESS, cnrtPointerAttributes_t(kind, current_ordinal(), len(pinned), hostPointer=ptr)
    return SUCCESS, cnrtPointerAttributes_t(cnrtMemType_t.cnrtMemTypeUnregistered, -1)


def pinned_at(address: int) -> memoryview | None:
    """The live cnrtHostMalloc allocation that contains the address, if there is one."""
    with _pinning:
        pinned = _pinned.at_or_below(address)
    return pinned if pinned is not None and address < host_address(pinned) + max(len(pinned), 1) else None


def host_address(buffer: Pointer) -> int:
    return int(host_bytes("ptr", buffer, 0).ctypes.data)
