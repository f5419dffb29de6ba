"""Each library's service: a unary RPC for each operator, from one handler."""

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
from mlupool_server.one_shots.messages import Call
from mlupool_server.rpcs import Refusal, Rpc, parse, refusing
from mlupool_server.state import State


class Service(grpc.GenericRpcHandler):
    """Loads its library at the first call."""

    def __init__(self, state: State, library: Library) -> None:
        self._state = state
        self._library = library
        self._prefix = f"/{library.service}/"

    def service(self, details: grpc.HandlerCallDetails) -> "grpc.RpcMethodHandler[Any, Any] | None":
        return self._handlers.get(details.method) if details.method.startswith(self._prefix) else None

    @cached_property
    def _handlers(self) -> "dict[str, grpc.RpcMethodHandler[Any, Any]]":
        return {
            self._prefix + operator.__name__: grpc.stream_unary_rpc_method_handler(
                refusing(_Method(self._state, operator).serve)
            )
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
        """The library's verdict is a status in the response. Any other failure is a Refusal."""
        state, name = self._state, self._operator.c_name
        caller = state.tenants.caller(rpc)
        tenant = caller.tenant
        with tenant.calling(rpc.peer), caller.until_withdrawn(), ExitStack() as held, ExitStack() as turn:
            tenant.check_contexts()
            metadata: dict[str, Any] = dict(rpc.invocation_metadata() or ())
            timed, shapes_only = metadata.get(TIMED) == "1", metadata.get(SHAPES_ONLY) == "1"
            is_contended = state.is_contended(tenant)
            try:
                # The call keeps its slot until its bytes count as queued work.
                with tenant.intake.arrival(rpc) as arrival:
                    await arrival.take_slot(alone=is_contended)
                    data = await arrival.read(MAX_ONE_SHOT_BYTES)
                    held.enter_context(tenant.holding_context())
                    tenant.pace.spend_copying(size := len(data or b""))
                    if is_contended:
                        await tenant.turns.take(turn, size)
                    started = perf_counter()
                    async with tenant.pace:
                        request = parse(self._request, data)
                        del data  # It may be large, and the call may have long to wait.
                    async with tenant.pace:
                        slot = state.placement.for_one_shot(metadata.get(MODEL, ""))
                        slot.one_shots += 1
                        held.callback(_leave, slot)
                        call = Call(array_form(self._operator), request, slot.device.settings.model)
                        del request
                    _check_size(call)
                    await tenant.pace.take(call.cast())
                    holding = tenant.holdings.admit(size, call.output_bytes, rpc)
                    held.callback(holding.answer)
                    arrival.expect_no_more()
                await tenant.holdings.wait_for_room(holding)
                result = None
                if not call.plan.call.idle:
                    flags = {"timed": timed, "shapes_only": shapes_only}
                    result = await state.borrowed.call(tenant, slot.device, call.plan, call.inputs, flags)
                    if timed:
                        rpc.set_trailing_metadata(((TIMES, format_times(result.times)),))
                encoded = BytesIO()
                await tenant.pace.take(call.respond(encoded, self._response.DESCRIPTOR, result, shapes_only))
                del result
                response = encoded.getvalue()  # It hands over its buffer, with no copy.
                await tenant.pace.wait()
                tenant.pace.spend_copying(len(response))
            except Malformed as error:
                raise Refusal(StatusCode.INVALID_ARGUMENT, error.within(name).reason) from None
            except Unavailable as error:
                raise Refusal(StatusCode.UNAVAILABLE, error.within(name).reason) from None
            except Error as error:
                verdict = self._response(status=error.status, reason=error.within(name).reason)
                response = verdict.SerializeToString()
        tenant.journal.time_one_shot(perf_counter() - started)
        return response


def _leave(slot: Slot) -> None:
    slot.one_shots -= 1


def _check_size(call: Call) -> None:
    if call.output_bytes > MAX_ONE_SHOT_BYTES:
        reason = f"the outputs may take {call.output_bytes} bytes, above the limit of {MAX_ONE_SHOT_BYTES}"
        raise Refusal(StatusCode.RESOURCE_EXHAUSTED, f"{call.plan.call.c_name}: {reason}")
