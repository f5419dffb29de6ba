"""The process's one context, which the first call that needs a device opens, and each thread's current device."""

import os
import sys
import threading
from collections.abc import Callable
from typing import NamedTuple

from mlupool import observers, variables
from mlupool.runtime.host_work import HostWork
from mlupool.runtime.visible import visible_devices
from mlupool.transport import forks
from mlupool.transport.carrier import Rows
from mlupool.transport.connection import Connection
from mlupool.transport.link import Link
from mlupool_proto.declare.values import C_INT
from mlupool_proto.encoding import wire
from mlupool_proto.host.addresses import AddressMap
from mlupool_proto.host.interrupts import suppress
from mlupool_proto.types.cnrt_enums import cnrtRet_t
from mlupool_proto.types.errors import Error, Refused, Unavailable
from mlupool_proto.types.limits import DEFAULT_QUEUE, FIRST_QUEUE, MAX_QUEUES
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Result, Welcome

PER_THREAD, LEGACY = 1, 2

_CREATE_HANDLE = wire.command(create_handle={})
_DESTROY_HANDLE = wire.command(destroy_handle={})


class Failure(Exception):
    """A refusal that has a CNRT code of its own."""

    def __init__(self, code: cnrtRet_t, reason: str) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason


class Queue:
    """A cnrtQueue_t."""

    __slots__ = ("__weakref__", "device", "host_work", "id", "link", "mark", "priority")

    def __init__(self, device: "Device", id: int, priority: int = 0) -> None:
        self.device = device
        self.id = id
        self.priority = priority
        self.link: Link = device.link
        """Deleted when the queue is destroyed, so a repeated launch gets AttributeError and needs no check."""
        self.mark = wire.command(queue=id, mark={})
        self.host_work = HostWork(device.link, id)

    def wait_for(self, command: bytes) -> Result:
        """Runs one of this queue's commands and waits for it, and so for all the work before it."""
        with observers.waiting_for(self):
            return self.device.link.ask(command)


class Device:
    """What the context holds on one device, until a reset."""

    def __init__(self, ordinal: int, link: Link, welcome: Welcome) -> None:
        self._counts_queues, self._counts_handles = welcome.counts_queues, welcome.counts_handles
        self.ordinal = ordinal
        self.link = link
        self.lock = threading.RLock()
        """Guards `allocations` and `queues`."""
        self.allocations: AddressMap[tuple[int, int]] = AddressMap()
        """The start and the size of each."""
        self.queues: set[Queue] = set()
        self.default_queue = Queue(self, DEFAULT_QUEUE)
        self._per_thread = threading.local()

    def create_queue(self, priority: int) -> Queue:
        with self.lock:
            if len(self.queues) >= MAX_QUEUES:
                raise Failure(
                    cnrtRet_t.cnrtErrorNoMem, f"the device has {MAX_QUEUES} queues, which is the limit"
                )
            queue = Queue(self, FIRST_QUEUE + next(self.link.ids), priority)
            self.queues.add(queue)
        try:
            self._make(wire.command(queue=queue.id, create_queue={"priority": priority}), self._counts_queues)
        except Error:
            with self.lock:
                self.queues.discard(queue)
            raise
        return queue

    def destroy_queue(self, queue: Queue, *, may_wait: bool = False) -> None:
        with self.lock:
            if queue not in self.queues:
                return
            self.queues.remove(queue)
            del queue.link
        self._end(wire.command(queue=queue.id, destroy_queue={}), may_wait and self._counts_queues)

    def create_handle(self) -> None:
        self._make(_CREATE_HANDLE, self._counts_handles)

    def destroy_handle(self) -> None:
        self._end(_DESTROY_HANDLE, self._counts_handles)

    def queue(self, queue: object) -> Queue:
        """Resolves a cnrtQueue_t. NULL, cnrtQueueLegacy and cnrtQueuePerThread name queues of this device."""
        if isinstance(queue, Queue):
            return live_queue(queue)
        if queue is None or (isinstance(queue, int) and queue in (DEFAULT_QUEUE, LEGACY)):
            return self.default_queue
        if isinstance(queue, int) and queue == PER_THREAD:
            if not hasattr(self._per_thread, "owner"):
                self._per_thread.owner = _Owner(self.create_queue(0))
            owned: Queue = self._per_thread.owner.queue
            return owned
        raise Failure(cnrtRet_t.cnrtErrorInvalidResourceHandle, f"queue is {queue!r:.80}, which is no queue")

    def _make(self, command: bytes, is_limited: bool) -> None:
        """Creates a queue or a handle. Waits only if the tenant has a limit on those, so that the device may refuse."""
        if is_limited:
            self.link.ask(command)
        else:
            self.link.check()
            self.link.submit_nowait(command)

    def _end(self, command: bytes, is_limited: bool) -> None:
        """Destroys a queue or a handle. Under a limit it waits, so that other contexts can use the slot at once."""
        with suppress(Error):  # A context that is lost holds nothing.
            self._make(command, is_limited)


