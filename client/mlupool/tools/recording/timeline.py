"""MLUPOOL_TRACE: what each queue did and when, in the JSON trace format that Perfetto opens."""

import json
import os
import time
from functools import lru_cache, partial
from itertools import count
from threading import RLock
from typing import NamedTuple

from mlupool.observers import Observer
from mlupool.tools.recording.commands import ACTIONS, CheckedLaunch, Launches, deduced_operator, is_deduced
from mlupool.tools.recording.destination import Destination, once
from mlupool.tools.recording.interceptor import Interceptor
from mlupool.transport.carrier import Carrier
from mlupool_proto.host import interrupts
from mlupool_proto.types.limits import DEFAULT_QUEUE
from mlupool_proto.types.models import Model
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.launch_pb2 import Launch
from mlupool_proto.v1.pool_pb2 import AttachResponse, Command, Result
from mlupool_proto.v1.recording_pb2 import Sent

_OPENING = b'{"displayTimeUnit":"ns","traceEvents":['
_ENDING = b"\n]}\n"
_FIRST_TICKET = 1 << 63  # Above any of the link's own.
_OUTSIDE = -1
_REMEMBERED_LAUNCHES = 1024

_NAMES = ACTIONS | {"wait_for": "wait for notifier", "hold": "host work"}
_ORDERING = ("mark", "wait_for", "hold")


class Timeline(Observer):
    """The trace file. It is valid JSON after every write, so a program that is killed leaves one that opens."""

    def __init__(self, path: str) -> None:
        self._destination = Destination("MLUPOOL_TRACE", path)
        self.started = time.monotonic_ns()
        self.ids = count(1)
        """For processes and threads, which in the trace stand for devices and queues."""
        self._size = 0
        self._writing = RLock()
        self._append(_OPENING)

    def intercept(self, carrier: Carrier, device: int, model: Model) -> Carrier:
        return _Interceptor(carrier, self, f"device {device} ({model.name})", model)

    def add(self, events: list[str]) -> None:
        with self._writing:
            self._append((("\n" if self._size == len(_OPENING) else ",\n") + ",\n".join(events)).encode())

    def _append(self, text: bytes) -> None:
        if self._destination.failed:
            return
        try:
            if os.pwrite(self._destination.file.fileno(), text + _ENDING, self._size) < len(text + _ENDING):
                self._destination.fail("the disk is full")
            self._size += len(text)
        except OSError as error:
            interrupts.reraise()
            self._destination.fail(error.strerror)


start = once(Timeline)


class _Step(NamedTuple):
    name: str
    category: str
    queue: int
    details: str | None
    """Members of a JSON object, each with its comma. None if only the result will tell them."""
    sent: int


class _Track:
    def __init__(self, id: int) -> None:
        self.id = id
        self.free_at = 0


