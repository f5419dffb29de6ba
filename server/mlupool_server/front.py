"""Puts the services together on one gRPC server."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import grpc

from mlupool_proto.declare import libraries
from mlupool_proto.host import allocator
from mlupool_proto.protocol.injections import parse as parse_injection
from mlupool_proto.types.limits import MAX_CONTEXTS, MAX_ONE_SHOT_BYTES, MIB
from mlupool_server.configuration.certificates import Certificates
from mlupool_server.contexts.local_socket import local_socket
from mlupool_server.direct.listener import DirectListener
from mlupool_server.flow_control.intake import WINDOW_BYTES
from mlupool_server.network.listening import listen_at, listen_privately
from mlupool_server.network.liveness import PING_OPTIONS
from mlupool_server.rpcs import Handler, Refusal, Rpc, stream_handler
from mlupool_server.services import admin, attach, health, injections, one_shots, programs, reflection
from mlupool_server.state import State

_GRACE_SECONDS = 1

_OPTIONS = {
    "grpc.so_reuseport": 0,
    "grpc.max_receive_message_length": MAX_ONE_SHOT_BYTES,
    "grpc.per_message_decompression": 0,  # See flow_control/compression.py.
    # With BDP probes, a client could grow the flow-control window of its RPCs without bound.
    "grpc.http2.bdp_probe": 0,
    "grpc.http2.lookahead_bytes": WINDOW_BYTES,
    "grpc.http2.max_frame_size": MIB,
    "grpc.keepalive_permit_without_calls": 1,
    "grpc.http2.min_ping_interval_without_data_ms": 1000,
    "grpc.http2.max_ping_strikes": 0,
}


class Front:
    """A running gRPC server. Clients should connect to `address`."""

    def __init__(self, state: State, address: str, services: list[str]) -> None:
        self.address = address
        self.health = health.Health(state.anonymous, services)
        self._state = state

    async def drain(self) -> None:
        """Refuses new work, and returns when running work has ended or `drain_seconds` have passed."""
        self._state.placement.close()
        self.health.stop_serving()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._state.emptied(), self._state.config.drain_seconds)


class _NoSuchMethod(grpc.GenericRpcHandler):
    """Replaces gRPC's own UNIMPLEMENTED answer, so that `count_unowned` sees these RPCs too."""

    def service(self, _: grpc.HandlerCallDetails) -> Handler:
        return stream_handler(self._refuse)

    async def _refuse(self, _: Rpc) -> None:
        raise Refusal(grpc.StatusCode.UNIMPLEMENTED, "this server has no such method")


def _is_not_lost_client(record: logging.LogRecord) -> bool:
    """gRPC logs an error when a client leaves without its response, which any client can do at will."""
    return not str(record.msg).startswith("ExecuteBatchError raised in core")


@asynccontextmanager
async def serving(state: State, address: str | None, tls: Certificates | None) -> AsyncIterator[Front]:
    """Serves at `address`, or with None on a socket that only this user can reach."""
    allocator.keep_until_trimmed()
    faults = injections.Injections(state.pool, state.tenants)
    for text in state.config.inject:
        faults.add(parse_injection(text))
    logging.getLogger("grpc._cython.cygrpc").addFilter(_is_not_lost_client)
    options = {**_OPTIONS, **PING_OPTIONS}
    server = grpc.aio.server(options=list(options.items()), maximum_concurrent_rpcs=8 * MAX_CONTEXTS)

    def bind(one: str) -> int:
        return server.add_secure_port(one, tls.credentials()) if tls else server.add_insecure_port(one)

    of_libraries = [library.service for library in libraries.every_library()]
    own = [attach.SERVICE, admin.SERVICE, injections.SERVICE, programs.SERVICE, *of_libraries]
    front = Front(state, listen_at(bind, address) if address else listen_privately(bind), own)

    direct = DirectListener(tls, partial(attach.serve, state)).beside(address, state.config)
    async with local_socket(state.contexts) as state.local_socket, direct as state.direct_socket:
        services = {
            attach.SERVICE: attach.handlers(state),
            admin.SERVICE: admin.handlers(state),
            injections.SERVICE: faults.handlers(),
            programs.SERVICE: programs.handlers(state),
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
            # Ends the streams first: if gRPC has to cancel any, it sends every client an error, which they log.
            state.contexts.end_all("the server was shut down")
            await server.stop(_GRACE_SECONDS)
