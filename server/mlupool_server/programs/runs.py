"""One run of a program: finds its device, runs its stages there, and encodes its outputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from mlupool_proto.encoding import wire
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Error
from mlupool_proto.v1.model_pb2 import TIMING_ONLY
from mlupool_proto.v1.pool_pb2 import Times
from mlupool_server.contexts.placement import Placement, Slot
from mlupool_server.flow_control.pacing import Pacer
from mlupool_server.programs import elements, responses
from mlupool_server.programs.borrowed_contexts import Stock
from mlupool_server.programs.exchanges import Exchange
from mlupool_server.programs.reading import Program, Reader
from mlupool_server.programs.schedules import Call, Findings, Schedule
from mlupool_server.programs.stores import Store, StoredTensor, Stores

R = TypeVar("R")

_KEPT_FIELD, _TIMES_FIELD = 5, 8  # Of RunResponse.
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
    _slot: Slot | None = None
    _store: Store | None = None
    _exchange: Exchange | None = None
    _is_copying = False

    def __init__(self, origin: Origin, request: memoryview) -> None:
        super().__init__()
        self._origin = origin
        self._request = request
        self._inputs: list[StoredTensor] = []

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
        self.schedule = schedule

    async def run(self, charge: Callable[[int], None]) -> bytes:
        """Gives the encoded response. `charge` counts each rise of the schedule's `held_bytes`."""
        origin, schedule, stage = self._origin, self.schedule, self.schedule.first
        assert self._slot
        device = self._slot.device
        if self._store or origin.is_stream:
            context = self._inputs[0].context if self._inputs else await origin.stock.shared(device)
            queue = await context.take_queue()
        else:
            queue = await origin.stock.borrow(device)
        # Even for shapes only, later steps need the true lengths, if the device can give them.
        is_blind = origin.is_shapes_only and (
            device.settings.timing == TIMING_ONLY or not (self.program.keep or self.program.steps[1:])
        )
        self._exchange = exchange = Exchange(queue, self, origin.is_timed, is_blind)
        while True:
            if stage.staged_bytes:
                exchange.start = await queue.claim(stage.staged_bytes)
            for call in stage.calls:
                self.step = call.step.label
                if call.staged_at is not None and call.checked.carried_bytes:
                    await self._stage_inputs(
                        call, queue.context.staging.memory[exchange.start + call.staged_at :]
                    )
                exchange.send(call, self._request[call.step.start :])
            self.step = ""
            if schedule.is_complete:
                self._request = _NOTHING  # It may be large, and the kernels slow.
            (queue.context.flush_soon if origin.is_stream else queue.context.flush)()
            await queue.answered()
            exchange.collect(stage)
            if schedule.is_complete:
                break
            known = schedule.held_bytes
            stage = await schedule.next_stage(self, origin.pacer)
            charge(schedule.held_bytes - known)
        size, joining = schedule.response_bytes, (self._fields(exchange.times), self.program.is_packed)
        if size <= responses.SMALL_BYTES:
            response = responses.join(*joining, size)
        else:
            response = await self._copy(size, responses.join, *joining, size)
        return response + self._keep(exchange) if self.program.keep else response

    def end(self) -> None:
        """Frees what the run holds. If it was cut short, its steps that have not begun are dropped."""
        origin, exchange, self._exchange = self._origin, self._exchange, None  # It refers back here.
        self._request, self.data = _NOTHING, {}
        if exchange:
            if exchange.allocated:
                exchange.free_rest()
            origin.stock.give_back(exchange.queue, is_abandoned=self._is_copying or exchange.queue.is_busy)
        for tensor in self._inputs:
            origin.stores.let_go(tensor)
        if self._store:
            origin.stores.leave(self._store, len(self.program.keep))
        if self._slot:
            self._slot.one_shots -= 1

    @property
    def times(self) -> Times | None:
        return self._exchange.times if self._exchange else None

    async def _stage_inputs(self, call: Call, staging: memoryview) -> None:
        tensors = [*call.checked.carried.values(), *call.checked.unused]
        size = sum([run.stop - run.start for one in tensors for run in one.runs])
        await self._copy(size, elements.copy, tensors, self._request[call.step.start :], staging)

    async def _copy(self, size: int, work: Callable[..., R], *arguments: object) -> R:
        """Work on the staging buffer, which goes on in its thread even if this is cancelled."""
        self._is_copying = True
        try:
            done = await self._origin.pacer.move(size, work, *arguments)
        except Error:
            self._is_copying = False
            raise
        self._is_copying = False
        return done

    def _fields(self, times: Times | None) -> list[tuple[bytes, int, responses.Bytes]]:
        """The response, as `responses.join` takes it."""
        schedule, opening = self.schedule, self.id_field
        if times and self.program.outputs is not None:
            opening += wire.field(_TIMES_FIELD, times.SerializeToString())
        fields: list[tuple[bytes, int, responses.Bytes]] = [(opening, dtypes.FLOAT, b"")]
        for number, key in schedule.returned:
            dtype, shape, _, is_cut = schedule.arrays[key]
            if self._origin.is_shapes_only:
                fields.append((responses.head(number, dtype, schedule.unknown_cut(key), None), dtype, b""))
            else:
                head = responses.head(
                    number, dtype, self.shapes[key] if is_cut else shape, self.program.is_packed
                )
                fields.append((head, dtype, self.data[key] if key in self.data else schedule.blank(key)))
        return fields

    def _keep(self, exchange: Exchange) -> bytes:
        """Stores the outputs to keep, and gives the response's fields for them."""
        assert self._store
        if loss := (context := exchange.queue.context).loss:
            raise loss.again()
        fields = []
        for key in self.program.keep:
            array = self.schedule.arrays[key]
            array = array._replace(shape=self.shapes.get(key, array.shape), is_cut=False)
            tensor = self._origin.stores.add(self._store, context, array, self.program.ttl_seconds)
            exchange.allocated.remove(array.address)
            fields.append(wire.field(_KEPT_FIELD, tensor.to_message().SerializeToString()))
        return b"".join(fields)
