"""gRPC's standard reflection service, within its caller's limits."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from grpc_reflection.v1alpha import reflection
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

from mlupool_proto.declare import libraries
from mlupool_server.programs import reading
from mlupool_server.rpcs import SMALL_REQUEST_BYTES, Handlers, Rpc, parse, stream_handler
from mlupool_server.state import State

SERVICE = reflection.SERVICE_NAME


def handlers(state: State, services: list[str]) -> Handlers:
    serve = partial(_serve, state, reflection.aio.ReflectionServicer(services))
    return {"ServerReflectionInfo": stream_handler(serve)}


async def _serve(state: State, servicer: Any, rpc: Rpc) -> None:
    caller = state.tenants.caller(rpc)
    tenant = caller.tenant
    with tenant.serving_rpc(rpc.peer), caller.until_withdrawn():
        for library in libraries.every_library():
            library.one_shot_messages()  # Reflection knows only the messages that are loaded.
            library.launch_messages()
        reading.messages()
        while (request := await tenant.intake.read(rpc, SMALL_REQUEST_BYTES)) is not None:
            async with tenant.pacer:
                responses = servicer.ServerReflectionInfo(_only(parse(ServerReflectionRequest, request)), rpc)
                (response,) = [one.SerializeToString() async for one in responses]
            await rpc.write(response)


async def _only(request: ServerReflectionRequest) -> AsyncIterator[ServerReflectionRequest]:
    yield request
