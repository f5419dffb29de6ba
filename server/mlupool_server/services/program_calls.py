"""What the RPCs that run programs share, and the whole of a unary one: `Run`, or a one-shot call."""

import asyncio
from collections.abc import Awaitable
from time import perf_counter
from typing import Any

from google.protobuf.message import DecodeError
from grpc import StatusCode

from mlupool_proto.protocol.one_shot_metadata import MODEL, SHAPES_ONLY, STORE, TIMED, TIMES, format_times
from mlupool_proto.protocol.program_limits import MAX_STORE_NAME
from mlupool_proto.types.enums import Status
from mlupool_proto.types.errors import Error, Malformed, Unavailable
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES
from mlupool_server.flow_control.one_shot_budget import Reservation
from mlupool_server.programs import reading, requests
from mlupool_server.programs.reading import Progress, Reader
from mlupool_server.programs.runs import Origin, Run
from mlupool_server.rpcs import Refusal, Rpc, invalid_request, required
from mlupool_server.state import State
from mlupool_server.tenancy.tenants import Tenant

PROGRAMS = Reader(None)
Failure = Error | Refusal | DecodeError
FAILURES = Error, Refusal, DecodeError


def origin_of(state: State, tenant: Tenant, rpc: Rpc, *, is_stream: bool = False) -> Origin:
    metadata: dict[str, Any] = dict(rpc.invocation_metadata() or ())
    if len(store := metadata.get(STORE, "")) > MAX_STORE_NAME:
        raise Refusal(StatusCode.INVALID_ARGUMENT, f"`{STORE}` can have {MAX_STORE_NAME} characters")
    stock, stores = state.holdings.of(tenant)
    options = metadata.get(TIMED) == "1", metadata.get(SHAPES_ONLY) == "1", is_stream
    return Origin(state.placement, tenant.pacer, stock, stores, store, metadata.get(MODEL, ""), *options)


def verdict(failure: Failure, run: Progress, reader: Reader) -> tuple[Refusal | None, bytes]:
    """A failed run's refusal, unless the failure is an operator's own, and its encoded response."""
    operator, refusal = reader.operator, None
    name = operator.c_name if operator else run.operator_name
    step = f"step {run.step}: " if run.step else ""
    if isinstance(failure, DecodeError):
        kind = requests.message_kind(operator, "Request") if operator else reading.messages().RunRequest
        failure, name = invalid_request(kind), ""
    if isinstance(failure, Refusal):
        status = _STATUSES.get(failure.code, Status.MLUOP_STATUS_BAD_PARAM)
        is_about_request = (
            failure.code in (StatusCode.NOT_FOUND, StatusCode.RESOURCE_EXHAUSTED) and not failure.limit
        )
        reason = step + (f"{name}: " if name and is_about_request else "") + failure.reason
        refusal = Refusal(failure.code, reason, try_elsewhere=failure.try_elsewhere, limit=failure.limit)
    else:
        status, reason = failure.status, step + (failure.within(name) if name else failure).reason
        if isinstance(failure, Malformed | Unavailable):
            is_malformed = isinstance(failure, Malformed)
            refusal = Refusal(StatusCode.INVALID_ARGUMENT if is_malformed else StatusCode.UNAVAILABLE, reason)
    if operator:
        return refusal, requests.message_kind(operator, "Response")(
            status=status, reason=reason
        ).SerializeToString()
    code = refusal.code.value[0] if refusal else 0
    response = reading.messages().RunResponse(status=status, reason=reason, failed_step=run.step, code=code)
    return refusal, response.SerializeToString() + run.id_field


_STATUSES = {
    StatusCode.RESOURCE_EXHAUSTED: Status.MLUOP_STATUS_ALLOC_FAILED,
    StatusCode.UNAVAILABLE: Status.MLUOP_STATUS_NOT_INITIALIZED,
    StatusCode.DEADLINE_EXCEEDED: Status.MLUOP_STATUS_EXECUTION_FAILED,
}


async def serve(state: State, reader: Reader, rpc: Rpc) -> bytes:
    """An operator's own failure is a status in the response. Any other failure is a Refusal."""
    caller = state.tenants.caller(rpc)
    tenant = caller.tenant
    with tenant.serving_rpc(rpc.peer), caller.until_withdrawn():
        call = _Call(state, tenant, rpc)
        try:
            await call.admit(reader)
            response = await call.finish()
        except FAILURES as failure:
            if not call.run:
                raise
            refusal, response = verdict(failure, call.run, reader)
            if refusal:
                raise refusal from None
        finally:
            call.end()
    tenant.activity.time_one_shot(perf_counter() - call.started)
    return response


class _Call:
    """One unary RPC on its way through the front, and what it holds until `end`."""

    run: Run | None = None
    _reservation: Reservation | None = None
    _is_counted = False

    def __init__(self, state: State, tenant: Tenant, rpc: Rpc) -> None:
        self.started = 0.0
        self._state = state
        self._tenant = tenant
        self._rpc = rpc
        self._origin = origin_of(state, tenant, rpc)
        tenant.one_shot_gate.arrive()

    async def admit(self, reader: Reader) -> None:
        """Reads and checks the request, and picks a device."""
        tenant, rpc = self._tenant, self._rpc
        tenant.check_contexts()
        is_contended = self._state.is_contended(tenant)
        # The RPC keeps its read permit until the one-shot budget counts its bytes.
        with tenant.intake.track(rpc) as inbound:
            await inbound.take_permit(alone=is_contended)
            request = required(await inbound.read(MAX_ONE_SHOT_BYTES))
            tenant.add_context()
            self._is_counted = True
            tenant.pacer.spend_copying(size := len(request))
            if is_contended:
                await tenant.one_shot_gate.enter(self, size, tenant.limits.contexts)
            self.started = perf_counter()
            self.run = run = Run(self._origin, memoryview(request))
            await run.check(reader)
            self._reservation = tenant.one_shot_budget.admit(size, run.schedule.held_bytes, rpc)
            inbound.expect_no_more()

    async def finish(self) -> bytes:
        """Waits until the tenant's budget has room, runs the program, and gives the encoded response."""
        assert self.run and self._reservation
        run, tenant = self.run, self._tenant
        running = self._run_in_turn(run, self._reservation)
        if seconds := run.program.timeout_seconds:
            running = _within(seconds, self.started, running)
        response = await running
        if run.times:
            self._rpc.set_trailing_metadata(((TIMES, format_times(run.times)),))
        await tenant.pacer.wait()
        tenant.pacer.spend_copying(len(response))
        return response

    def end(self) -> None:
        self._tenant.one_shot_gate.leave(self)
        if self.run:
            self.run.end()
        if self._reservation:
            self._reservation.mark_answered()
        if self._is_counted:
            self._tenant.remove_context()

    async def _run_in_turn(self, run: Run, reservation: Reservation) -> bytes:
        budget = self._tenant.one_shot_budget
        await budget.wait_for_room(reservation)
        return await run.run(lambda size: budget.grow(reservation, size, reservation.size))


def late(seconds: float) -> Refusal:
    return Refusal(
        StatusCode.DEADLINE_EXCEEDED, f"the program did not finish within its timeout of {seconds:g} s"
    )


async def _within(seconds: float, started: float, running: Awaitable[bytes]) -> bytes:
    try:
        async with asyncio.timeout(started + seconds - perf_counter()):
            return await running
    except TimeoutError:
        raise late(seconds) from None
