"""RunStream: starts the programs of each message as it comes, and sends together the responses that are ready."""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from time import perf_counter

from google.protobuf.message import DecodeError
from grpc import StatusCode

from mlupool_proto.encoding import fields, wire
from mlupool_proto.protocol.program_limits import MAX_PROGRAMS_IN_MESSAGE
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import KIB, MAX_ONE_SHOT_BYTES, MIB
from mlupool_server.flow_control.intake import InboundStream
from mlupool_server.programs import outlines, reading, series
from mlupool_server.programs.eager_tasks import EagerTask
from mlupool_server.programs.reading import Progress
from mlupool_server.programs.runs import Run
from mlupool_server.programs.series import Series
from mlupool_server.rpcs import Refusal, Rpc, invalid_request
from mlupool_server.services.program_calls import FAILURES, PROGRAMS, Failure, late, origin_of, verdict
from mlupool_server.state import State
from mlupool_server.tenancy.tenants import Tenant

_ENTRY = 1  # The field of RunStreamRequest and of RunStreamResponse.
# A stream starts no more programs while it has this many unanswered, or their outputs may take this many bytes.
_MOST_PROGRAMS, _MOST_BYTES = 256, MAX_ONE_SHOT_BYTES
_STARTING_SECONDS = 0.001
_MESSAGE_BYTES = MIB
# Roughly what the front holds for a small program, beside the tensors' elements.
_PROGRAM_BYTES = 16 * KIB


async def serve(state: State, rpc: Rpc) -> None:
    caller = state.tenants.caller(rpc)
    tenant = caller.tenant
    with tenant.serving_rpc(rpc.peer), caller.until_withdrawn():
        await _Stream(state, tenant, rpc).serve()


@dataclass(slots=True)
class _Message:
    """A request of the stream, whose bytes are held for as long as any of its programs is under way."""

    size: int
    users: int
    read_at: float


