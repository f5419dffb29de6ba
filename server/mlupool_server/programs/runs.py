"""One run of a program: finds its device, sends its stages there, and encodes its outputs."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod

from mlupool_proto.encoding import wire
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Error
from mlupool_proto.types.limits import MAX_READ_BYTES
from mlupool_proto.v1.model_pb2 import TIMING_ONLY
from mlupool_proto.v1.pool_pb2 import Result, Times
from mlupool_server.contexts.placement import Placement, Slot
from mlupool_server.flow_control.pacing import Pacer
from mlupool_server.programs import commands, elements, responses
from mlupool_server.programs.borrowed_contexts import Stock
from mlupool_server.programs.device_contexts import Queue
from mlupool_server.programs.reading import Program, Reader
from mlupool_server.programs.schedules import Call, Findings, Schedule, Stage
from mlupool_server.programs.stores import Store, StoredTensor, Stores

_KEPT_FIELD, _TIMES_FIELD = 5, 8  # Of RunResponse.
_TIMED, _SHAPES_ONLY = wire.command(timed=True), wire.command(shapes_only=True)
_NOTHING = memoryview(b"")


@dataclass(slots=True)
class Origin:
    """What the runs of one RPC share: its tenant's means, and the options in its metadata."""

    placement: Placement
    pacer: Pacer
    stock: Stock
    stores: Stores
    store: str
    model: str
    is_timed: bool
    is_shapes_only: bool
    is_stream: bool


