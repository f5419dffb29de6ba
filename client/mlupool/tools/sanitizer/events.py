"""The sanitizer as an `Observer`, which hands each event to the checkers. None waits for a device under the lock."""

import atexit
import os
import struct
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import RLock
from weakref import WeakKeyDictionary

import numpy as np

from mlupool.observers import UNOBSERVED, Launch, Observer, Scope
from mlupool.runtime import host_work
from mlupool.runtime.context import Device, End, Queue, Runtime
from mlupool.tools.sanitizer import exits
from mlupool.tools.sanitizer.allocations import Step
from mlupool.tools.sanitizer.callers import caller
from mlupool.tools.sanitizer.device_memory import DeviceMemory, Located, overwrites_only_outputs
from mlupool.tools.sanitizer.exit_drain import ExitDrain
from mlupool.tools.sanitizer.host_memory import HostMemory
from mlupool.tools.sanitizer.leaks import Leaks
from mlupool.tools.sanitizer.operands import Footprint, OperandAt, Role, block, rows
from mlupool.tools.sanitizer.order import Awaited, Clock, Order, Strand
from mlupool.tools.sanitizer.reports import Reports
from mlupool.tools.sanitizer.spans import Spans
from mlupool.transport.link import Link
from mlupool_proto.declare import Operator
from mlupool_proto.encoding import wire
from mlupool_proto.types.errors import Error, Fault, Refused, Unavailable
from mlupool_proto.v1.pool_pb2 import CAUSE_FAULT, Result


