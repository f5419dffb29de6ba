"""The limit of grpcio: a stream on grpc.aio and uvloop that only sends each message back."""

import asyncio
import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

import grpc
import numpy as np
import uvloop

from benchmarks.transport.workloads import WORKLOADS, Case, Floats, take
from mlupool_proto.host import allocator
from mlupool_proto.types.limits import MAX_READ_BYTES


async def echo(_: object, rpc: Any) -> None:
    while isinstance(message := await rpc.read(), bytes):
        await rpc.write(message)


def serve(parent: Connection) -> None:
    async def run() -> None:
        server = grpc.aio.server()
        handlers = {"Echo": grpc.stream_stream_rpc_method_handler(echo)}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("Bare", handlers)])
        port = server.add_insecure_port("127.0.0.1:0")
        await server.start()
        parent.send(port)
        await asyncio.Future()

    allocator.keep_freed_buffers()
    uvloop.run(run())


def case(requests: SimpleQueue[np.ndarray], responses: Iterator[bytes], source: Floats) -> Case:
    target = np.zeros_like(source)
    chunks, rooms = (np.array_split(one, -(-one.nbytes // MAX_READ_BYTES)) for one in (source, target))

    def run(times: int) -> None:
        for _ in range(times):
            for chunk in chunks:
                requests.put(chunk)
            for room in rooms:
                room[:] = np.frombuffer(next(responses), np.float32)

    return Case("stream", run, lambda: take(target))


@contextmanager
def connect() -> Iterator[dict[str, list[Case]]]:
    spawning = multiprocessing.get_context("spawn")
    near, far = spawning.Pipe()
    (server := spawning.Process(target=serve, args=(far,))).start()
    allocator.keep_freed_buffers()
    try:
        with grpc.insecure_channel(f"127.0.0.1:{near.recv()}", [("grpc.enable_http_proxy", 0)]) as channel:
            requests: SimpleQueue[np.ndarray] = SimpleQueue()
            messages = (requests.get().tobytes() for _ in count())
            responses = channel.stream_stream("/Bare/Echo")(messages)
            yield {key: [case(requests, responses, WORKLOADS[key].expected())] for key in ("4kib", "64mib")}
    finally:
        server.kill()
        server.join()