class Run(Findings):
    """Call `check`, then `run`, and always `end`. The first two raise Error, Refusal or DecodeError."""

    program: Program
    schedule: Schedule
    times: Times | None = None
    _slot: Slot | None = None
    _store: Store | None = None
    _queue: Queue | None = None
    _is_copying = False

    def __init__(self, origin: Origin, request: memoryview) -> None:
        self.shapes, self.data = {}, {}
        self._origin = origin
        self._request = request
        self._inputs: list[StoredTensor] = []
        self._allocated: set[int] = set()
        """The addresses that are still to be freed or stored."""

    async def check(self, reader: Reader) -> None:
        """Picks a device, and checks the steps as far as their shapes are known."""
        origin, request = self._origin, self._request
        if not (program := reader.recognize(request)):
            async with origin.pacer:
                program = reader.read(request, self)
        elif program.id_field:
            self.id_field = bytes(request[program.id_field])
        self.program = program
        for id, self.step in program.stored.items():
            self._inputs.append(origin.stores.use(id, origin.store))
        self.step = ""
        if program.stored or program.keep:
            self._store = origin.stores.enter(origin.store, origin.model, len(program.keep))
        self._slot = slot = self._store.slot if self._store else origin.placement.for_one_shot(origin.model)
        slot.one_shots += 1
        model = slot.device.settings.model
        if not (schedule := program.schedules.get(model.name)):
            stored = {tensor.id: tensor.array for tensor in self._inputs}
            schedule = Schedule(program, model, stored, origin.stores.new_address)
            schedule.first = await schedule.next_stage(self, origin.pacer)
            if program.is_kept and schedule.is_complete and schedule.is_small and not self._store:
                program.schedules[model.name] = schedule
            self.step = ""
        self.schedule = schedule

    async def run(self, charge: Callable[[int], None]) -> bytes:
        """Gives the encoded response. `charge` counts each rise of the schedule's `response_bytes`."""
        origin, schedule, stage = self._origin, self.schedule, self.schedule.first
        assert self._slot
        if self._store or origin.is_stream:
            context = (
                self._inputs[0].context if self._inputs else await origin.stock.shared(self._slot.device)
            )
            self._queue = queue = await context.take_queue()
        else:
            self._queue = queue = await origin.stock.borrow(self._slot.device)
        while True:
            start = await queue.claim(stage.staged_bytes) if stage.staged_bytes else 0
            numbers = []
            for call in stage.calls:
                self.step = call.step.label
                if call.staged_at is not None and call.checked.carried_bytes:
                    await self._stage_inputs(call, queue.context.staging.memory[start + call.staged_at :])
                numbers.append(self._send(call, queue, start))
            if schedule.is_complete:
                self._request = _NOTHING  # It may be large, and the kernels slow.
            (queue.context.flush_soon if origin.is_stream else queue.context.flush)()
            await queue.answered()
            self._collect(stage, numbers, queue, start)
            if schedule.is_complete:
                break
            known = schedule.response_bytes
            stage = await schedule.next_stage(self, origin.pacer)
            self.step = ""
            charge(schedule.response_bytes - known)
        self.step = ""
        fields, size = self._fields(), schedule.response_bytes
        if size <= responses.SMALL_BYTES:
            response = responses.join(fields, self.program.is_packed, size)
        else:
            self._is_copying = True
            response = await origin.pacer.move(size, responses.join, fields, self.program.is_packed, size)
            self._is_copying = False
        return response + self._keep(queue) if self.program.keep else response

    def end(self) -> None:
        """Frees what the run holds. If it was cut short, its steps that have not begun are dropped."""
        origin, self._request, self.data = self._origin, _NOTHING, {}
        if queue := self._queue:
            if self._allocated:
                for address in self._allocated:
                    queue.free(address)
                queue.context.flush()
            origin.stock.give_back(queue, is_abandoned=self._is_copying or queue.is_busy)
        for tensor in self._inputs:
            origin.stores.let_go(tensor)
        if self._store:
            origin.stores.leave(self._store, len(self.program.keep))
        if self._slot:
            self._slot.one_shots -= 1

    @property
    def operator_name(self) -> str:
        """That of the step which `step` names, if it has been read."""
        steps = self.program.steps if hasattr(self, "program") else ()
        return next((one.request.form.operator.c_name for one in steps if one.label == self.step), "")

    async def _stage_inputs(self, call: Call, staging: memoryview) -> None:
        checked, request = call.checked, self._request[call.step.start :]
        tensors = [*checked.carried.values(), *checked.unused]
        size = sum([run.stop - run.start for one in tensors for run in one.runs])
        self._is_copying = True
        try:
            await self._origin.pacer.move(size, elements.copy, tensors, request, staging)
        except Error:
            self._is_copying = False
            raise
        self._is_copying = False

    def _send(self, call: Call, queue: Queue, start: int) -> range:
        """Adds a step's commands to the batch, and gives the numbers of their results."""
        request, base, first, checked = (
            self._request[call.step.start :],
            queue.base,
            queue.asked,
            call.checked,
        )
        operands = [
            commands.operand_at(one, base) if isinstance(one, int) else commands.operand_of(one.read(request))
            for one in call.operands
        ]
        if call.staged_at is None:
            for one in checked.unused:
                one.read(request)
        if call.is_sent:
            staged_at = None if call.staged_at is None else start + call.staged_at
            action = commands.call(queue.context.prepared(checked), operands, staged_at)
            is_blind = self._origin.is_shapes_only and self._is_blind()
            queue.ask(action + _TIMED * self._origin.is_timed + _SHAPES_ONLY * is_blind)
            if not checked.is_small:
                queue.context.forget(checked)
            for _, address, size, staged_at in () if is_blind else call.reads:
                for done in range(0, size, MAX_READ_BYTES):
                    at = commands.absolute(address, base) + done
                    region = {"address": at, "size": min(size - done, MAX_READ_BYTES)}
                    to = None if staged_at is None else start + staged_at + done
                    queue.ask(wire.command(read={"region": region, "staged_at": to}))
            for address in call.allocates:
                self._allocated.add(commands.absolute(address, base))
        for address in call.frees:
            self._allocated.remove(base + address)
            queue.free(base + address)
        return range(first, queue.asked)

    def _is_blind(self) -> bool:
        """Whether a run for shapes only hears no lengths or elements. Later steps then take uncut shapes."""
        assert self._slot
        is_alone = len(self.program.steps) == 1 and not self.program.keep
        return is_alone or self._slot.device.settings.timing == TIMING_ONLY

    def _collect(self, stage: Stage, numbers: list[range], queue: Queue, start: int) -> None:
        """Notes a stage's lengths and elements, or raises the error of its first step that failed."""
        if loss := queue.context.loss:
            self.step = ""
            raise loss.again()
        is_blind, staging = self._origin.is_shapes_only and self._is_blind(), queue.context.staging.memory
        for call, own in zip(stage.calls, numbers, strict=True):
            plan, index = call.checked.plan, call.index
            if queue.has_failed:
                self._raise_any(call, [queue.results[number] for number in own], queue)
            if self._origin.is_timed and own:
                self._add_times(queue.results[own[0]].times)
            if plan.call.idle:
                continue
            result = queue.results[own[0]]
            if call.is_cut:
                shapes = [one.spec.dims for one in plan.returned] if is_blind else plan.shapes(result.counts)
                for output, shape in zip(plan.returned, shapes, strict=True):
                    self.shapes[index, output.name] = shape
            if is_blind:
                continue
            if call.staged_at is None:
                for output, data in zip(call.carried, result.data[:], strict=True):
                    self.data[index, output.name] = data
            else:
                at = start + call.staged_at
                for output in call.carried:
                    size = self._size((index, output.name))
                    self.data[index, output.name], at = staging[at : at + size], at + size
            number = own[0] + 1
            for key, _, size, staged_at in call.reads:
                if staged_at is not None:
                    self.data[key] = staging[start + staged_at :][: self._size(key)]
                else:
                    self.data[key] = queue.results[number].data[0][: self._size(key)] if size else b""
                number += -(-size // MAX_READ_BYTES)

    def _raise_any(self, call: Call, results: list[Result], queue: Queue) -> None:
        for result in results:
            if result.HasField("error"):
                self.step = call.step.label
                for later in self.schedule.checked:  # The device may have refused to prepare them.
                    queue.context.forget(later)
                error = Error.from_message(result.error)
                error.function = call.checked.plan.call.c_name  # The reason already starts with the name.
                raise error

    def _add_times(self, times: Times) -> None:
        """The waits between steps move `started` on, so that from there to `ended` is the steps' own time."""
        self.times = self.times or Times(arrived=times.arrived)
        self.times.started += times.started - self.times.ended
        self.times.ended = times.ended

    def _size(self, key: tuple[int, str]) -> int:
        dtype, shape, _, _ = self.schedule.arrays[key]
        return prod(self.shapes.get(key, shape)) * dtypes.size_of(dtype)

    def _fields(self) -> list[tuple[bytes, int, responses.Bytes]]:
        opening = self.id_field
        if self.times and self.program.outputs is not None:
            opening += wire.field(_TIMES_FIELD, self.times.SerializeToString())
        fields: list[tuple[bytes, int, responses.Bytes]] = [(opening, dtypes.FLOAT, b"")]
        for number, key in self.schedule.returned:
            dtype, shape, _, is_cut = self.schedule.arrays[key]
            if self._origin.is_shapes_only:
                fields.append(
                    (responses.head(number, dtype, self.schedule.unknown_cut(key), None), dtype, b"")
                )
            else:
                head = responses.head(
                    number, dtype, self.shapes[key] if is_cut else shape, self.program.is_packed
                )
                fields.append((head, dtype, self.data[key] if key in self.data else self.schedule.blank(key)))
        return fields

    def _keep(self, queue: Queue) -> bytes:
        """Stores the outputs to keep, and gives the response's fields for them."""
        assert self._store
        if loss := queue.context.loss:
            raise loss.again()
        fields = []
        for key in self.program.keep:
            array = self.schedule.arrays[key]
            array = array._replace(shape=self.shapes.get(key, array.shape), is_cut=False)
            tensor = self._origin.stores.add(self._store, queue.context, array, self.program.ttl_seconds)
            self._allocated.remove(array.address)
            fields.append(wire.field(_KEPT_FIELD, tensor.to_message().SerializeToString()))
        return b"".join(fields)