class Sanitizer(Observer):
    def __init__(self) -> None:
        self.reports = Reports()
        self.exit_drain = ExitDrain(self.reports)
        self._device_memory = DeviceMemory(self.reports)
        self._host_memory = HostMemory(self.reports)
        self._leaks = Leaks()
        self._lock = RLock()
        self._order = Order()
        self._footprints: WeakKeyDictionary[Operator, Footprint] = WeakKeyDictionary()
        self._has_warned = False
        self._process: int | None = os.getpid()

    # Lifetimes

    def connected(self, runtime: Runtime) -> None:
        self.exit_drain.runtime = runtime
        atexit.register(self.exit_drain.finish)  # Handlers run in reverse, so before the connection closes.

    def created(self, thing: Hashable, device: Device | None = None) -> None:
        with self._lock:
            self._leaks.add(thing, type(thing).__name__, caller(), device.ordinal if device else None)

    def destroyed(self, thing: Hashable) -> None:
        with self._lock:
            self._leaks.discard(thing)

    def allocated(self, device: Device | None, address: int, size: int) -> None:
        with self._lock:
            if device:
                self._device_memory.allocate(device.ordinal, address, size, caller())
            else:
                self._leaks.add(address, "host allocation", caller(), None)

    def freeing(self, address: int) -> None:
        with self._lock:
            self._device_memory.free(address, caller())

    def freed_host(self, address: int, size: int) -> None:
        with self._lock:
            self._leaks.discard(address)
            self._host_memory.free(Spans(address, address + size), caller())

    def reset(self, device: Device) -> None:
        with self._lock:
            self._see(self._order.clock(device.ordinal))
            self._leaks.reset(device.ordinal)
            resetter = caller()
            for allocation in self._device_memory.live():
                if allocation.device == device.ordinal:
                    self._device_memory.drop(allocation, resetter)

    def failed(self, error: Exception) -> None:
        if isinstance(error, Error) and not isinstance(error, Refused):
            self.exit_drain.returned_faults.add(error.reason)

    def may_copy(self, target: End, source: End) -> bool:
        return self.exit_drain.may_copy(target, source)

    def c_program_exiting(self) -> bool:
        # A host function that is still queued may read what a copy brings, so the program must have kept that.
        self.exit_drain.host_memory_is_gone = not host_work.user_functions
        return self.finish()

    def finish(self) -> bool:
        """Ends the checks, and says whether there were errors. Only the first call does, and none in a fork."""
        if self._process != os.getpid():
            return False
        self.exit_drain.finish()
        with self._lock:
            self._process = None
            self._leaks.report(self.reports, self._device_memory.live())
            self.reports.sum_up()
        return bool(self.reports.counts["error"])

    # Order

    def placed(self, notifier: Hashable, queue: Queue) -> None:
        with self._lock:
            self._order.placements[notifier] = self._order.strand(queue).now()

    def queued_wait(self, notifier: Hashable, queue: Queue) -> None:
        with self._lock:
            self._step(queue).strand.wait_for(self._order.placements.get(notifier, {}))

    @contextmanager
    def waiting_for(self, awaited: Awaited) -> Iterator[None]:
        with self._lock:
            clock = self._order.clock(awaited)
        try:
            yield
        except (Fault, Unavailable):  # After either, no queued work runs.
            self._see(clock)
            raise
        self._see(clock)

    def queued_host_function(self, queue: Queue) -> Scope:
        """A running host function may signal other threads, so it counts as the host seeing the earlier work end."""
        with self._lock:
            return self._in_host_function(self._order.strand(queue).now())

    @contextmanager
    def _in_host_function(self, clock: Clock) -> Iterator[None]:
        self._see(clock)
        with self.exit_drain.host_function():
            yield

    # Work

    def resolving(self, name: str, pointer: int, size: int) -> None:
        """Reports a bad pointer here, as the copy or fill is then refused and gives no event of its own."""
        operand = block(name, Role.INPUT if name == "src" else Role.OUTPUT, size)
        with self._lock:
            self._device_memory.locate(Step(caller(), self._order.host, 0), OperandAt(operand, pointer))

    def copying(self, target: End, source: End, queue: Queue | None) -> None:
        watch = bool(queue) and not host_work.user_functions
        ends = {"src": (Role.INPUT, source), "dst": (Role.OUTPUT, target)}
        devices = [end.device for end in (target, source) if not isinstance(end, np.ndarray)]
        with self._lock, self._transfer(queue, devices) as step:
            placed = []
            for name, (role, end) in ends.items():
                if isinstance(end, np.ndarray):
                    self._host_memory.use(step, name, role, end, watch=watch)
                else:
                    placed.append(OperandAt(rows(name, role, end.region), end.region.address))
            self._device_memory.use(self._locate(step, placed))

    def filling(self, device: Device, pointer: int, size: int, queue: Queue | None) -> None:
        placed = OperandAt(block("ptr", Role.OUTPUT, size), pointer)
        with self._lock, self._transfer(queue, [device]) as step:
            self._device_memory.use(self._locate(step, [placed]))

    def wants(self, operator: type[Operator]) -> bool:
        return True

    def launching(self, launch: Launch) -> Scope:
        """Until a launch has made NaN or infinity, each goes as a `watch`, so the device looks for them."""
        call, queue = launch.call, launch.queue
        pointers = call.addresses(launch.values)
        with self._lock:
            if (footprint := self._footprints.get(call)) is None:
                footprint = self._footprints[call] = Footprint(call)
            placed = footprint.place(dict(zip(call.pointers, pointers, strict=True)))
            located = self._locate(self._step(queue), placed, queue.device.ordinal)
            for operand, needed in footprint.shortfalls:
                self._device_memory.short_workspace(located, operand, needed)
            inputs_watched = overwrites_only_outputs(located)
            self._device_memory.use(located, footprint.in_place)
        if launch.prepared_id and not self._has_warned:
            words = struct.pack(f"<{2 + len(pointers)}Q", launch.prepared_id, queue.id, *pointers)
            command = wire.command(watch={"relaunch": words, "inputs_watched": inputs_watched})
            launch.send = partial(self._watch, queue.device.link, command, located)
        return UNOBSERVED

    def _watch(self, link: Link, command: bytes, located: list[Located]) -> None:
        link.post(command, partial(self._watched, link, located))
        link.throttle()

    def _watched(self, link: Link, located: list[Located], result: Result) -> None:
        if result.HasField("error") and result.error.cause != CAUSE_FAULT:
            # Without our ticket this error would have become the context's sticky fault, so it still must.
            link.fail(result.error.reason)
        for allocation, use in located if result.not_finite else ():
            if use.operand.name == result.not_finite and not self._has_warned:
                self._has_warned = True
                sentence = f"{use}, {use.spans} of {allocation.name}, with NaN or infinity from finite inputs"
                self.reports.warning("not finite", sentence, use.step.caller, allocation)

    def _locate(self, step: Step, placed: Iterable[OperandAt], device: int | None = None) -> list[Located]:
        return [found for one in placed if (found := self._device_memory.locate(step, one, device))]

    def _step(self, queue: Queue) -> Step:
        return _advance(self._order.busy(queue))

    @contextmanager
    def _transfer(self, queue: Queue | None, devices: Iterable[Device]) -> Iterator[Step]:
        """The step of a copy or a fill. A blocking one follows only the default queues, as CNRT promises no more."""
        if queue:
            yield self._step(queue)
            return
        for device in devices:
            self._order.host.wait_for(self._order.strand(device.default_queue).now())
        yield _advance(self._order.host)
        self._see(self._order.host.now())

    def _see(self, clock: Clock) -> None:
        with self._lock:
            self._order.see(clock)
            self._host_memory.release_ended()


def start() -> Sanitizer:
    sanitizer = Sanitizer()
    exits.fail_if(sanitizer.finish)
    return sanitizer


def _advance(strand: Strand) -> Step:
    strand.steps += 1
    return Step(caller(), strand, strand.steps)
