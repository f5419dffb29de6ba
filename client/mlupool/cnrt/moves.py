"""Gets the bytes from one end of a copy to the other: as one command where it can, or else in chunks."""

from functools import partial

import numpy as np

from mlupool import observers
from mlupool.runtime import host_work
from mlupool.runtime.context import Device, End, Failure, OnDevice, Queue, runtime
from mlupool.transport import transfers
from mlupool.transport.carrier import Rows
from mlupool.transport.link import JOIN
from mlupool.transport.transfers import INLINE_BYTES
from mlupool_proto.encoding import wire
from mlupool_proto.types.cnrt_enums import cnrtRet_t
from mlupool_proto.types.limits import MAX_READ_BYTES, MIB
from mlupool_proto.v1.model_pb2 import TIMING_ONLY
from mlupool_proto.v1.pool_pb2 import Result

_PEER_BYTES = 16 * MIB
_UNREAD_BYTES = 16 * MIB


def after_queues(device: Device, command: bytes) -> Result:
    """Runs a command after all the device's queues, or only the default one if a host function could deadlock."""
    if not host_work.user_functions:
        device.link.submit(JOIN)
    return device.link.ask(command)


def copy_and_wait(target: End, source: End) -> None:
    devices = _devices(target, source)
    if command := _begin(target, source, None):
        result = after_queues(devices.pop(), command)
        if not isinstance(target, OnDevice):
            transfers.store(target, result)
        return
    for device in devices:
        after_queues(device, device.default_queue.mark)
    _copy_now(target, source)


def queue_copy(target: End, source: End, queue: Queue) -> None:
    devices = _devices(target, source)
    if not devices:
        raise Failure(cnrtRet_t.cnrtErrorMemcpyDirectionInvalid, "a copy from host to host cannot be queued")
    within_device = isinstance(target, OnDevice) and len(devices) == 1
    timing_only = runtime().connection.devices[0].timing == TIMING_ONLY
    if timing_only and isinstance(source, OnDevice) and not within_device:
        # The device's own refusal could come after the sync that should have reported it.
        reason = (
            "the pool is timing-only and runs no kernels, so it cannot give the contents of device memory"
        )
        raise Failure(cnrtRet_t.cnrtErrorArgsInvalid, reason)
    if command := _begin(target, source, queue):
        command += wire.command(queue=queue.id)
        if isinstance(target, OnDevice):
            queue.device.link.submit(command)
        else:
            _queue_read(command, target, source, queue)
    else:
        tokens = [] if isinstance(target, OnDevice) else [host_work.host_writers]
        queue.host_work.add(partial(_copy_now, target, source), *tokens)


def _devices(*ends: End) -> set[Device]:
    return {end.device for end in ends if isinstance(end, OnDevice)}


def _begin(target: End, source: End, queue: Queue | None) -> bytes | None:
    """Tells the observers of a copy, and gives the one command that does it, if one can."""
    for observer in observers.active:
        observer.copying(target, source, queue)
    devices = _devices(target, source)
    if len(devices) != 1 or (queue and queue.device not in devices):
        return None
    # A queued step that will write the host buffer must do so before the buffer is read.
    may_read_now = isinstance(source, OnDevice) or not host_work.host_writers
    return _one_command(target, source) if may_read_now else None


def _one_command(target: End, source: End) -> bytes | None:
    """The command for a copy that involves one device, or None if the copy is too large for one."""
    if isinstance(target, OnDevice):
        if isinstance(source, OnDevice):
            regions = {"destination": target.region.to_message(), "source": source.region.to_message()}
            return wire.command(copy=regions)
        return transfers.write_command(target.region, source) if source.size <= _limit(target) else None
    assert isinstance(source, OnDevice)
    return transfers.read_command(source.region) if target.size <= _limit(source) else None


def _limit(end: OnDevice) -> int:
    """The most bytes to copy in one command. Over gRPC it is higher, as chunks would only add round trips there.

    It drops while host work is queued, behind which large commands would fill the flow-control window. It also shrinks
    with each pending read, as results pile up in the stream until some thread waits.
    """
    if end.device.link.carrier.staging:
        return INLINE_BYTES
    room = _UNREAD_BYTES // (1 + len(host_work.host_writers))
    return min(room, INLINE_BYTES if host_work.all_steps else MAX_READ_BYTES)


def _queue_read(command: bytes, target: Rows, source: End, queue: Queue) -> None:
    def store(result: Result) -> None:
        if _is_wanted(target, source):
            transfers.store(target, result)
        host_work.host_writers.discard(store)
        if result.HasField("error"):
            queue.device.link.fail(result.error.reason)

    try:
        host_work.host_writers.add(store)
        queue.device.link.post(command, store, target.size)
    except BaseException:
        host_work.host_writers.discard(store)
        raise
    queue.device.link.throttle()


def _is_wanted(target: End, source: End) -> bool:
    """False if the sanitizer is draining the queues at exit, and this copy's host memory may be gone."""
    return not observers.active or all(observer.may_copy(target, source) for observer in observers.active)


def _copy_now(target: End, source: End) -> None:
    if not _is_wanted(target, source):
        return
    if not isinstance(source, OnDevice):
        if isinstance(target, OnDevice):
            transfers.upload(target.device.link, target.region, source)
        else:
            target[...] = source
    elif not isinstance(target, OnDevice):
        transfers.download(source.device.link, source.region, target)
    elif target.device is source.device and (command := _one_command(target, source)):
        target.device.link.ask(command + wire.command(at_once=True))
    else:
        buffer = np.empty(min(source.region.bytes, _PEER_BYTES), np.uint8)
        for piece in source.region.pieces(_PEER_BYTES):
            part = source.region.part(*piece)
            rows = buffer[: part.bytes].reshape(part.rows, part.size)
            transfers.download(source.device.link, part, rows)
            transfers.upload(target.device.link, target.region.part(*piece), rows)
