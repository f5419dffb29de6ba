"""MLUPOOL_TRACE: what each queue did and when, in the JSON trace format that Perfetto opens."""

import json
import os
import time
from itertools import count
from threading import RLock, Thread
from typing import NamedTuple

from mlupool.observers import Observer
from mlupool.tools.recording.commands import ACTIONS, Launches
from mlupool.tools.recording.destination import Destination, once
from mlupool.tools.recording.interceptor import Interceptor
from mlupool.transport.carrier import Carrier, Reply
from mlupool_proto.host import interrupts
from mlupool_proto.types.limits import DEFAULT_QUEUE
from mlupool_proto.types.models import Model
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import AttachResponse, Command, Result
from mlupool_proto.v1.recording_pb2 import Sent

_OPENING = b'{"displayTimeUnit":"ns","traceEvents":['
_ENDING = b"\n]}\n"
_FIRST_TICKET = 1 << 63  # Above any of the link's own.
_OUTSIDE = -1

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
    details: str
    """Members of a JSON object, each with its comma."""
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
        self._tickets = count(_FIRST_TICKET)
        self._steps: dict[int, _Step] = {}
        self._holds: dict[int, tuple[_Step, int]] = {}
        self._tracks: dict[int, _Track] = {}
        self._drawing = RLock()
        self._offset: int | None = None
        """The nanoseconds to add to a device's time to get this host's."""
        timeline.add([_naming("process_name", self._id, 0, name)])
        # A device stalls if its results go unread, so a thread reads them, by waiting for a reply that `close` gives.
        self._closed = Reply(0, None)
        Thread(target=self.inbox.wait, args=[self._closed], name="mlupool-timeline", daemon=True).start()

    def outgoing(self, batch: Sent, number: int) -> None:
        now = time.monotonic_ns()
        for command in batch.commands:
            action = command.WhichOneof("action")
            if launched := self._launches.follow(command, action):
                checked = launched.checked
                step = _Step(
                    checked.call.c_name, "launch", launched.queue, f'"tensors":"{checked.shapes}",', now
                )
            elif action in _NAMES:
                queue = _OUTSIDE if command.at_once else command.queue
                category = "order" if action in _ORDERING else "copy"
                step = _Step(_NAMES[action], category, queue, _size(command), now)
            elif action == "allocate" and (size := len(command.allocate.data)):
                step = _Step(_NAMES["write"], "copy", command.queue, f'"bytes":{size},', now)
            else:
                if action == "release" and (hold := self._holds.pop(command.release, None)):
                    self._draw([(hold[0], hold[1], now, "")])
                continue
            if not command.ticket:
                command.ticket, command.unasked = next(self._tickets), True
            command.timed = True
            self._steps[command.ticket] = step

    def incoming(self, response: AttachResponse) -> None:
        now, slices = time.monotonic_ns(), []
        for result in response.results:
            if (step := self._steps.pop(result.ticket, None)) is None:
                continue
            if result.HasField("error"):
                slices.append((step, now, now, f'"error":{json.dumps(result.error.reason)},'))
            elif result.HasField("times"):
                slices.append(self._timed(step, result, now))
            elif step.name == _NAMES["hold"]:
                self._holds[result.ticket] = step, now
        if slices:
            self._draw(slices)

    def close(self) -> None:
        self._closed.result = Result()
        super().close()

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
                events.append(
                    f'{{"ph":"X","name":"{step.name}","cat":"{step.category}","pid":{self._id},"tid":{track.id},'
                    f'"ts":{start / 1000},"dur":{(end - start) / 1000},"args":{{{(step.details + details)[:-1]}}}}}'
                )
        self._timeline.add(events)


def _size(command: Command) -> str:
    regions = command.write.region, command.read.region, command.copy.source
    size = command.fill.size or max(Region.from_message(region).bytes for region in regions)
    return f'"bytes":{size},' if size else ""


def _naming(what: str, process: int, thread: int, name: str) -> str:
    return json.dumps({"ph": "M", "name": what, "pid": process, "tid": thread, "args": {"name": name}})
