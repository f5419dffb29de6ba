"""The one-shot service of each operator library: a unary RPC for each operator, all served by one handler."""

from contextlib import ExitStack
from functools import cached_property
from io import BytesIO
from time import perf_counter
from typing import Any

import grpc
from grpc import StatusCode

from mlupool_proto.declare import Operator
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.libraries import Library
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.one_shot_metadata import MODEL, SHAPES_ONLY, TIMED, TIMES, format_times
from mlupool_proto.types.errors import Error, Malformed, Unavailable
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES
from mlupool_server.contexts.placement import Slot
from mlupool_server.one_shots.messages import OneShot
from mlupool_server.rpcs import Handler, Handlers, Refusal, Rpc, parse, unary_handler
from mlupool_server.state import State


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
        return {
            self._prefix + operator.__name__: unary_handler(_Method(self._state, operator).serve)
            for operator in catalog.operators(self._library.name).values()
        }


class _Method:
    def __init__(self, state: State, operator: type[Operator]) -> None:
        messages = operator.library.one_shot_messages()
        self._request = getattr(messages, f"{operator.__name__}Request")
        self._response = getattr(messages, f"{operator.__name__}Response")
        self._state = state
        self._operator = operator

    async def serve(self, rpc: Rpc) -> bytes:
        """An operator's own failure is a status in the response. Any other failure is a Refusal."""
        state, name = self._state, self._operator.c_name
        caller = state.tenants.caller(rpc)
        tenant, pacer = caller.tenant, caller.tenant.pacer
        with tenant.serving_rpc(rpc.peer), caller.until_withdrawn(), ExitStack() as held, ExitStack() as gate:
            tenant.check_contexts()
            metadata: dict[str, Any] = dict(rpc.invocation_metadata() or ())
            timed, shapes_only = metadata.get(TIMED) == "1", metadata.get(SHAPES_ONLY) == "1"
            is_contended = state.is_contended(tenant)
            try:
                # The RPC keeps its read permit until the one-shot budget counts its bytes.
                with tenant.intake.track(rpc) as inbound:
                    await inbound.take_permit(alone=is_contended)
                    data = await inbound.read(MAX_ONE_SHOT_BYTES)
                    held.enter_context(tenant.holding_context())
                    pacer.spend_copying(size := len(data or b""))
                    if is_contended:
                        await tenant.one_shot_gate.enter(gate, size)
                    started = perf_counter()
                    async with pacer:
                        request = parse(self._request, data)
                        del data  # Frees a large request now, as the wait ahead may be long.
                    async with pacer:
                        slot = state.placement.for_one_shot(metadata.get(MODEL, ""))
                        slot.one_shots += 1
                        held.callback(_leave, slot)
                        shot = OneShot(array_form(self._operator), request, slot.device.settings.model)
                        del request
                    _check_size(shot.plan.call.c_name, shot.output_bytes)
                    await pacer.run_steps(shot.cast())
                    reservation = tenant.one_shot_budget.admit(size, shot.output_bytes, rpc)
                    held.callback(reservation.mark_answered)
                    inbound.expect_no_more()
                await tenant.one_shot_budget.wait_for_room(reservation)
                result = None
                if not shot.plan.call.idle:
                    flags = {"timed": timed, "shapes_only": shapes_only}
                    result = await state.borrowed.run(tenant, slot.device, shot.plan, shot.inputs, flags)
                    if timed:
                        rpc.set_trailing_metadata(((TIMES, format_times(result.times)),))
                encoded = BytesIO()
                await pacer.run_steps(shot.respond(encoded, self._response.DESCRIPTOR, result, shapes_only))
                del result
                response = encoded.getvalue()  # BytesIO hands over its buffer, with no copy.
                await pacer.wait()
                pacer.spend_copying(len(response))
            except Malformed as error:
                raise Refusal(StatusCode.INVALID_ARGUMENT, error.within(name).reason) from None
            except Unavailable as error:
                raise Refusal(StatusCode.UNAVAILABLE, error.within(name).reason) from None
            except Error as error:
                verdict = self._response(status=error.status, reason=error.within(name).reason)
                response = verdict.SerializeToString()
        tenant.activity.time_one_shot(perf_counter() - started)
        return response


def _leave(slot: Slot) -> None:
    slot.one_shots -= 1


def _check_size(name: str, size: int) -> None:
    if size > MAX_ONE_SHOT_BYTES:
        reason = f"{name}: the outputs may take {size} bytes, above the limit of {MAX_ONE_SHOT_BYTES}"
        raise Refusal(StatusCode.RESOURCE_EXHAUSTED, reason)
