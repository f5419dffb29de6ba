"""Runs a *series*: tiny programs that follow each other in a stream's message, and differ only in elements and id.

A `Run` for each would cost the front several times what their kernels cost the device. A series has one queue, and
fills each command and response into a format.
"""

from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from mlupool_devices.launching.signatures import Signature
from mlupool_proto.encoding import wire
from mlupool_proto.types.errors import Error
from mlupool_server.contexts.placement import Slot
from mlupool_server.programs import commands, responses
from mlupool_server.programs.elements import Elements
from mlupool_server.programs.reading import Program, Progress, Reader
from mlupool_server.programs.runs import Origin
from mlupool_server.programs.schedules import Schedule
from mlupool_server.rpcs import Refusal

_LONGEST = 32
_RESPONSES_FIELD = 1  # Of RunStreamResponse.
_NO_ID = slice(0, 0)


class _Formats(NamedTuple):
    """What all the programs of a series share."""

    schedule: Schedule
    sizes: tuple[int, ...]
    """For each operand, the bytes that come with it."""
    cut: Callable[[memoryview], tuple[memoryview, ...]]
    """Gives a request's id field, then those bytes, and last nothing."""
    response: bytes
    """An entry of RunStreamResponse, less the id field and each output's elements."""


def _formats(program: Program, schedule: Schedule) -> _Formats | None:
    """None unless it is one tiny step, whose tensors all travel as `data` inside the command and its result."""
    call, *others = schedule.first.calls
    plan, carried = call.checked.plan, [one for one in call.operands if isinstance(one, Elements)]
    if (
        others
        or call.staged_at is not None
        or call.is_cut
        or call.allocates
        or call.checked.unused
        or plan.call.idle
        or program.timeout_seconds
        or not program.is_packed
        or any(one.cast_to is not None for one in carried)
        or [name for _, (_, name) in schedule.returned] != [one.name for one in call.carried]
        or not Signature(plan.call).tiny
    ):
        return None
    start, id_field = call.step.start, program.id_field or _NO_ID
    places = [slice(start + one.runs[0].start, start + one.runs[0].stop) for one in carried]
    heads = [
        responses.head(number, output.spec.dtype, output.spec.dims, True)
        for (number, _), output in zip(schedule.returned, call.carried, strict=True)
    ]
    size = id_field.stop - id_field.start + sum(map(len, heads)) + schedule.response_bytes
    response = commands.format_around([wire.opening(_RESPONSES_FIELD, size), *heads, b""])
    sizes = tuple(one.size if isinstance(one, Elements) else 0 for one in call.operands)
    return _Formats(schedule, sizes, itemgetter(id_field, *places, _NO_ID), response)


class Series:
    def __init__(
        self, origin: Origin, slot: Slot, program: Program, formats: _Formats, requests: list[memoryview]
    ) -> None:
        self.length = len(requests)
        self.held_bytes = len(requests) * formats.schedule.held_bytes
        self._parts: list[tuple[memoryview, ...]] = list(map(formats.cut, requests))
        """For each program, its id field first."""
        self._program = program
        self._call = formats.schedule.first.calls[0]
        self._origin = origin
        self._slot = slot
        self._formats = formats

    def progress(self, index: int) -> Progress:
        """Names one of its programs in the answer to a failure."""
        progress = Progress()
        progress.program, progress.step = self._program, self._call.step.label
        progress.id_field = bytes(self._parts[index][0])
        return progress

    async def run(self) -> list[bytes | Error]:
        """Gives each program's entry of RunStreamResponse, or its step's error. Raises what befalls them all."""
        stock, slot, formats = self._origin.stock, self._slot, self._formats
        slot.one_shots += self.length
        queue = None
        try:
            context = await stock.shared(slot.device)
            queue = await context.take_queue()
            queue.stops_at_failure = False
            command = commands.call_format(queue.id, context.prepared(self._call.checked), formats.sizes)
            queue.ask_each(command, [one[1:-1] for one in self._parts])
            context.flush()
            await queue.answered()
            if context.loss:
                raise context.loss.again()
            if queue.has_failed:
                context.forget(self._call.checked)  # The device may have refused to prepare it.
            outcomes: list[bytes | Error] = []
            for number, parts in enumerate(self._parts):
                result = queue.results[number]
                if queue.has_failed and result.HasField("error"):
                    outcomes.append(self._call.error(result))
                else:
                    outcomes.append(formats.response % (parts[0], *result.data[:]))
            return outcomes
        finally:
            slot.one_shots -= self.length
            if queue:
                stock.give_back(queue, is_abandoned=queue.is_busy)


def take(origin: Origin, reader: Reader, requests: list[memoryview]) -> Series | None:
    """Takes a series off the end of the requests, if the last is a program that has run before and can be in one."""
    program = reader.recognize(requests[-1])
    if not (program and program.schedules) or origin.is_timed or origin.is_shapes_only:
        return None
    try:
        slot = origin.placement.for_one_shot(origin.model)
    except Refusal:  # A Run will report it.
        return None
    if (model := slot.device.settings.model.name) not in program.formats and model in program.schedules:
        program.formats[model] = _formats(program, program.schedules[model])
    if not (formats := program.formats.get(model)):
        return None
    alike = [requests.pop()]
    while requests and len(alike) < _LONGEST and reader.recognize(requests[-1]) is program:
        alike.append(requests.pop())
    return Series(origin, slot, program, formats, alike)
