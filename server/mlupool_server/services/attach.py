"""PoolService.Attach: the stream that opens or resumes a context, and relays its batches to the devices unparsed."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from google.protobuf.message import DecodeError
from grpc import StatusCode

from mlupool_devices.ipc.channel import LARGE_BYTES
from mlupool_proto.encoding import fields
from mlupool_proto.protocol.resending import SERVER_HEADER, TELL_HEADER
from mlupool_proto.types.errors import Malformed, Unavailable
from mlupool_proto.types.limits import MAX_BATCH_BYTES, PROTOCOL_VERSION
from mlupool_proto.v1 import pool_pb2
from mlupool_proto.v1.pool_pb2 import AttachResponse, Envelope, Open, Welcome
from mlupool_server.contexts.context import Context
from mlupool_server.flow_control.intake import InboundStream
from mlupool_server.rpcs import SMALL_REQUEST_BYTES, Handlers, Refusal, Rpc, header, parse, stream_handler
from mlupool_server.state import State
from mlupool_server.tenancy.callers import Caller

SERVICE = pool_pb2.DESCRIPTOR.services_by_name["PoolService"].full_name

_CLOSED = "its client closed it"
_LINGER_SECONDS = 3
_COMMANDS = pool_pb2.AttachRequest.COMMANDS_FIELD_NUMBER


def handlers(state: State, socket_name: str) -> Handlers:
    return {"Attach": stream_handler(partial(_attach, state, socket_name))}


async def _attach(state: State, socket_name: str, rpc: Rpc) -> None:
    context = None
    try:
        caller = state.tenants.caller(rpc)
        with caller.tenant.serving_rpc(rpc.peer, rated=False), _as_refusals():
            with caller.until_withdrawn():  # After this block, a withdrawal ends the context instead.
                await rpc.send_initial_metadata([(SERVER_HEADER, state.contexts.epoch)])
                if (first := await caller.tenant.intake.read(rpc, SMALL_REQUEST_BYTES)) is not None:
                    context = await _admit(state, caller, _parse_open(first), rpc)
            if context:
                await _serve_stream(state, context, _welcome(state, context, socket_name), rpc)
    except Refusal as refusal:
        if context is None and header(rpc, TELL_HEADER):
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
    context = state.contexts.find(tenant, opening.resume)
    if not context.outbox.can_rewind(opening.resume.received):
        reason = (
            "its connection broke, and what that lost had not been kept within its tenant's `queued_work`"
        )
        context.end("error", reason)
        raise Refusal(StatusCode.NOT_FOUND, reason)
    context.outbox.rewind(opening.resume.received)
    context.grant.caller, context.latest_peer = caller, rpc.peer()
    tenant.activity.resume(context.id)
    return context


async def _send_as_message(state: State, refusal: Refusal, rpc: Rpc) -> None:
    """Sends a refusal as a response too, and keeps the stream open while the client reads it.

    gRPC resets a stream that the server ends first, and HAProxy then drops whatever it has not yet forwarded.
    """
    message = pool_pb2.Refusal(
        code=refusal.code.value[0], reason=refusal.reason, try_elsewhere=refusal.try_elsewhere
    )
    with suppress(Exception):  # The RPC has ended already.
        await state.anonymous.linger(
            rpc, AttachResponse(refusal=message).SerializeToString(), _LINGER_SECONDS
        )


def _parse_open(first: bytes) -> Open:
    request = parse(pool_pb2.AttachRequest, first)
    if not request.HasField("open") or request.commands:
        raise Refusal(StatusCode.INVALID_ARGUMENT, "the first request must hold `open` alone")
    if (version := request.open.protocol_version) != PROTOCOL_VERSION:
        reason = f"the client speaks protocol version {version}, and this server {PROTOCOL_VERSION}"
        raise Refusal(StatusCode.FAILED_PRECONDITION, reason)
    return request.open


def _welcome(state: State, context: Context, socket_name: str) -> Welcome:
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
        local_socket=socket_name,
        secret=context.secret,
        context=context.id,
        epoch=state.contexts.epoch,
        lease_seconds=state.config.lease_seconds if context.resumable else 0,
        received=context.received.count,
        counts_queues=bool(state.config.tenants),
        counts_handles=bool(state.config.tenants),
        corrects=True,
    )


async def _serve_stream(state: State, context: Context, welcome: Welcome, rpc: Rpc) -> None:
    """Serves the context until it ends, this stream breaks, or another takes its place."""
    context.drop_stream()
    context.stream = stream = [
        asyncio.create_task(_read(context, rpc)),
        asyncio.create_task(_write(context, welcome, rpc)),
    ]
    try:
        done, _ = await asyncio.wait(stream, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            if not task.cancelled() and (error := task.exception()):
                # UNAVAILABLE means that the Intake broke the stream to make room. The client will resume.
                if not (isinstance(error, Refusal) and error.code == StatusCode.UNAVAILABLE):
                    context.end("error", str(error))
                raise error
        if context.stream is not stream and context.end_reason != _CLOSED:
            raise Refusal(StatusCode.ABORTED, context.end_reason or "another stream resumed it")
    finally:
        if context.stream is stream:
            if context.resumable:
                context.await_resume(state.config.lease_seconds)
            else:
                context.end("closed", _CLOSED)


async def _write(context: Context, welcome: Welcome, rpc: Rpc) -> None:
    try:
        await rpc.write(AttachResponse(welcome=welcome).SerializeToString())
    except Exception:  # The RPC has ended already.
        return
    await context.outbox.write_to(rpc.write)


async def _read(context: Context, rpc: Rpc) -> None:
    with InboundStream(context.tenant.intake, rpc, context.resumable) as stream:
        if context.ready:  # Otherwise each resume would push one more batch at a device that is not reading.
            await stream.wait_for(context.ready)
        while (request := await stream.read(MAX_BATCH_BYTES)) is not None:
            context.ready = ready = await _apply(context, request)
            del request  # It may be large, and the next one long in coming.
            if ready:
                await stream.wait_for(ready)
    # gRPC reports a broken stream as it does a finished one, so a resumable context must say `close`.
    if not context.resumable:
        await context.links.finish()
        context.outbox.add(None)
        await asyncio.Future()  # The stream ends when the rest has been written.


async def _apply(context: Context, request: bytes) -> asyncio.Event | None:
    """Applies one request. Returns the event that must be set before the next is read, if any.

    No `await` lies between a request's effect and its count, so it runs exactly once wherever the stream breaks.
    """
    async with context.tenant.pacer:
        envelope, outbox = _envelope(request), context.outbox
    ordinal, ready = envelope.device, None
    if envelope.close:
        context.end("closed", _CLOSED)
    elif envelope.received:
        outbox.confirm(envelope.received)
    elif ordinal >= len(context.grant.slots):
        raise Malformed(f"a batch is for device {ordinal}, but the context has {len(context.grant.slots)}")
    else:
        context.active_at = time.monotonic()
        if envelope.reset:
            ready = await _reset(context, ordinal, request)
        else:
            await context.links.connect(ordinal)
            ready = context.links.relay(ordinal, request)
    if context.received.add(request) and context.resumable:
        outbox.acknowledge_requests(context.received.count)
    return ready


async def _reset(context: Context, ordinal: int, batch: bytes) -> asyncio.Event:
    """Drops all that the context holds on a device. Any commands in the batch run after that."""
    context.links.disconnect(ordinal)
    if has_commands := len(batch) > Envelope(device=ordinal, reset=True).ByteSize():
        await context.links.connect(ordinal)
    context.outbox.add(AttachResponse(device=ordinal, reset=True).SerializeToString())
    if has_commands:
        context.links.relay(ordinal, batch)
    return context.outbox.can_reply


def _envelope(request: bytes) -> Envelope:
    """Parses all but the commands. A bulky command is cut out first, as protobuf would copy it just to skip it."""
    found = len(request) > LARGE_BYTES and fields.detach(memoryview(request), _COMMANDS)
    try:
        return Envelope.FromString(found[0] if found else request)
    except DecodeError:
        raise Malformed("the request is not a valid Envelope") from None
