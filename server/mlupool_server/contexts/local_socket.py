"""The Unix socket on which a client of the same host and user asks for a connection straight to a device.

It can also ask for a *lifeline*: an idle connection whose end tells either side at once that the other has died.
"""

import asyncio
import os
import secrets
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from google.protobuf.message import DecodeError

from mlupool_devices.ipc import shared_files
from mlupool_proto.encoding import frames
from mlupool_proto.types.errors import Error
from mlupool_proto.types.limits import LOCAL_SOCKET_PREFIX, STAGING_BYTES
from mlupool_proto.v1.pool_pb2 import Claim
from mlupool_server.contexts.context import Context, Contexts
from mlupool_server.network.listening import accepting

_CLAIM_SECONDS = 5
_CLAIM_BYTES = 256


@asynccontextmanager
async def local_socket(contexts: Contexts) -> AsyncIterator[str]:
    """Listens, and gives the socket's name in the abstract namespace."""
    name = f"{LOCAL_SOCKET_PREFIX}{secrets.token_hex(16)}"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{name}")
        async with accepting(listener, partial(_serve_claim, contexts)):
            yield name


async def _serve_claim(contexts: Contexts, connection: socket.socket) -> None:
    """Answers a good claim for a device with the staging buffer, and a bad one by hanging up."""
    with connection, suppress(OSError, EOFError, DecodeError, Error):
        if not frames.is_same_user(connection):
            return
        claim = Claim.FromString(await asyncio.wait_for(_receive(connection), _CLAIM_SECONDS))
        if (context := contexts.by_secret.get(claim.secret)) is None:
            return
        if claim.lifeline and not context.notify_end:
            _hold_lifeline(context, socket.socket(fileno=connection.detach()))
        elif not claim.lifeline and claim.device < len(context.grant.slots):
            context.grant.use(claim.device)
            context.active_at = time.monotonic()
            with os.fdopen(shared_files.create("staging", STAGING_BYTES), "r+b") as file:
                socket.send_fds(connection, [b"\0"], [file.fileno()])
                context.links.hand_over(claim.device, connection, os.dup(file.fileno()))


def _hold_lifeline(context: Context, lifeline: socket.socket) -> None:
    """Ends the context when the lifeline closes. Unlike a broken stream, that proves the client gone."""
    loop = asyncio.get_running_loop()

    def notify_end(reason: str) -> None:
        loop.remove_reader(lifeline)
        with lifeline, suppress(OSError):
            lifeline.send(reason.encode(), socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)

    context.notify_end = notify_end
    loop.add_reader(lifeline, context.end, "client_gone", "its client has gone")


async def _receive(connection: socket.socket) -> bytes:
    reader = frames.FrameReader(_CLAIM_BYTES)
    while (message := reader.pop()) is None:
        if not (count := await asyncio.get_running_loop().sock_recv_into(connection, reader.space())):
            raise EOFError
        reader.filled(count)
    return message.tobytes()
