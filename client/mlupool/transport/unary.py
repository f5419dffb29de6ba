"""Unary RPCs to the admin and injection services."""

from types import ModuleType
from typing import Any

import grpc

from mlupool.transport.advice import failure
from mlupool.transport.channels import Target
from mlupool_proto.protocol import owner_keys
from mlupool_proto.types.errors import Refused

_SECONDS = 30
_UNREACHED = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.UNAUTHENTICATED)


def call(target: Target, messages: ModuleType, method: str, **fields: Any) -> Any:
    """`messages` is the generated module of a file that has one service."""
    (service,) = messages.DESCRIPTOR.services_by_name.values()
    request, response = (getattr(messages, method + kind) for kind in ("Request", "Response"))
    with target.open_channel() as channel:
        ask = channel.unary_unary(
            f"/{service.full_name}/{method}", request.SerializeToString, response.FromString
        )
        try:
            return ask(request(**fields), _SECONDS, (*target.metadata, *owner_keys.metadata(target.address)))
        except grpc.RpcError as error:
            if error.code() in _UNREACHED:
                raise failure("cannot reach", target, error.code(), str(error.details())) from None
            raise Refused(str(error.details())) from None
