"""The one-shot service of each operator library: a unary RPC for each operator, all served by one handler."""

import gc
from functools import cached_property
from time import perf_counter
from typing import Any

import grpc
import numpy as np
from google.protobuf.message import DecodeError
from grpc import StatusCode

from mlupool_proto.declare import Operator
from mlupool_proto.declare.libraries import Library
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.one_shot_metadata import MODEL, SHAPES_ONLY, TIMED, TIMES, format_times
from mlupool_proto.types.errors import Error, Malformed, Unavailable
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES
from mlupool_server.contexts.placement import Slot
from mlupool_server.flow_control.one_shot_budget import Reservation
from mlupool_server.one_shots.borrowed_contexts import Borrowed
from mlupool_server.one_shots.requests import Checker, OneShot
from mlupool_server.rpcs import Handler, Handlers, Refusal, Rpc, invalid_request, required, unary_handler
from mlupool_server.state import State
from mlupool_server.tenancy.tenants import Tenant


class Service(grpc.GenericRpcHandler):
    """Routes one library's RPCs. It loads the library at the first of them."""

    def __init__(self, state: State, library: Library) -> None:
        self._state = state
        self._library = library
        self._prefix = f"/{library.service}/"

    def service(self, details: grpc.HandlerCallDetails) -> "Handler | None":
        return self._handlers.get(details.method) if details.method.startswith(self._prefix) else None

    @cached_property
    def _handlers(self) -> Handlers:
        handlers = {
            self._prefix + operator.__name__: unary_handler(_Method(self._state, operator).serve)
            for operator in catalog.operators(self._library.name).values()
        }
        self._library.one_shot_messages()
        gc.collect()
        gc.freeze()  # Otherwise each full collection stalls every RPC while it walks the library.
        return handlers


class _Method:
    def __init__(self, state: State, operator: type[Operator]) -> None:
        self._state = state
        self._name = operator.c_name
        self._operator = operator

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self._operator)

    async def serve(self, rpc: Rpc) -> bytes:
        """An operator's own failure is a status in the response. Any other failure is a Refusal."""
        caller = self._state.tenants.caller(rpc)
        tenant = caller.tenant
        with tenant.serving_rpc(rpc.peer), caller.until_withdrawn():
            call = _Call(self._state, tenant, rpc)
            try:
                await call.admit(self._checker)
                response = await call.run()
            except DecodeError:
                raise invalid_request(self._checker.request) from None
            except Malformed as error:
                raise Refusal(StatusCode.INVALID_ARGUMENT, error.within(self._name).reason) from None
            except Unavailable as error:
                raise Refusal(StatusCode.UNAVAILABLE, error.within(self._name).reason) from None
            except Error as error:
                verdict = self._checker.response(status=error.status, reason=error.within(self._name).reason)
                response = verdict.SerializeToString()
            finally:
                call.end()
        tenant.activity.time_one_shot(perf_counter() - call.started)
        return response


class _Call:
    """One RPC on its way through the front, and what it holds until `end`."""

    _shot: OneShot
    _reservation: Reservation | None = None
    _slot: Slot | None = None
    _is_counted = False

    def __init__(self, state: State, tenant: Tenant, rpc: Rpc) -> None:
        self.started = 0.0
        self._state = state
        self._tenant = tenant
        self._rpc = rpc
        self._metadata: dict[str, Any] = dict(rpc.invocation_metadata() or ())
        self._request = b""
        tenant.one_shot_gate.arrive()

    async def admit(self, checker: Checker) -> None:
        """Reads and checks the request, picks a device, and waits until the tenant's budget has room."""
        state, tenant, rpc = self._state, self._tenant, self._rpc
        tenant.check_contexts()
        is_contended = state.is_contended(tenant)
        # The RPC keeps its read permit until the one-shot budget counts its bytes.
        with tenant.intake.track(rpc) as inbound:
            await inbound.take_permit(alone=is_contended)
            self._request = required(await inbound.read(MAX_ONE_SHOT_BYTES))
            tenant.add_context()
            self._is_counted = True
            tenant.pacer.spend_copying(size := len(self._request))
            if is_contended:
                await tenant.one_shot_gate.enter(self, size, tenant.limits.contexts)
            self.started = perf_counter()
            async with tenant.pacer:
                self._slot = slot = state.placement.for_one_shot(self._metadata.get(MODEL, ""))
                slot.one_shots += 1
                self._shot = shot = checker.check(self._request, slot.device.settings.model)
            _check_size(shot.plan.call.c_name, shot.responder.sent_bytes)
            self._reservation = tenant.one_shot_budget.admit(size, shot.responder.sent_bytes, rpc)
            inbound.expect_no_more()
        await tenant.one_shot_budget.wait_for_room(self._reservation)

    async def run(self) -> bytes:
        """Gives the encoded response. Raises the operator's error."""
        shapes_only, pacer = self._metadata.get(SHAPES_ONLY) == "1", self._tenant.pacer
        if self._shot.plan.call.idle:
            response = await self._run_idle(shapes_only)
        else:
            assert self._slot
            borrowed, is_abandoned = self._state.borrowed, True
            context = await borrowed.borrow(self._tenant, self._slot.device)
            try:
                response, is_abandoned = await self._run_on(context, shapes_only), False
            except Error:
                is_abandoned = False
                raise
            finally:
                borrowed.give_back(self._tenant, context, is_abandoned=is_abandoned)
        await pacer.wait()
        pacer.spend_copying(len(response))
        return response

    def end(self) -> None:
        self._request = b""
        self._tenant.one_shot_gate.leave(self)
        if self._reservation:
            self._reservation.mark_answered()
        if self._slot:
            self._slot.one_shots -= 1
        if self._is_counted:
            self._tenant.remove_context()

    async def _run_on(self, context: Borrowed, shapes_only: bool) -> bytes:
        shot, staging, timed = self._shot, context.staging, self._metadata.get(TIMED) == "1"
        await staging.claim(max(shot.input_bytes, shot.responder.stored_bytes))
        await self._store(staging.memory)
        result = await context.run(shot.plan, timed, shapes_only)
        if timed:
            self._rpc.set_trailing_metadata(((TIMES, format_times(result.times)),))
        if shapes_only:
            return shot.responder.encode_shapes()
        size, encode = shot.responder.sent_bytes, shot.responder.encode
        return await self._tenant.pacer.move(size, encode, staging.memory, result.counts)

    async def _run_idle(self, shapes_only: bool) -> bytes:
        """A call with nothing to do needs no device, but its inputs' values must still fit their types."""
        responder = self._shot.responder
        await self._store(np.empty(self._shot.input_bytes, np.uint8).data)
        if shapes_only:
            return responder.encode_shapes()
        return await self._tenant.pacer.move(responder.sent_bytes, responder.encode_blank)

    async def _store(self, staging: memoryview) -> None:
        """Frees the request once its inputs are copied, as it may be large and the kernel slow."""
        await self._tenant.pacer.move(len(self._request), self._shot.store, self._request, staging)
        self._request = b""


def _check_size(name: str, size: int) -> None:
    if size > MAX_ONE_SHOT_BYTES:
        reason = f"{name}: the outputs may take {size} bytes, above the limit of {MAX_ONE_SHOT_BYTES}"
        raise Refusal(StatusCode.RESOURCE_EXHAUSTED, reason)
