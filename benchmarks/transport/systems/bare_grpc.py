"""The limit of grpcio: a stream on grpc.aio and uvloop that only sends each message back."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from queue import SimpleQueue

import grpc
import numpy as np

from benchmarks.transport import grpc_echo
from benchmarks.transport.workloads import WORKLOADS, Case, Floats, take
from mlupool_proto.host import allocator
from mlupool_proto.types.limits import MAX_READ_BYTES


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
    allocator.keep_freed_buffers()
    with (
        grpc_echo.serving() as (address, _),
        grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        requests: SimpleQueue[np.ndarray] = SimpleQueue()
        messages = (requests.get().tobytes() for _ in count())
        responses = channel.stream_stream(grpc_echo.STREAM)(messages)
        yield {key: [case(requests, responses, WORKLOADS[key].expected())] for key in ("4kib", "64mib")}
