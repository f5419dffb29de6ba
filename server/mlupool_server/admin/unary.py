"""Services whose calls are one small request and one response."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from types import ModuleType
from typing import Any

import grpc
from google.protobuf.message import Message
from grpc import StatusCode

from mlupool_proto.errors import Refused
from mlupool_server.rpcs import Refusal, Rpc, first_request, parse, refusing
from mlupool_server.tenancy.identity import Tenants
from mlupool_server.tenancy.tenants import Tenant

Method = Callable[[Tenant, Any], Awaitable[Message]]
"""Takes the caller and its request."""


def handlers(
    tenants: Tenants, messages: ModuleType, methods: Mapping[str, Method]
) -> "dict[str, grpc.RpcMethodHandler[Any, Any]]":
    async def serve(kind: type[Message], method: Method, rpc: Rpc) -> bytes:
        tenant = tenants.identify(rpc)
        with tenant.calling(rpc.peer):
            request = parse(kind, await first_request(rpc))
            tenant.check_known()
            try:
                return (await method(tenant, request)).SerializeToString()
            except Refused as error:
                raise Refusal(StatusCode.INVALID_ARGUMENT, error.reason) from None

    return {
        name: grpc.stream_unary_rpc_method_handler(
            refusing(partial(serve, getattr(messages, f"{name}Request"), method))
        )
        for name, method in methods.items()
    }
