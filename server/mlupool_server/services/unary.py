"""What the admin and injection services share: each RPC is one small request and one response."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial
from types import ModuleType
from typing import Any

from google.protobuf.message import Message
from grpc import StatusCode

from mlupool_proto.types.errors import Refused
from mlupool_server.rpcs import SMALL_REQUEST_BYTES, Handlers, Refusal, Rpc, parse, unary_handler
from mlupool_server.tenancy.identity import Tenants
from mlupool_server.tenancy.tenants import Tenant

Method = Callable[[Tenant, Any], Awaitable[Message]]
"""Takes the caller and its request."""


def handlers(
    tenants: Tenants, messages: ModuleType, methods: Mapping[str, Method], for_any_user: Collection[str] = ()
) -> Handlers:
    """`messages` has a `<Method>Request` for each. Methods not in `for_any_user` must pass `Tenants.check_user`."""

    async def serve(name: str, rpc: Rpc) -> bytes:
        caller = tenants.caller(rpc)
        with caller.tenant.serving_rpc(rpc.peer), caller.until_withdrawn():
            encoded = await caller.tenant.intake.read(rpc, SMALL_REQUEST_BYTES, is_last=True)
            request = parse(getattr(messages, f"{name}Request"), encoded)
            if name not in for_any_user:
                await tenants.check_user(rpc)
            try:
                return (await methods[name](caller.tenant, request)).SerializeToString()
            except Refused as error:
                raise Refusal(StatusCode.INVALID_ARGUMENT, error.reason) from None

    return {name: unary_handler(partial(serve, name)) for name in methods}
