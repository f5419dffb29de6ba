"""What every gRPC handler shares: how it is registered, how it parses a request, and how it refuses an RPC.

Handlers take raw bytes and read their own requests. So nothing is read before the caller is known, and a message that
does not parse gets a clear status.
"""

import asyncio
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message
from grpc import StatusCode

from mlupool_proto.encoding import parsing
from mlupool_proto.protocol.resending import ELSEWHERE_TRAILER
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import MAX_CONTEXTS
from mlupool_server.network.metering import connection_to

Rpc: TypeAlias = "grpc.aio.ServicerContext[bytes, bytes]"

Handler: TypeAlias = "grpc.RpcMethodHandler[Any, Any]"
Handlers: TypeAlias = "dict[str, Handler]"
M = TypeVar("M", bound=Message)
R = TypeVar("R")

SMALL_REQUEST_BYTES = parsing.SAFE_BYTES
"""The limit of a request that holds no tensors and no commands."""
_MAX_UNOWNED_RPCS = 3 * MAX_CONTEXTS
_unowned_peers: dict[Any, str] = {}


class Refusal(Exception):
    """Ends an RPC with a gRPC status. `try_elsewhere` tells the client that another server might accept it."""

    def __init__(
        self, code: StatusCode, reason: str, *, try_elsewhere: bool = False, limit: str = ""
    ) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason
        self.try_elsewhere = try_elsewhere
        self.limit = limit
        """The configuration key of the tenant's limit that the RPC would exceed, if that is the reason."""

    async def send(self, rpc: Rpc) -> None:
        if rpc.done():  # The Intake has sent the refusal already, to end a read.
            raise asyncio.CancelledError
        await rpc.abort(self.code, self.reason, ((ELSEWHERE_TRAILER, "1"),) if self.try_elsewhere else ())


def unary_handler(handler: Callable[[Rpc], Awaitable[bytes]]) -> Handler:
    return grpc.stream_unary_rpc_method_handler(_sending_refusals(handler))


def stream_handler(handler: Callable[[Rpc], Awaitable[None]]) -> Handler:
    return grpc.stream_stream_rpc_method_handler(_sending_refusals(handler))


def _sending_refusals(handler: Callable[[Rpc], Awaitable[R]]) -> Callable[[object, Rpc], Awaitable[R | None]]:
    async def handle(_: object, rpc: Rpc) -> R | None:
        try:
            response = await handler(rpc)
        except Refusal as refusal:
            _clear_frames(refusal)
            count_unowned(rpc)
            await refusal.send(rpc)
            return None
        count_unowned(rpc)
        return response

    return handle


def count_unowned(rpc: Any) -> None:
    """Counts an RPC that no tenant's limits cover: an anonymous one, or one whose handler has returned.

    A client can keep such an RPC open by not reading. With too many, the connection that has the most is closed.
    """
    if rpc not in _unowned_peers:
        _unowned_peers[rpc] = rpc.peer()
        rpc.add_done_callback(_unowned_peers.pop)
    if len(_unowned_peers) > _MAX_UNOWNED_RPCS:
        ((peer, _),) = Counter(_unowned_peers.values()).most_common(1)
        connection_to(peer).hang_up()


def _clear_frames(error: BaseException | None) -> None:
    """gRPC keeps an RPC's exception in a reference cycle, which would keep the request in its frames alive."""
    while error:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__


def parse(kind: type[M], request: bytes | None) -> M:
    """Refuses a request that is missing or invalid, or would cost more to parse than its size suggests."""
    try:
        return parsing.parse(kind, required(request))
    except Malformed as error:
        raise Refusal(StatusCode.INVALID_ARGUMENT, error.reason) from None
    except DecodeError:
        raise invalid_request(kind) from None


def required(request: bytes | None) -> bytes:
    if request is None:
        raise Refusal(StatusCode.INVALID_ARGUMENT, "the call has no request")
    return request


def invalid_request(kind: type[Message]) -> Refusal:
    return Refusal(StatusCode.INVALID_ARGUMENT, f"the request is not a valid {kind.__name__}")


def header(rpc: Rpc, name: str) -> str:
    return next((str(value) for key, value in rpc.invocation_metadata() or () if key == name), "")