class _Interceptor(Interceptor):
    """Asks the device for each step's times, with a ticket of its own where the program has none."""

    def __init__(self, inner: Carrier, timeline: Timeline, name: str, model: Model) -> None:
        super().__init__(inner)
        self._timeline = timeline
        self._id = next(timeline.ids)
        self._launches = Launches(model)
        self._deduced_tensors = lru_cache(_REMEMBERED_LAUNCHES)(partial(_deduced_tensors, model))
        self._tickets = count(_FIRST_TICKET)
        self._steps: dict[int, _Step] = {}
        self._holds: dict[int, tuple[_Step, int]] = {}
        self._tracks: dict[int, _Track] = {}
        self._drawing = RLock()
        self._offset: int | None = None
        """The nanoseconds to add to a device's time to get this host's."""
        timeline.add([_naming("process_name", self._id, 0, name)])

    def outgoing(self, batch: Sent, number: int) -> None:
        now = time.monotonic_ns()
        for command in batch.commands:
            action = command.WhichOneof("action")
            if launched := self._launches.follow(command, action):
                checked = launched.checked
                step = _Step(checked.call.c_name, "launch", launched.queue, _tensors(checked), now)
            elif action == "call" and (operator := deduced_operator(command)):
                command.call.deduce.reports_launch = True
                step = _Step(operator.c_name, "launch", command.queue, None, now)
            elif action in _NAMES:
                queue = _OUTSIDE if command.at_once else command.queue
                category = "order" if action in _ORDERING else "copy"
                step = _Step(
                    _NAMES[action], category, queue, None if is_deduced(command) else _size(command), now
                )
            elif action == "allocate" and (size := len(command.allocate.data)):
                step = _Step(_NAMES["write"], "copy", command.queue, _bytes(size), now)
            else:
                if action == "release" and (hold := self._holds.pop(command.release, None)):
                    self._draw([(hold[0], hold[1], now, "")])
                continue
            self.ensure_ticket(command, next(self._tickets))
            command.timed = True
            self._steps[command.ticket] = step

    def incoming(self, response: AttachResponse) -> None:
        now, slices = time.monotonic_ns(), []
        for result in response.results:
            if (step := self._steps.pop(result.ticket, None)) is None:
                continue
            if step.details is None:
                step = step._replace(details=self._details_in(result))
            if result.HasField("error"):
                slices.append((step, now, now, f'"error":{json.dumps(result.error.reason)},'))
            elif result.HasField("times"):
                slices.append(self._timed(step, result, now))
            elif step.name == _NAMES["hold"]:
                self._holds[result.ticket] = step, now
        if slices:
            self._draw(slices)

    def _details_in(self, result: Result) -> str:
        if result.HasField("launch"):
            return self._deduced_tensors(result.launch.SerializeToString())
        return _bytes(sum(map(len, result.data)))

    def _timed(self, step: _Step, result: Result, now: int) -> tuple[_Step, int, int, str]:
        times = result.times
        if self._offset is None:
            same_clock = step.sent <= times.arrived and times.ended <= now
            self._offset = 0 if same_clock else (step.sent + now - times.arrived - times.ended) // 2
        queued = f'"queued_us":{(times.started - times.arrived) / 1000},'
        return step, times.started + self._offset, times.ended + self._offset, queued

    def _draw(self, slices: list[tuple[_Step, int, int, str]]) -> None:
        events = []
        with self._drawing:
            for step, start, end, details in slices:
                if (track := self._tracks.get(step.queue)) is None:
                    track = self._tracks[step.queue] = _Track(next(self._timeline.ids))
                    name = {DEFAULT_QUEUE: "default queue", _OUTSIDE: "bulk copies"}.get(step.queue)
                    events.append(_naming("thread_name", self._id, track.id, name or f"queue {step.queue}"))
                # Perfetto drops a slice that overlaps its neighbour, as one timed by this host could.
                start = max(start - self._timeline.started, track.free_at)
                track.free_at = end = max(end - self._timeline.started, start)
                members = (step.details or "") + details
                events.append(
                    f'{{"ph":"X","name":"{step.name}","cat":"{step.category}","pid":{self._id},"tid":{track.id},'
                    f'"ts":{start / 1000},"dur":{(end - start) / 1000},"args":{{{members[:-1]}}}}}'
                )
        self._timeline.add(events)


def _tensors(checked: CheckedLaunch | None) -> str:
    return f'"tensors":"{checked.shapes}",' if checked else ""


def _deduced_tensors(model: Model, launch: bytes) -> str:
    return _tensors(CheckedLaunch.of(Launch.FromString(launch), model, on_arrays=True))


def _size(command: Command) -> str:
    regions = command.write.region, command.read.region, command.copy.source
    return _bytes(command.fill.size or max(Region.from_message(region).bytes for region in regions))


def _bytes(size: int) -> str:
    return f'"bytes":{size},' if size else ""


def _naming(what: str, process: int, thread: int, name: str) -> str:
    return json.dumps({"ph": "M", "name": what, "pid": process, "tid": thread, "args": {"name": name}})
