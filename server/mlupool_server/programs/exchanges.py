"""Sends the stages of a run to its queue on a device, and notes the lengths and elements that come back."""

from bisect import bisect_right

from mlupool_proto.encoding import wire
from mlupool_proto.types.errors import Error
from mlupool_proto.types.limits import MAX_READ_BYTES
from mlupool_proto.v1.pool_pb2 import Result, Times
from mlupool_server.programs import commands
from mlupool_server.programs.device_contexts import Queue
from mlupool_server.programs.schedules import Call, Findings, Read, Stage

_TIMED, _SHAPES_ONLY = wire.command(timed=True), wire.command(shapes_only=True)


class Exchange:
    """For each stage: `send` every call, wait for the queue, and `collect`."""

    __slots__ = (
        "_flags",
        "_found",
        "_is_blind",
        "_is_timed",
        "_numbers",
        "allocated",
        "queue",
        "start",
        "times",
    )

    def __init__(self, queue: Queue, found: Findings, is_timed: bool, is_blind: bool) -> None:
        """If it `is_blind`, it hears no lengths or elements, and takes every output to be uncut."""
        self.queue = queue
        self.start = 0
        """Where the stage's range starts in the staging buffer."""
        self.allocated: set[int] = set()
        """The addresses that are still to be freed or stored."""
        self.times: Times | None = None
        self._found = found
        self._is_timed, self._is_blind = is_timed, is_blind
        self._flags = _TIMED * is_timed + _SHAPES_ONLY * is_blind
        self._numbers: list[int] = []
        """For each call of the stage, the number of its first result."""

    def send(self, call: Call, request: memoryview) -> None:
        """Adds a step's commands to the batch. Any inputs that it stages must be there. Raises Refused."""
        queue, checked = self.queue, call.checked
        base, operands = queue.base, []
        for one in call.operands:
            if isinstance(one, int):
                operands.append(commands.operand_at(one, base))
            else:
                operands.append(commands.operand_of(one.read(request)))
        if call.staged_at is None:
            for unused in checked.unused:
                unused.read(request)
        self._numbers.append(queue.asked)
        if call.is_sent:
            staged_at = None if call.staged_at is None else self.start + call.staged_at
            queue.ask(commands.call(queue.context.prepared(checked), operands, staged_at) + self._flags)
            if not checked.is_small:
                queue.context.forget(checked)
            for read in () if self._is_blind else call.reads:
                self._send_read(read)
            for address in call.allocates:
                self.allocated.add(commands.absolute(address, base))
        for address in call.frees:
            self.allocated.remove(base + address)
            queue.free(base + address)

    def collect(self, stage: Stage) -> None:
        """Raises the error of the stage's first step that failed, if any."""
        queue, numbers, self._numbers = self.queue, self._numbers, []
        if loss := queue.context.loss:
            raise loss.again()
        if queue.has_failed:
            raise self._first_error(stage, numbers)
        for call, number in zip(stage.calls, numbers, strict=True):
            if self._is_timed and call.is_sent:
                self._add_times(queue.results[number].times)
            if not call.checked.plan.call.idle:
                self._note(call, number, queue.results)

    def free_rest(self) -> None:
        for address in self.allocated:
            self.queue.free(address)
        self.queue.context.flush()

    def _add_times(self, times: Times) -> None:
        """The waits between steps move `started` on, so that from there to `ended` is the steps' own time."""
        self.times = self.times or Times(arrived=times.arrived)
        self.times.started += times.started - self.times.ended
        self.times.ended = times.ended

    def _send_read(self, read: Read) -> None:
        address = commands.absolute(read.address, self.queue.base)
        for done in range(0, read.size, MAX_READ_BYTES):
            region = {"address": address + done, "size": min(read.size - done, MAX_READ_BYTES)}
            staged_at = None if read.staged_at is None else self.start + read.staged_at + done
            self.queue.ask(wire.command(read={"region": region, "staged_at": staged_at}))

    def _note(self, call: Call, number: int, results: dict[int, Result]) -> None:
        found, plan, index, result = self._found, call.checked.plan, call.index, results[number]
        if call.is_cut:
            shapes = (
                [one.spec.dims for one in plan.returned] if self._is_blind else plan.shapes(result.counts)
            )
            for output, shape in zip(plan.returned, shapes, strict=True):
                found.shapes[index, output.name] = shape
        if self._is_blind:
            return
        staging = self.queue.context.staging.memory
        if call.staged_at is None:
            for place, output in enumerate(call.carried):
                found.data[index, output.name] = result.data[place]
        else:
            start = self.start + call.staged_at
            for output in call.carried:
                stop = start + found.size_of(index, output)
                found.data[index, output.name], start = staging[start:stop], stop
        for output, _, size, staged_at in call.reads:
            whole: bytes | memoryview = b""
            if staged_at is not None:
                whole = staging[self.start + staged_at :]
            elif size:
                whole = results[number + 1].data[0]
            found.data[index, output.name] = whole[: found.size_of(index, output)]
            number += -(-size // MAX_READ_BYTES)

    def _first_error(self, stage: Stage, numbers: list[int]) -> Error:
        queue = self.queue
        failed = min(number for number, result in queue.results.items() if result.HasField("error"))
        call = stage.calls[bisect_right(numbers, failed) - 1]
        self._found.step = call.step.label
        for one in stage.calls:  # The device may have refused to prepare them.
            queue.context.forget(one.checked)
        return call.error(queue.results[failed])