class OnDevice(NamedTuple):
    device: Device
    region: Region


End = OnDevice | Rows
"""The source or the destination of a copy."""


class _Owner:
    """Holds a thread's cnrtQueuePerThread in thread-local storage, and so destroys it when the thread ends."""

    def __init__(self, queue: Queue) -> None:
        self.queue = queue
        self._process = os.getpid()

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        # At exit this module's globals may be gone, and in a forked child a thread that is gone may hold a lock.
        if not is_exiting() and self._process == os.getpid():
            self.queue.device.destroy_queue(self.queue)


def live_queue(queue: Queue) -> Queue:
    if not hasattr(queue, "link"):
        raise Failure(
            cnrtRet_t.cnrtErrorInvalidResourceHandle, "queue was destroyed, or its device was reset"
        )
    return queue


class Runtime:
    """The connection, and the devices that this process sees through it."""

    def __init__(self) -> None:
        self.connection = Connection()
        self.visible = visible_devices([device.uuid for device in self.connection.devices])
        """For each of this process's ordinals, the pool's."""
        self.devices: dict[int, Device] = {}
        """By ordinal. A device is added at its first use, and removed by a reset."""
        self.flags: dict[int, int] = {}
        for observer in observers.active:
            observer.connected(self)

    def ordinal(self, name: str, value: int) -> int:
        ordinal: int = C_INT.accept(name, value)
        if not self.visible:
            raise Unavailable("MLU_VISIBLE_DEVICES or CN_VISIBLE_DEVICES hides every device")
        if not 0 <= ordinal < len(self.visible):
            reason = f"{name} is {ordinal}, but the devices are 0 to {len(self.visible) - 1}"
            raise Failure(cnrtRet_t.cnrtErrorDeviceInvalid, reason)
        return ordinal

    def device(self, ordinal: int) -> Device:
        if (device := self.devices.get(ordinal)) is None:
            with _lock:
                if (device := self.devices.get(ordinal)) is None:
                    link = self.connection.link(self.visible[self.ordinal("the current device", ordinal)])
                    device = self.devices[ordinal] = Device(ordinal, link, self.connection.welcome)
        return device

    def reset(self, ordinal: int) -> None:
        with _lock:
            if device := self.devices.pop(ordinal, None):
                device.link.end(Refused("the device was reset"))
                for observer in observers.active:
                    observer.reset(device)
                device.queues.add(device.default_queue)  # Only a reset destroys it.
                for queue in list(device.queues):
                    device.destroy_queue(queue)


class _Current(threading.local):
    ordinal: int | None = None


_current = _Current()
_lock = threading.RLock()
_runtime: Runtime | None = None


def _forget_parents() -> None:
    """A forked child opens a context of its own at its first call. The parent's queues and handles give errors."""
    global _lock, _runtime
    _lock, _runtime = threading.RLock(), None


forks.in_child(_forget_parents)


def runtime() -> Runtime:
    global _runtime
    if _runtime is None:
        with _lock:
            _runtime = _runtime or Runtime()
    return _runtime


def forget_if_lost() -> None:
    """Drops a lost connection, so the next call reconnects. Only a reset may: the program must expect the loss."""
    global _runtime
    with _lock:
        if _runtime and _runtime.connection.lost:
            for ordinal in list(_runtime.devices):
                _runtime.reset(ordinal)
            _runtime.connection.close()
            _runtime = None


def forget_repeats() -> None:
    """Takes the next launch of every kind off the fast path. It never connects."""
    for device in list(_runtime.devices.values()) if _runtime else ():
        device.link.prepared.clear()


def current_ordinal() -> int:
    if _current.ordinal is None:
        default = variables.text("CNRT_DEFAULT_DEVICE") or "0"
        if not default.isdecimal():
            raise Failure(
                cnrtRet_t.cnrtErrorDeviceInvalid, f"CNRT_DEFAULT_DEVICE is {default!r}, not an ordinal"
            )
        _current.ordinal = runtime().ordinal("CNRT_DEFAULT_DEVICE", int(default))
    return _current.ordinal


def chosen_ordinal() -> int:
    """The thread's device, or 0 before it has one. It never connects."""
    return _current.ordinal or 0


def set_current(ordinal: int) -> None:
    _current.ordinal = runtime().ordinal("ordinal", ordinal)


def current_device() -> Device:
    return runtime().device(current_ordinal())


def find_queue(queue: object) -> Queue:
    return live_queue(queue) if isinstance(queue, Queue) else current_device().queue(queue)