class _Stream:
    """It counts as one of its tenant's contexts while any program is unanswered."""

    def __init__(self, state: State, tenant: Tenant, rpc: Rpc) -> None:
        self._state = state
        self._tenant = tenant
        self._rpc = rpc
        self._origin = origin_of(state, tenant, rpc, is_stream=True)
        self._budget = tenant.one_shot_budget
        self._reservation = self._budget.admit_stream(rpc)
        self._running: set[EagerTask] = set()
        self._responses: deque[tuple[list[bytes], int, int]] = deque()
        """What is not yet written: the parts of some responses, their number, and the bytes charged for them."""
        self._unanswered = self._output_bytes = self._message_bytes = 0
        self._has_responses, self._has_room, self._is_idle = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._is_idle.set()
        self._crash: BaseException | None = None

    async def serve(self) -> None:
        await self._rpc.send_initial_metadata(())
        halves = [asyncio.create_task(self._read()), asyncio.create_task(self._write())]
        try:
            done, _ = await asyncio.wait(halves, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for half in halves:
                half.cancel()
            for task in self._running:
                task.cancel()
            if self._unanswered:
                self._tenant.remove_context()

    async def _read(self) -> None:
        """Returns, or raises a refusal, once all the programs that it has started are answered."""
        try:
            with InboundStream(self._tenant.intake, self._rpc, can_resume=False) as inbound:
                while (request := await inbound.read(MAX_ONE_SHOT_BYTES)) is not None:
                    await self._start_all(memoryview(request), inbound)
                    del request
                    while self._message_bytes > _MOST_BYTES:
                        await self._wait_for_room(inbound)
        except Refusal:
            if not inbound.refusal:
                await self._is_idle.wait()
            raise
        await self._is_idle.wait()

    async def _start_all(self, request: memoryview, inbound: InboundStream) -> None:
        tenant = self._tenant
        self._state.placement.check_open()
        self._state.is_contended(tenant)
        tenant.pacer.spend_copying(len(request))
        async with tenant.pacer:
            programs = _split(request)
        if not programs:
            return
        self._budget.grow(self._reservation, len(request), self._reservation.size)
        self._message_bytes += len(request)
        message = _Message(len(request), len(programs), perf_counter())
        programs.reverse()
        while True:
            while not self._may_start():
                await self._wait_for_room(inbound)
            async with tenant.pacer:
                if not self._unanswered:
                    tenant.add_context()
                    self._is_idle.clear()
                until = perf_counter() + _STARTING_SECONDS
                while programs:
                    self._running.add(task := EagerTask(self._note_crash))
                    if alike := series.take(self._origin, PROGRAMS, programs):
                        self._unanswered += alike.length
                        task.start(self._answer_series(task, alike, message))
                    else:
                        self._unanswered += 1
                        task.start(self._answer(task, programs.pop(), message))
                    if not self._may_start() or perf_counter() > until:
                        break
            if not programs:
                return
            await asyncio.sleep(0)

    def _may_start(self) -> bool:
        return self._unanswered < _MOST_PROGRAMS and self._output_bytes < _MOST_BYTES

    async def _wait_for_room(self, inbound: InboundStream) -> None:
        self._has_room.clear()
        await inbound.wait_for(self._has_room)

    async def _answer(self, task: EagerTask, request: memoryview, message: _Message) -> None:
        run, charged, timer = Run(self._origin, request), 0, None

        def charge(size: int) -> None:
            nonlocal charged
            charged += self._charge(size, charged + message.size)

        try:
            await run.check(PROGRAMS)
            charge(run.schedule.held_bytes + _PROGRAM_BYTES)
            if seconds := run.program.timeout_seconds:
                if (left := message.read_at + seconds - perf_counter()) <= 0:
                    raise late(seconds)
                timer = asyncio.get_running_loop().call_later(left, task.cancel)
            response = await run.run(charge)
        except FAILURES as failure:
            response = self._failed(failure, run)
        except asyncio.CancelledError:  # By the timer. If the stream has ended instead, nobody reads this.
            response = self._failed(late(run.program.timeout_seconds), run) if timer else b""
        finally:
            if timer:
                timer.cancel()
            run.end()
            self._running.remove(task)
        self._finish([wire.opening(_ENTRY, len(response)), response], 1, charged, message)

    async def _answer_series(self, task: EagerTask, alike: Series, message: _Message) -> None:
        charged = 0
        outcomes: Sequence[bytes | Failure]
        try:
            charged = self._charge(alike.held_bytes + _PROGRAM_BYTES, message.size)
            outcomes = await alike.run()
        except FAILURES as failure:
            outcomes = [failure.with_traceback(None)] * alike.length
        except asyncio.CancelledError:  # The stream has ended.
            return
        finally:
            self._running.remove(task)
        entries = [
            one if isinstance(one, bytes) else wire.field(_ENTRY, self._failed(one, alike.progress(index)))
            for index, one in enumerate(outcomes)
        ]
        self._finish(entries, alike.length, charged, message)

    def _charge(self, size: int, own: int) -> int:
        self._budget.grow(self._reservation, size, own)
        self._output_bytes += size
        return size

    def _finish(self, parts: list[bytes], count: int, charged: int, message: _Message) -> None:
        """Hands the writer the encoded entries of `count` programs."""
        message.users -= count
        if not message.users:
            self._message_bytes -= message.size
            self._budget.shrink(self._reservation, message.size)
        self._tenant.activity.time_one_shot(perf_counter() - message.read_at, count)
        self._responses.append((parts, count, charged))
        self._has_responses.set()

    def _failed(self, failure: Failure, run: Progress) -> bytes:
        refusal, response = verdict(failure, run, PROGRAMS)
        if refusal:
            self._tenant.activity.refuse(refusal, self._rpc.peer())
        return response

    def _note_crash(self, error: BaseException) -> None:
        self._crash = error
        self._has_responses.set()

    async def _write(self) -> None:
        while True:
            await self._has_responses.wait()
            self._has_responses.clear()
            if self._crash:
                raise self._crash
            while self._responses:
                await self._write_message()

    async def _write_message(self) -> None:
        parts: list[bytes] = []
        size = charged = count = 0
        while self._responses:
            if (size := size + sum(map(len, self._responses[0][0]))) >= _MESSAGE_BYTES and count:
                break
            more, number, own = self._responses.popleft()
            parts += more
            more.clear()
            charged, count = charged + own, count + number
        encoded = b"".join(parts)
        parts.clear()
        self._tenant.pacer.spend_copying(2 * len(encoded))
        self._reservation.mark_answered()
        await self._rpc.write(encoded)
        self._reservation.answered_at = inf
        self._budget.shrink(self._reservation, charged)
        self._output_bytes -= charged
        self._unanswered -= count
        self._has_room.set()
        if not self._unanswered:
            self._tenant.remove_context()
            self._is_idle.set()


def _split(request: memoryview) -> list[memoryview]:
    """The encoded programs of a RunStreamRequest."""
    excess = f"a message can have {MAX_PROGRAMS_IN_MESSAGE} programs"
    try:
        found = outlines.split(request, 0, len(request), MAX_PROGRAMS_IN_MESSAGE, excess)
    except Malformed as error:
        raise Refusal(StatusCode.INVALID_ARGUMENT, error.reason) from None
    except DecodeError:
        raise invalid_request(reading.messages().RunStreamRequest) from None
    return [request[start:stop] for tag, _, start, stop in found if tag == _ENTRY << 3 | fields.SIZED]
