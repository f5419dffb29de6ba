"""PoolService.Attach: the stream that opens or resumes a context, on gRPC or on a direct socket."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from grpc import StatusCode

from mlupool_proto.protocol.resending import SERVER_HEADER, SUPERSEDED, TELL_HEADER
from mlupool_proto.protocol.upgrade import PROXY_HEADER
from mlupool_proto.types.errors import Malformed, Unavailable
from mlupool_proto.types.limits import PROTOCOL_VERSION
from mlupool_proto.v1 import pool_pb2
from mlupool_proto.v1.pool_pb2 import DirectSocket, Open, Welcome
from mlupool_server.contexts import relay
from mlupool_server.contexts.context import Context
from mlupool_server.direct.rpc import DirectRpc, refusal_message
from mlupool_server.rpcs import SMALL_REQUEST_BYTES, Handlers, Refusal, Rpc, header, parse, stream_handler
from mlupool_server.state import State
from mlupool_server.tenancy.callers import Caller

SERVICE = pool_pb2.DESCRIPTOR.services_by_name["PoolService"].full_name

_LINGER_SECONDS = 3
_NOT_KEPT = "its connection broke, and what that lost had not been kept within its tenant's `queued_work`"


def handlers(state: State) -> Handlers:
    return {"Attach": stream_handler(partial(serve, state))}


async def serve(state: State, rpc: Rpc) -> None:
    """Serves a gRPC call, or a `DirectRpc` in its place."""
    context = None
    try:
        caller = state.tenants.caller(rpc)
        with caller.tenant.serving_rpc(rpc.peer, rated=False), _as_refusals():
            with caller.until_withdrawn():  # After this block, a withdrawal ends the context instead.
                await rpc.send_initial_metadata([(SERVER_HEADER, state.contexts.epoch)])
                if (first := await caller.tenant.intake.read(rpc, SMALL_REQUEST_BYTES)) is not None:
                    context = await _admit(state, caller, _parse_open(first), rpc)
            if context:
                await _serve_stream(state, context, _welcome(state, context, rpc), rpc)
    except Refusal as refusal:
        if context is None and header(rpc, TELL_HEADER) and not isinstance(rpc, DirectRpc):
            await _send_as_message(state, refusal, rpc)
        raise


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except Malformed as error:
        raise Refusal(StatusCode.INVALID_ARGUMENT, error.reason) from None
    except Unavailable as error:
        raise Refusal(StatusCode.RESOURCE_EXHAUSTED, error.reason) from None


async def _admit(state: State, caller: Caller, opening: Open, rpc: Rpc) -> Context:
    """Opens or resumes a context. Resumes skip the rate limit, as a network failure causes many at once."""
    tenant = caller.tenant
    if not opening.HasField("resume"):
        tenant.check_rate()
        resumable = opening.resumable and state.config.lease_seconds > 0
        return await state.contexts.open(caller, rpc.peer(), opening, resumable)
    resume = opening.resume
    try:
        context = state.contexts.find(tenant, resume)
        if not context.outbox.rewind(resume.received):
            if not resume.voluntary:
                context.end("error", _NOT_KEPT)
            raise Refusal(StatusCode.NOT_FOUND, _NOT_KEPT)
    except Refusal as refusal:
        if resume.voluntary:  # It is no refusal to count, as when a short program has ended meanwhile.
            refusal.code = StatusCode.ABORTED
        raise
    context.grant.caller, context.latest_peer = caller, rpc.peer()
    if not resume.voluntary:
        tenant.activity.resume(context.id)
    return context


async def _send_as_message(state: State, refusal: Refusal, rpc: Rpc) -> None:
    """Sends a refusal as a response too, and keeps the stream open while the client reads it.

    gRPC resets a stream that the server ends first, and HAProxy then drops whatever it has not yet forwarded. A
    direct socket tells every refusal in its own way.
    """
    with suppress(Exception):  # The RPC has ended already.
        await state.anonymous.linger(rpc, refusal_message(refusal), _LINGER_SECONDS)


def _parse_open(first: bytes) -> Open:
    request = parse(pool_pb2.AttachRequest, first)
    if not request.HasField("open") or request.commands:
        raise Refusal(StatusCode.INVALID_ARGUMENT, "the first request must hold `open` alone")
    if (version := request.open.protocol_version) != PROTOCOL_VERSION:
        reason = f"the client speaks protocol version {version}, and this server {PROTOCOL_VERSION}"
        raise Refusal(StatusCode.FAILED_PRECONDITION, reason)
    return request.open


def _welcome(state: State, context: Context, rpc: Rpc) -> Welcome:
    is_proxied = state.direct_socket and header(rpc, PROXY_HEADER)
    devices = [slot.device for slot in context.grant.slots]
    return Welcome(
        devices=[
            pool_pb2.Device(
                model=one.settings.model.name,
                uuid=one.uuid,
                figures=one.settings.model.to_message(),
                timing=one.settings.timing,
            )
            for one in devices
        ],
        local_socket=state.local_socket,
        direct=DirectSocket() if is_proxied else state.direct_socket,
        secret=context.secret,
        context=context.id,
        epoch=state.contexts.epoch,
        lease_seconds=state.config.lease_seconds if context.resumable else 0,
        received=context.received,
        sent=context.outbox.next_number,
        counts_queues=bool(state.config.tenants),
        counts_handles=bool(state.config.tenants),
        corrects=True,
        deduces=True,
    )


async def _serve_stream(state: State, context: Context, welcome: Welcome, rpc: Rpc) -> None:
    """Serves the context until it ends, this stream breaks, or another takes its place."""
    context.drop_stream()
    context.carrier = "direct" if isinstance(rpc, DirectRpc) else "grpc"
    context.stream = stream = [
        asyncio.create_task(relay.read_requests(context, rpc)),
        asyncio.create_task(relay.write_responses(context, welcome, rpc)),
    ]
    try:
        done, _ = await asyncio.wait(stream, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            if not task.cancelled() and (error := task.exception()):
                # UNAVAILABLE means that the Intake broke the stream to make room. The client will resume.
                if not (isinstance(error, Refusal) and error.code == StatusCode.UNAVAILABLE):
                    context.end("error", str(error))
                raise error
        if context.stream is not stream and context.end_reason != relay.CLOSED:
            raise Refusal(StatusCode.ABORTED, context.end_reason or SUPERSEDED)
    finally:
        if context.stream is stream:
            if context.resumable:
                context.await_resume(state.config.lease_seconds)
            else:
                context.end("closed", relay.CLOSED)
