"""How handlers read and refuse. They take bytes, so that a message which does not parse gets a clear status."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable
from typing import TypeAlias, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message
from grpc import StatusCode

from mlupool_proto.encoding import parsing
from mlupool_proto.protocol.resending import ELSEWHERE_TRAILER
from mlupool_proto.types.errors import Malformed
from mlupool_server.receiving.loose_calls import count_loose

Rpc: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"

M = TypeVar("M", bound=Message)
R = TypeVar("R")

SMALL_REQUEST_BYTES = parsing.SAFE_BYTES
"""The limit of a request that holds no tensors and no commands."""


class Refusal(Exception):
    """Ends a call with one of the service's own codes."""

    def __init__(
        self, code: StatusCode, reason: str, *, try_elsewhere: bool = False, limit: str = ""
    ) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason
        self.try_elsewhere = try_elsewhere
        self.limit = limit
        """The key of the tenant's limit that the call would pass, if that is the reason."""

    async def send(self, rpc: Rpc) -> None:
        if rpc.done():  # Its intake has sent this already, to end a read.
            raise asyncio.CancelledError
        await rpc.abort(self.code, self.reason, ((ELSEWHERE_TRAILER, "1"),) if self.try_elsewhere else ())


def refusing(handler: Callable[[Rpc], Awaitable[R]]) -> Callable[[object, Rpc], Awaitable[R | None]]:
    """A handler for a stream of requests, which reads them itself: so none is read before its sender is known."""

    async def handle(_: object, rpc: Rpc) -> R | None:
        try:
            response = await handler(rpc)
        except Refusal as refusal:
            _clear_frames(refusal)
            count_loose(rpc)
            await refusal.send(rpc)
            return None
        count_loose(rpc)
        return response

    return handle


def _clear_frames(error: BaseException | None) -> None:
    """gRPC keeps a call's error in a reference cycle, and with it the request that its frames hold."""
    while error:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__


def parse(kind: type[M], request: bytes | None) -> M:
    """Refuses a request that would cost more to parse than its size suggests."""
    if request is None:
        raise Refusal(StatusCode.INVALID_ARGUMENT, "the call has no request")
    try:
        return parsing.parse(kind, request)
    except Malformed as error:
        raise Refusal(StatusCode.INVALID_ARGUMENT, error.reason) from None
    except DecodeError:
        raise Refusal(StatusCode.INVALID_ARGUMENT, f"the request is not a valid {kind.__name__}") from None


def header(rpc: Rpc, name: str) -> str:
    return next((str(value) for key, value in rpc.invocation_metadata() or () if key == name), "")
