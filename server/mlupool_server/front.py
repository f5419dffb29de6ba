"""Puts the services together on one gRPC server."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import grpc

from mlupool_proto.declare import libraries
from mlupool_proto.host import allocator
from mlupool_proto.types.limits import MAX_CONTEXTS, MAX_ONE_SHOT_BYTES, MIB
from mlupool_server import health, reflection
from mlupool_server.admin import injections
from mlupool_server.admin import service as admin
from mlupool_server.configuration.certificates import Certificates
from mlupool_server.connections import PING_OPTIONS
from mlupool_server.contexts import attach
from mlupool_server.contexts.local_socket import local_socket
from mlupool_server.listening import listen_at, listen_privately
from mlupool_server.one_shots import service as one_shots
from mlupool_server.receiving.intake import WINDOW_BYTES
from mlupool_server.rpcs import Refusal, Rpc, refusing
from mlupool_server.state import State

_GRACE_SECONDS = 1

_OPTIONS = {
    "grpc.so_reuseport": 0,
    "grpc.max_receive_message_length": MAX_ONE_SHOT_BYTES,
    "grpc.per_message_decompression": 0,  # See receiving/compression.py.
    # With probes, the window of every call on a connection grows as far as its client cares to drive it.
    "grpc.http2.bdp_probe": 0,
    "grpc.http2.lookahead_bytes": WINDOW_BYTES,
    "grpc.http2.max_frame_size": MIB,
    "grpc.keepalive_permit_without_calls": 1,
    "grpc.http2.min_ping_interval_without_data_ms": 1000,
    "grpc.http2.max_ping_strikes": 0,
}


class Front:
    def __init__(self, state: State, address: str, services: list[str]) -> None:
        self.address = address
        """The one that clients should use."""
        self.health = health.Health(state.strangers, services)
        self._state = state

    async def drain(self) -> None:
        """Takes no new work, and returns when the rest has ended or has had its grace period."""
        self._state.placement.close()
        self.health.stop_serving()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._state.emptied(), self._state.config.drain_seconds)


class _NoSuchMethod(grpc.GenericRpcHandler):
    """Stands in for gRPC's own answer, so that such calls are counted too."""

    def service(self, _: grpc.HandlerCallDetails) -> "grpc.RpcMethodHandler[bytes, bytes]":
        return grpc.stream_stream_rpc_method_handler(refusing(self._refuse))

    async def _refuse(self, _: Rpc) -> None:
        raise Refusal(grpc.StatusCode.UNIMPLEMENTED, "this server has no such method")


def _is_not_lost_client(record: logging.LogRecord) -> bool:
    """gRPC logs an error when a client leaves without its response, which any client can do at will."""
    return not str(record.msg).startswith("ExecuteBatchError raised in core")


@asynccontextmanager
async def serving(state: State, address: str | None, tls: Certificates | None) -> AsyncIterator[Front]:
    """Serves at an address, or at a private one."""
    allocator.keep_freed_buffers()
    logging.getLogger("grpc._cython.cygrpc").addFilter(_is_not_lost_client)
    options = {**_OPTIONS, **PING_OPTIONS}
    server = grpc.aio.server(options=list(options.items()), maximum_concurrent_rpcs=8 * MAX_CONTEXTS)

    def bind(one: str) -> int:
        return server.add_secure_port(one, tls.credentials()) if tls else server.add_insecure_port(one)

    of_libraries = [library.service for library in libraries.every_library()]
    own = [attach.SERVICE, admin.SERVICE, injections.SERVICE, *of_libraries]
    front = Front(state, listen_at(bind, address) if address else listen_privately(bind), own)

    async with local_socket(state.contexts) as socket_name:
        services = {
            attach.SERVICE: attach.handlers(state, socket_name),
            admin.SERVICE: admin.handlers(state),
            injections.SERVICE: state.injections.handlers(),
            health.SERVICE: front.health.handlers(),
            reflection.SERVICE: reflection.handlers(state, [*own, health.SERVICE, reflection.SERVICE]),
        }
        for name, handlers in services.items():
            server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, handlers)])
        for library in libraries.every_library():
            server.add_generic_rpc_handlers([one_shots.Service(state, library)])
        server.add_generic_rpc_handlers([_NoSuchMethod()])
        await server.start()
        sweeping = asyncio.create_task(state.sweep())
        try:
            yield front
        finally:
            sweeping.cancel()
            state.placement.close()
            front.health.stop_serving()
            # Calls that gRPC has to cancel make it tell every client of an error, which they log.
            state.contexts.end_all("the server was shut down")
            await server.stop(_GRACE_SECONDS)
