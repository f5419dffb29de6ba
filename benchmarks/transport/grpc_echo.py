"""The limit of grpcio: a server on grpc.aio and uvloop that only sends each message back, unparsed."""

import asyncio
import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

import grpc
import uvloop

from mlupool_proto.host import allocator

STREAM, UNARY = "/Echo/Stream", "/Echo/Unary"


async def _stream(_: object, rpc: Any) -> None:
    while isinstance(message := await rpc.read(), bytes):
        await rpc.write(message)


async def _unary(message: bytes, _: object) -> bytes:
    return message


def _serve(parent: Connection) -> None:
    async def run() -> None:
        server = grpc.aio.server()
        handlers = {
            "Stream": grpc.stream_stream_rpc_method_handler(_stream),
            "Unary": grpc.unary_unary_rpc_method_handler(_unary),
        }
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Echo", handlers)])
        port = server.add_insecure_port("127.0.0.1:0")
        await server.start()
        parent.send(port)
        await asyncio.Future()

    allocator.keep_freed_buffers()
    uvloop.run(run())


@contextmanager
def serving() -> Iterator[tuple[str, int]]:
    """Runs it in a process of its own. Gives its address and that process's id."""
    spawning = multiprocessing.get_context("spawn")
    near, far = spawning.Pipe()
    with far:
        (server := spawning.Process(target=_serve, args=(far,))).start()
    try:
        yield f"127.0.0.1:{near.recv()}", server.pid
    finally:
        server.kill()
        server.join()
