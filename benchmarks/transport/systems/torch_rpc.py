"""torch.distributed.rpc on TensorPipe, against one worker process.

Which call is fastest depends on the transport, so the warm-up chooses: a Python or TorchScript function on
tensors that stay on the worker, or a builtin operator whose message carries the tensor.
"""

import multiprocessing
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.distributed import rpc

from benchmarks.transport.workloads import INPUTS, ROTATION, SHAPES, Case, Floats, Shape, bulk, new_shapes

WORKER = "worker"
WINDOW = 1000

inputs = torch.from_numpy(INPUTS)
outputs = torch.zeros_like(inputs)
views = [
    (inputs[buffer].view(SHAPES[shape]), outputs[buffer].view(SHAPES[shape])) for buffer, shape in ROTATION
]
stored: list[Tensor] = []


def strides(shape: Shape) -> Shape:
    _, b, c, d = shape
    return b * c * d, c * d, d, 1


def abs_view(index: int) -> None:
    x, y = views[index]
    torch.abs(x, out=y)


def abs_shape(shape: Shape) -> None:
    steps = strides(shape)
    torch.abs(inputs.as_strided(shape, steps), out=outputs.as_strided(shape, steps))


@torch.jit.script
def abs_refs(x: rpc.RRef[Tensor], y: rpc.RRef[Tensor]) -> None:
    torch.abs(x.local_value(), out=y.local_value())


@torch.jit.script
def abs_value(x: Tensor) -> Tensor:
    return torch.abs(x)


def drain(rows: int) -> Floats:
    result = outputs[:rows].numpy().copy()
    outputs.zero_()
    return result


def store(tensor: Tensor) -> None:
    stored.append(tensor)


def load() -> Tensor:
    return stored.pop()


def resident(name: str, run: Callable[[int], object], rows: int = 1) -> Case:
    """A case whose output stays on the worker."""
    return Case(name, run, lambda: rpc.rpc_sync(WORKER, drain, (rows,)))


def carried(name: str, run: Callable[[int], list[Tensor]], rows: int = 1) -> Case:
    """A case whose output comes back in the replies."""
    last: dict[str, list[Tensor]] = {}
    return Case(
        name,
        lambda count: last.update(replies=run(count)),
        lambda: np.stack([reply.numpy().ravel() for reply in last.pop("replies")[-rows:]]),
    )


def pipeline(function: Any, arguments: Iterator[Any]) -> list[Tensor]:
    """Calls once per argument, a window at a time, and returns the last window's replies."""
    replies = []
    # A timeout of 0 spares each call its entry in the agent's timer map.
    while futures := [rpc.rpc_async(WORKER, function, (x,), timeout=0) for x in islice(arguments, WINDOW)]:
        replies = torch.futures.wait_all(futures)
    return replies


def repeat(function: Any, *arguments: Any) -> Callable[[int], list[Tensor]]:
    def run(count: int) -> list[Tensor]:
        for _ in range(count):
            reply = rpc.rpc_sync(WORKER, function, arguments, timeout=0)
        return [reply]

    return run


def scripted(x: Tensor) -> Case:
    """A TorchScript call on resident tensors, which runs without the worker's GIL."""
    source, target = (rpc.remote(WORKER, make, (x,)) for make in (torch.clone, torch.zeros_like))

    def collect() -> Floats:
        result = target.to_here().numpy()
        target.rpc_sync().zero_()
        return result

    return Case("resident TorchScript", repeat(abs_refs, source, target), collect)


def copies(count: int) -> list[Tensor]:
    for _ in range(count):
        rpc.rpc_sync(WORKER, store, (torch.from_numpy(bulk()),))
        reply = rpc.rpc_sync(WORKER, load)
    return [reply]


def cases() -> dict[str, list[Case]]:
    # A message carries a view's whole storage, so each tensor to send gets its own.
    tensors = [x.clone() for x, _ in views]
    x, rows = tensors[0], len(INPUTS)
    by_value = [carried("builtin", repeat(torch.abs, x)), carried("TorchScript", repeat(abs_value, x))]
    return {
        "pipelined": [
            resident("resident", lambda n: pipeline(abs_view, islice(cycle(range(len(views))), n)), rows),
            carried("builtin", lambda n: pipeline(torch.abs, islice(cycle(tensors), n)), rows),
        ],
        "new-shape": [
            resident("resident", lambda n: pipeline(abs_shape, iter(new_shapes(n)))),
            carried(
                "builtin", lambda n: pipeline(torch.abs, (x.as_strided(s, strides(s)) for s in new_shapes(n)))
            ),
        ],
        "wait": [
            resident("resident", repeat(abs_view, 0)),
            scripted(x),
            *by_value,
        ],
        "4kib": by_value,
        "64mib": [carried("resident", copies)],
    }


def join(name: str, transport: str, channel: str, rendezvous: str) -> None:
    os.environ.update(GLOO_SOCKET_IFNAME="lo", TP_SOCKET_IFNAME="lo")
    torch.set_num_threads(1)
    # A transport carries messages, and a channel their tensors. More threads than one gain nothing.
    # The rendezvous is a file, because a TCP store listens on every interface.
    options = rpc.TensorPipeRpcBackendOptions(
        init_method=f"file://{rendezvous}",
        num_worker_threads=1,
        _transports=[transport],
        _channels=[channel],
    )
    rpc.init_rpc(name, rank=int(name == WORKER), world_size=2, rpc_backend_options=options)


def serve(transport: str, channel: str, rendezvous: str) -> None:
    join(WORKER, transport, channel, rendezvous)
    rpc.shutdown()  # Serves until the client shuts down too.


@contextmanager
def connect(transport: str, channel: str) -> Iterator[dict[str, list[Case]]]:
    with tempfile.TemporaryDirectory() as folder:
        setup = (transport, channel, f"{folder}/rendezvous")
        worker = multiprocessing.get_context("spawn").Process(target=serve, args=setup)
        worker.start()
        try:
            join("client", *setup)
            yield cases()
            rpc.shutdown()
        finally:
            worker.kill()
            worker.join()
