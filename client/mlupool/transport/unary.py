"""Calls of one small request and one response, as the services for admins have."""

from types import ModuleType
from typing import Any

import grpc

from mlupool.transport.advice import with_advice
from mlupool.transport.channels import Target
from mlupool_proto.errors import Refused, Unavailable

_SECONDS = 30
_UNREACHED = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)


def call(target: Target, messages: ModuleType, method: str, **fields: Any) -> Any:
    """`messages` is the generated module of a file that has one service."""
    (service,) = messages.DESCRIPTOR.services_by_name.values()
    request, response = (getattr(messages, method + kind) for kind in ("Request", "Response"))
    with target.channel() as channel:
        ask = channel.unary_unary(
            f"/{service.full_name}/{method}", request.SerializeToString, response.FromString
        )
        try:
            return ask(request(**fields), _SECONDS, target.metadata)
        except grpc.RpcError as error:
            if error.code() in _UNREACHED:
                raise Unavailable(
                    f"cannot reach {target.address}: {with_advice(str(error.details()))}"
                ) from None
            raise Refused(str(error.details())) from None
