"""PoolService: a stream that opens or resumes a context, and whose batches are relayed unparsed."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import grpc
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
from mlupool_server.receiving.intake import Stream
from mlupool_server.rpcs import SMALL_REQUEST_BYTES, Refusal, Rpc, header, parse, refusing
from mlupool_server.state import State
from mlupool_server.tenancy.callers import Caller

SERVICE = pool_pb2.DESCRIPTOR.services_by_name["PoolService"].full_name

_CLOSED = "its client closed it"
_TELL_SECONDS = 3
_COMMANDS = pool_pb2.AttachRequest.COMMANDS_FIELD_NUMBER


def handlers(state: State, socket_name: str) -> "dict[str, grpc.RpcMethodHandler[Any, Any]]":
    return {"Attach": grpc.stream_stream_rpc_method_handler(refusing(partial(_attach, state, socket_name)))}


async def _attach(state: State, socket_name: str, rpc: Rpc) -> None:
    context = None
    try:
        caller = state.tenants.caller(rpc)
        with caller.tenant.calling(rpc.peer, rated=False), _as_refusals():
            with caller.until_withdrawn():  # From then on, a withdrawal ends the context.
                await rpc.send_initial_metadata([(SERVER_HEADER, state.contexts.epoch)])
                if (first := await caller.tenant.intake.read(rpc, SMALL_REQUEST_BYTES)) is not None:
                    context = await _admit(state, caller, _opening(first), rpc)
            if context:
                await _carry(state, context, _welcome(state, context, socket_name), rpc)
    except Refusal as refusal:
        if context is None and header(rpc, TELL_HEADER):
            await _tell(state, refusal, rpc)
        raise


@contextmanager
def _as_refusals() -> Iterator[None]:
    try:
        yield
    except Malformed as error:
        raise Refusal(StatusCode.INVALID_ARGUMENT, error.reason) from None
    except Unavailable as error:
        raise Refusal(StatusCode.RESOURCE_EXHAUSTED, error.reason) from None


async def _admit(state: State, caller: Caller, wish: Open, rpc: Rpc) -> Context:
    """A resume is free of the tenant's rate, as one broken network makes all its contexts resume at once."""
    tenant = caller.tenant
    if not wish.HasField("resume"):
        tenant.check_rate()
        resumable = wish.resumable and state.config.lease_seconds > 0
        return await state.contexts.open(caller, rpc.peer(), wish, resumable)
    context = state.contexts.find(tenant, wish.resume)
    if not context.outbox.can_rewind(wish.resume.received):
        reason = (
            "its connection broke, and what that lost had not been kept within its tenant's `queued_work`"
        )
        context.end("error", reason)
        raise Refusal(StatusCode.NOT_FOUND, reason)
    context.outbox.rewind(wish.resume.received)
    context.grant.caller, context.latest_peer = caller, rpc.peer()
    tenant.journal.resume(context.id)
    return context


async def _tell(state: State, refusal: Refusal, rpc: Rpc) -> None:
    """gRPC resets a stream that it ends before its client has, and HAProxy then drops what it has not passed on."""
    told = pool_pb2.Refusal(
        code=refusal.code.value[0], reason=refusal.reason, try_elsewhere=refusal.try_elsewhere
    )
    with suppress(Exception):  # The call has ended already.
        await state.strangers.linger(rpc, AttachResponse(refusal=told).SerializeToString(), _TELL_SECONDS)


def _opening(first: bytes) -> Open:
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


async def _carry(state: State, context: Context, welcome: Welcome, rpc: Rpc) -> None:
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
                # With this code, its intake has broken the stream to make room, and the client will resume.
                if not (isinstance(error, Refusal) and error.code == StatusCode.UNAVAILABLE):
                    context.end("error", str(error))
                raise error
        if context.stream is not stream and context.ending != _CLOSED:
            raise Refusal(StatusCode.ABORTED, context.ending or "another stream resumed it")
    finally:
        if context.stream is stream:
            if context.resumable:
                context.await_resume(state.config.lease_seconds)
            else:
                context.end("closed", _CLOSED)


async def _write(context: Context, welcome: Welcome, rpc: Rpc) -> None:
    try:
        await rpc.write(AttachResponse(welcome=welcome).SerializeToString())
    except Exception:  # The call has ended already.
        return
    await context.outbox.pour(rpc.write)


async def _read(context: Context, rpc: Rpc) -> None:
    with Stream(context.tenant.intake, rpc, context.resumable) as stream:
        if context.ready:  # Or each resume would get one more batch past a device that takes none.
            await stream.wait_for(context.ready)
        while (request := await stream.read(MAX_BATCH_BYTES)) is not None:
            context.ready = ready = await _take(context, request)
            del request  # It may be large, and the next one long in coming.
            if ready:
                await stream.wait_for(ready)
    # gRPC reports a broken stream as it does a finished one, so a resumable context must say `close`.
    if not context.resumable:
        await context.links.finish()
        context.outbox.add(None)
        await asyncio.Future()  # The stream ends when the rest has been written.


async def _take(context: Context, request: bytes) -> asyncio.Event | None:
    """Gives what to wait for before the next request.

    A request takes effect and is counted in one step, so that it does so once wherever the stream breaks.
    """
    async with context.tenant.pace:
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
        ready = await (_reset if envelope.reset else _relay)(context, ordinal, request)
    if context.received.add(request) and context.resumable:
        outbox.report(context.received.count)
    return ready


async def _relay(context: Context, ordinal: int, batch: bytes) -> asyncio.Event:
    await context.links.take(ordinal)
    return context.links.relay(ordinal, batch)


async def _reset(context: Context, ordinal: int, batch: bytes) -> asyncio.Event:
    context.links.leave(ordinal)
    if has_commands := len(batch) > Envelope(device=ordinal, reset=True).ByteSize():
        await context.links.take(ordinal)
    context.outbox.add(AttachResponse(device=ordinal, reset=True).SerializeToString())
    if has_commands:
        context.links.relay(ordinal, batch)
    return context.outbox.is_short


def _envelope(request: bytes) -> Envelope:
    """The parser would copy a bulky command only to set it aside."""
    found = len(request) > LARGE_BYTES and fields.detach(memoryview(request), _COMMANDS)
    try:
        return Envelope.FromString(found[0] if found else request)  # The commands are only stepped over.
    except DecodeError:
        raise Malformed("the request is not a valid Envelope") from None
