"""Moves a stream's requests to its context's devices, unparsed, and their responses back."""

import asyncio
import time

from google.protobuf.message import DecodeError

from mlupool_proto.encoding import fields
from mlupool_proto.encoding.frames import BULK_BYTES
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import MAX_BATCH_BYTES
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse, Envelope, Welcome
from mlupool_server.contexts.context import Context
from mlupool_server.direct.inbound import InboundFrames
from mlupool_server.direct.rpc import DirectRpc
from mlupool_server.flow_control.intake import InboundStream
from mlupool_server.rpcs import Rpc

CLOSED = "its client closed it"

_COMMANDS = AttachRequest.COMMANDS_FIELD_NUMBER


async def read_requests(context: Context, rpc: Rpc) -> None:
    """Returns when the stream ends. For a context that is not resumable, that is once its work has ended too."""

    def apply_if_quick(request: memoryview) -> bool:
        if context.end_reason:  # The request before closed it, and this task has yet to see its cancellation.
            return False
        if is_quick := len(request) < BULK_BYTES and (not context.ready or context.ready.is_set()):
            _apply(context, request.tobytes())
        return is_quick

    stream: InboundStream | InboundFrames
    if isinstance(rpc, DirectRpc):
        rpc.receive_bulk_into(context.links.buffer_for)
        stream = InboundFrames(context.tenant.intake, rpc, context.resumable, apply_if_quick)
    else:
        stream = InboundStream(context.tenant.intake, rpc, context.resumable)
    with stream:
        # Without this wait, each resume would take in one more batch for a device that is full.
        await _until_ready(context, stream)
        while (request := await stream.read(MAX_BATCH_BYTES)) is not None:
            await _until_ready(context, stream)  # `apply_if_quick` may have filled the device.
            async with context.tenant.pacer:
                _apply(context, request)
            del request  # It may be large, and the next one long in coming.
            await _until_ready(context, stream)
    # gRPC reports a broken stream as it does a finished one, so a resumable context must say `close`.
    if not context.resumable:
        await context.links.finish()
        context.outbox.finish()
        await asyncio.Future()  # The stream ends when the rest has been written.


async def write_responses(context: Context, welcome: Welcome, rpc: Rpc) -> None:
    """Returns when the responses end or the stream does."""
    outbox, changed = context.outbox, asyncio.Event()
    if not await _write(rpc, AttachResponse(welcome=welcome).SerializeToString()):
        return
    if isinstance(rpc, DirectRpc):
        outbox.on_change = rpc.pump
        await rpc.send_from(outbox.take)
        return
    outbox.on_change = changed.set
    while True:
        while (response := outbox.take()) is None:
            if outbox.is_finished:
                return
            changed.clear()
            await changed.wait()
        if not await _write(rpc, response):
            return
        del response  # It may be large, and the next one long in coming.


async def _write(rpc: Rpc, response: bytes) -> bool:
    try:
        await rpc.write(response)
    except Exception:  # gRPC has no one type for a write to an RPC that has ended.
        return False
    return True


async def _until_ready(context: Context, stream: InboundStream) -> None:
    if context.ready:
        await stream.wait_for(context.ready)


def _apply(context: Context, request: bytes | memoryview) -> None:
    """Applies one request and counts it. It never waits, so a request runs exactly once wherever the stream breaks."""
    envelope, outbox, context.ready = _envelope(request), context.outbox, None
    if envelope.close:
        context.end("closed", CLOSED)
    elif envelope.received:
        outbox.confirm(envelope.received)
    elif (ordinal := envelope.device) >= len(context.grant.slots):
        raise Malformed(f"a batch is for device {ordinal}, but the context has {len(context.grant.slots)}")
    else:
        context.active_at = time.monotonic()
        if envelope.reset:
            context.ready = _reset(context, ordinal, request)
        else:
            context.ready = context.links.relay(ordinal, request)
    context.received += 1
    if context.receipts.is_due_after(len(request)) and context.resumable:
        outbox.acknowledge_requests(context.received)


def _reset(context: Context, ordinal: int, batch: bytes | memoryview) -> asyncio.Event:
    """Drops all that the context holds on a device. Any commands in the batch run after that."""
    context.links.disconnect(ordinal)
    context.outbox.add(AttachResponse(device=ordinal, reset=True).SerializeToString())
    if len(batch) > Envelope(device=ordinal, reset=True).ByteSize():
        return context.links.relay(ordinal, batch)
    return context.outbox.can_reply


def _envelope(request: bytes | memoryview) -> Envelope:
    """Parses all but the commands. A bulky command is cut out first, as protobuf would copy it just to skip it."""
    found = len(request) >= BULK_BYTES and fields.detach(memoryview(request), _COMMANDS)
    try:
        return Envelope.FromString(found[0] if found else bytes(request))
    except DecodeError:
        raise Malformed("the request is not a valid Envelope") from None
