"""Copies and fills. A blocking one first waits for the device's queues; an asynchronous one runs in its queue."""

from mlupool import observers
from mlupool.cnrt import moves, pointers
from mlupool.cnrt.pointers import Pointer, device_of
from mlupool.cnrt.queues import cnrtQueue_t
from mlupool.cnrt.statuses import SUCCESS, runtime_call
from mlupool.runtime.context import Device, End, Failure, OnDevice, Queue, find_queue, runtime
from mlupool_proto.declare.values import C_INT64, C_SIZE
from mlupool_proto.encoding import wire
from mlupool_proto.types.cnrt_enums import cnrtMemTransDir_t as Direction
from mlupool_proto.types.cnrt_enums import cnrtRet_t

CNRT_MEM_TRANS_DIR_HOST2DEV = Direction.cnrtMemcpyHostToDev
CNRT_MEM_TRANS_DIR_DEV2DEV = Direction.cnrtMemcpyDevToDev
CNRT_MEM_TRANS_DIR_DEV2HOST = Direction.cnrtMemcpyDevToHost
CNRT_MEM_TRANS_DIR_HOST2HOST = Direction.cnrtMemcpyHostToHost
CNRT_MEM_TRANS_DIR_PEER2PEER = Direction.cnrtMemcpyPeerToPeer
CNRT_MEM_TRANS_DIR_NODIR = Direction.cnrtMemcpyNoDirection

__all__ = [
    "CNRT_MEM_TRANS_DIR_DEV2DEV",
    "CNRT_MEM_TRANS_DIR_DEV2HOST",
    "CNRT_MEM_TRANS_DIR_HOST2DEV",
    "CNRT_MEM_TRANS_DIR_HOST2HOST",
    "CNRT_MEM_TRANS_DIR_NODIR",
    "CNRT_MEM_TRANS_DIR_PEER2PEER",
    "cnrtMemcpy",
    "cnrtMemcpy2D",
    "cnrtMemcpy2DAsync",
    "cnrtMemcpyAsync",
    "cnrtMemcpyAsync_V2",
    "cnrtMemcpyAsync_V3",
    "cnrtMemcpyPeer",
    "cnrtMemcpyPeerAsync",
    "cnrtMemset",
    "cnrtMemsetAsync",
]


@runtime_call()
def cnrtMemcpy(dst: Pointer, src: Pointer, bytes: int, dir: Direction | int) -> cnrtRet_t:
    """Copies, and returns when the bytes are there."""
    if both := pointers.linear(dst, src, bytes, dir):
        moves.copy_and_wait(*both)
    return SUCCESS


@runtime_call()
def cnrtMemcpyAsync(
    dst: Pointer, src: Pointer, bytes: int, queue: cnrtQueue_t, dir: Direction | int
) -> cnrtRet_t:
    """Queues a copy. The host buffer belongs to the queue until a sync."""
    found = find_queue(queue)
    if both := pointers.linear(dst, src, bytes, dir):
        moves.queue_copy(*both, found)
    return SUCCESS


cnrtMemcpyAsync_V2 = cnrtMemcpyAsync_V3 = cnrtMemcpyAsync


@runtime_call()
def cnrtMemcpy2D(
    dst: Pointer, dpitch: int, src: Pointer, spitch: int, width: int, height: int, direction: Direction | int
) -> cnrtRet_t:
    """Copies `height` rows of `width` bytes, whose starts are a pitch apart."""
    moves.copy_and_wait(*pointers.pitched(dst, dpitch, src, spitch, width, height, direction))
    return SUCCESS


@runtime_call()
def cnrtMemcpy2DAsync(
    dst: Pointer,
    dpitch: int,
    src: Pointer,
    spitch: int,
    width: int,
    height: int,
    direction: Direction | int,
    queue: cnrtQueue_t,
) -> cnrtRet_t:
    """Queues a copy of rows."""
    moves.queue_copy(*pointers.pitched(dst, dpitch, src, spitch, width, height, direction), find_queue(queue))
    return SUCCESS


@runtime_call()
def cnrtMemcpyPeer(dst: int, dstDev: int, src: int, srcDev: int, bytes: int) -> cnrtRet_t:
    """Copies between two devices, by way of this process."""
    if both := _peers(dst, dstDev, src, srcDev, bytes):
        moves.copy_and_wait(*both)
    return SUCCESS


@runtime_call()
def cnrtMemcpyPeerAsync(
    dst: int, dstDev: int, src: int, srcDev: int, bytes: int, queue: cnrtQueue_t
) -> cnrtRet_t:
    """Queues a copy between two devices."""
    found = find_queue(queue)
    if both := _peers(dst, dstDev, src, srcDev, bytes):
        moves.queue_copy(*both, found)
    return SUCCESS


@runtime_call()
def cnrtMemset(ptr: Pointer, value: int, bytes: int) -> cnrtRet_t:
    """Sets each byte to the low eight bits of `value`, and waits."""
    if size := C_SIZE.accept("bytes", bytes):
        device = device_of("ptr", ptr, size)
        moves.after_queues(device, _fill(device, ptr, value, size, None))
    return SUCCESS


@runtime_call()
def cnrtMemsetAsync(ptr: Pointer, value: int, bytes: int, queue: cnrtQueue_t) -> cnrtRet_t:
    """Queues a fill."""
    found = find_queue(queue)
    if size := C_SIZE.accept("bytes", bytes):
        _check_device("ptr", device_of("ptr", ptr, size), "queue's device", found.device.ordinal)
        found.device.link.submit(_fill(found.device, ptr, value, size, found) + wire.command(queue=found.id))
    return SUCCESS


def _fill(device: Device, ptr: Pointer, value: int, size: int, queue: Queue | None) -> bytes:
    byte = C_INT64.accept("value", value) & 0xFF
    for observer in observers.active:
        observer.filling(device, int(ptr), size, queue)
    return wire.command(fill={"address": ptr, "size": size, "value": byte})


def _peers(dst: int, dstDev: int, src: int, srcDev: int, size: int) -> tuple[End, End] | None:
    claimed = [runtime().ordinal("dstDev", dstDev), runtime().ordinal("srcDev", srcDev)]
    both = pointers.linear(dst, src, size, Direction.cnrtMemcpyPeerToPeer)
    for name, end, ordinal in zip(("dst", "src"), both or (), claimed, strict=False):
        assert isinstance(end, OnDevice)
        _check_device(name, end.device, f"{name}Dev", ordinal)
    return both


def _check_device(name: str, device: Device, other: str, ordinal: int) -> None:
    if device.ordinal != ordinal:
        raise Failure(
            cnrtRet_t.cnrtErrorDevice, f"{name} is on device {device.ordinal}, but {other} is {ordinal}"
        )
