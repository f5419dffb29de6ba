"""Puts the services together on one gRPC server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from mlupool_proto import allocator, libraries
from mlupool_proto.limits import MAX_CONTEXTS, MAX_ONE_SHOT_BYTES
from mlupool_server.admin import injections
from mlupool_server.admin import service as admin
from mlupool_server.configuration.certificates import Certificates
from mlupool_server.connections import PING_OPTIONS
from mlupool_server.contexts import attach
from mlupool_server.contexts.local_socket import local_socket
from mlupool_server.listening import listen_at, listen_privately
from mlupool_server.one_shots import service as one_shots
from mlupool_server.rpcs import Refusal, Rpc
from mlupool_server.state import State

_GRACE_SECONDS = 1

_OPTIONS = {
    "grpc.so_reuseport": 0,
    "grpc.max_receive_message_length": MAX_ONE_SHOT_BYTES,
    "grpc.keepalive_permit_without_calls": 1,
    "grpc.http2.min_ping_interval_without_data_ms": 1000,
    "grpc.http2.max_ping_strikes": 0,
}


class Front:
    def __init__(self, state: State, address: str) -> None:
        self.address = address
        """The one that clients should use."""
        self.health = health.aio.HealthServicer()
        self._state = state

    async def drain(self) -> None:
        """Takes no new work, and returns when the rest has ended or has had its grace period."""
        self._state.placement.close()
        await self.health.enter_graceful_shutdown()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._state.emptied(), self._state.config.drain_seconds)


class _Reflection(reflection.aio.ReflectionServicer):
    def __init__(self, state: State, services: list[str]) -> None:
        of_libraries = [library.service for library in libraries.every_library()]
        super().__init__([*services, *of_libraries, health.SERVICE_NAME, reflection.SERVICE_NAME])
        self._state = state

    async def ServerReflectionInfo(self, requests: Any, rpc: Rpc) -> AsyncIterator[Any]:  # type: ignore[override]
        try:
            with self._state.tenants.identify(rpc).calling(rpc.peer):
                for library in libraries.every_library():
                    library.one_shot_messages()  # Reflection knows only the messages that are loaded.
                    library.launch_messages()
                responses: Any = super().ServerReflectionInfo(requests, rpc)
                async for response in responses:
                    yield response
        except Refusal as refusal:
            await refusal.send(rpc)


@asynccontextmanager
async def serving(state: State, address: str | None, tls: Certificates | None) -> AsyncIterator[Front]:
    """Serves at an address, or at a private one."""
    allocator.keep_freed_buffers()
    options = {**_OPTIONS, **PING_OPTIONS}
    server = grpc.aio.server(options=list(options.items()), maximum_concurrent_rpcs=8 * MAX_CONTEXTS)
    bind = (
        partial(server.add_secure_port, server_credentials=tls.credentials)
        if tls
        else server.add_insecure_port
    )
    front = Front(state, listen_at(bind, address) if address else listen_privately(bind))

    async with local_socket(state.contexts) as socket_name:
        services = {
            attach.SERVICE: attach.handlers(state, socket_name),
            admin.SERVICE: admin.handlers(state),
            injections.SERVICE: state.injections.handlers(),
        }
        for name, handlers in services.items():
            server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, handlers)])
            await front.health.set(name, health_pb2.HealthCheckResponse.SERVING)
        for library in libraries.every_library():
            server.add_generic_rpc_handlers([one_shots.Service(state, library)])
            await front.health.set(library.service, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(front.health, server)
        add_reflection: Any = reflection_pb2_grpc.add_ServerReflectionServicer_to_server
        add_reflection(_Reflection(state, list(services)), server)
        await server.start()
        sweeping = asyncio.create_task(state.sweep())
        try:
            yield front
        finally:
            sweeping.cancel()
            state.placement.close()
            await front.health.enter_graceful_shutdown()
            # Calls that gRPC has to cancel make it tell every client of an error, which they log.
            state.contexts.end_all("the server was shut down")
            await server.stop(_GRACE_SECONDS)
