"""ProgramService: its table of RPCs, and those that store and release tensors."""

import asyncio
import time
from functools import partial

import grpc
from google.protobuf.message import DecodeError
from grpc import StatusCode

from mlupool_proto.types.errors import Error, OutOfMemory, Unavailable
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES
from mlupool_server.programs import reading
from mlupool_server.programs.uploads import Upload
from mlupool_server.rpcs import (
    SMALL_REQUEST_BYTES,
    Handlers,
    Refusal,
    Rpc,
    invalid_request,
    parse,
    stream_handler,
    unary_handler,
)
from mlupool_server.services import program_calls, program_streams
from mlupool_server.state import State
from mlupool_server.tenancy.tenants import Tenant

SERVICE = "mlupool.program.v1.ProgramService"

_CODES: dict[type[Error], StatusCode] = {
    OutOfMemory: StatusCode.RESOURCE_EXHAUSTED,
    Unavailable: StatusCode.UNAVAILABLE,
}


def handlers(state: State) -> Handlers:
    return {
        "Run": unary_handler(partial(program_calls.serve, state, program_calls.PROGRAMS)),
        "RunStream": stream_handler(partial(program_streams.serve, state)),
        "Store": unary_handler(partial(_store, state)),
        "StoreInPieces": unary_handler(partial(_store, state)),
        "Release": unary_handler(partial(_release, state)),
    }


async def _store(state: State, rpc: Rpc) -> bytes:
    """Serves Store and StoreInPieces, whose messages have the same fields."""
    caller = state.tenants.caller(rpc)
    tenant = caller.tenant
    with tenant.serving_rpc(rpc.peer), caller.until_withdrawn(), tenant.holding_context():
        upload = Upload(program_calls.origin_of(state, tenant, rpc))
        try:
            await _take_pieces(tenant, rpc, upload)
            await _check_alive(rpc)
            response: bytes = reading.messages().StoreResponse(tensor=upload.finish()).SerializeToString()
        except DecodeError:
            raise invalid_request(reading.messages().StoreRequest) from None
        except Error as error:
            raise Refusal(_CODES.get(type(error), StatusCode.INVALID_ARGUMENT), error.reason) from None
        finally:
            upload.end()
    return response


async def _take_pieces(tenant: Tenant, rpc: Rpc, upload: Upload) -> None:
    budget = tenant.one_shot_budget
    reservation = budget.admit(0, 0, rpc)
    with tenant.intake.track(rpc) as inbound:
        inbound.last_until_done()
        while True:
            inbound.since, inbound.ticks = time.monotonic(), 0  # Each piece has a request's time to come.
            await inbound.take_permit()
            if (piece := await inbound.read(MAX_ONE_SHOT_BYTES)) is None:
                return
            budget.grow(reservation, size := len(piece), 0)
            inbound.release_permit()
            tenant.pacer.spend_copying(size)
            await upload.add(memoryview(piece))
            del piece
            budget.shrink(reservation, size)


async def _check_alive(rpc: Rpc) -> None:
    """To a reader, a call that was cancelled or cut off looks like one whose client has finished. A send fails."""
    try:
        await rpc.send_initial_metadata(())
    except grpc.aio.InternalError:
        raise asyncio.CancelledError from None


async def _release(state: State, rpc: Rpc) -> bytes:
    caller, messages = state.tenants.caller(rpc), reading.messages()
    tenant = caller.tenant
    with tenant.serving_rpc(rpc.peer), caller.until_withdrawn():
        request = parse(
            messages.ReleaseRequest, await tenant.intake.read(rpc, SMALL_REQUEST_BYTES, is_last=True)
        )
        _, stores = state.holdings.of(tenant)
        async with tenant.pacer:
            released = sum([stores.end(id, "it was released") for id in request.stored[:]])
    response: bytes = messages.ReleaseResponse(released=released).SerializeToString()
    return response
