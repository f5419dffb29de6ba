"""Services whose calls are one small request and one response."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial
from types import ModuleType
from typing import Any

import grpc
from google.protobuf.message import Message
from grpc import StatusCode

from mlupool_proto.types.errors import Refused
from mlupool_server.rpcs import SMALL_REQUEST_BYTES, Refusal, Rpc, parse, refusing
from mlupool_server.tenancy.identity import Tenants
from mlupool_server.tenancy.tenants import Tenant

Method = Callable[[Tenant, Any], Awaitable[Message]]
"""Takes the caller and its request."""


def handlers(
    tenants: Tenants, messages: ModuleType, methods: Mapping[str, Method], for_any_user: Collection[str] = ()
) -> "dict[str, grpc.RpcMethodHandler[Any, Any]]":
    async def serve(name: str, rpc: Rpc) -> bytes:
        caller = tenants.caller(rpc)
        with caller.tenant.calling(rpc.peer), caller.until_withdrawn():
            encoded = await caller.tenant.intake.read(rpc, SMALL_REQUEST_BYTES, is_last=True)
            request = parse(getattr(messages, f"{name}Request"), encoded)
            if name not in for_any_user:
                await tenants.check_user(rpc)
            try:
                return (await methods[name](caller.tenant, request)).SerializeToString()
            except Refused as error:
                raise Refusal(StatusCode.INVALID_ARGUMENT, error.reason) from None

    return {name: grpc.stream_unary_rpc_method_handler(refusing(partial(serve, name))) for name in methods}
