"""The chains on torch RPC and torchvision, against one worker process that holds the features."""

import multiprocessing
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor
from torch.distributed import rpc
from torchvision.ops import nms, roi_align

from benchmarks.transport.detection import torch_sparse
from benchmarks.transport.detection.frames import (
    BINS,
    MOST_KEPT,
    OVERLAP,
    SAMPLES,
    STRIDE,
    Forms,
    Found,
    Frame,
    features,
)
from benchmarks.transport.detection.relay import relaying

WORKER = "worker"
THREADS = len(os.sched_getaffinity(0))

threads = ThreadPoolExecutor(THREADS)


@cache
def maps() -> Tensor:
    return torch.from_numpy(features()).permute(0, 3, 1, 2).contiguous()


def suppress(boxes: Tensor, scores: Tensor) -> Tensor:
    kept = nms(boxes, scores, OVERLAP)[:MOST_KEPT]
    return torch.cat([scores[kept, None], boxes[kept]], 1)


def align(kept: Tensor) -> Tensor:
    return roi_align(maps(), [kept[:, 1:]], BINS, 1 / STRIDE, SAMPLES, aligned=True)


def average(bins: Any) -> Tensor:
    return bins.local_value().mean((2, 3))


def whole(boxes: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
    """torchvision's RoiAlign uses one core, so the regions are shared among threads here."""
    kept = suppress(boxes, scores)
    return kept, torch.cat([*threads.map(lambda part: align(part).mean((2, 3)), kept.chunk(THREADS))])


def call(function: Any, *arguments: Any) -> Any:
    return rpc.rpc_sync(WORKER, function, arguments, timeout=0)


def in_one_call(frame: Frame) -> Found:
    return Found(*map(Tensor.numpy, call(whole, *map(torch.from_numpy, frame))))


def by_operator(frame: Frame) -> Found:
    kept = call(suppress, *map(torch.from_numpy, frame))
    return Found(kept.numpy(), call(average, rpc.remote(WORKER, align, (kept,))).numpy())


def encode_in_threads(points: Tensor, count: int) -> tuple[Tensor, Tensor]:
    torch.set_num_threads(count)
    return torch_sparse.encode(points)


def front_end(count: int, points: Any) -> tuple[Any, Any]:
    sites, features = call(encode_in_threads, torch.from_numpy(points), count)
    return sites.numpy(), features.numpy()


def join(name: str, transport: str, rendezvous: Path) -> None:
    """With no world size, the worker's address is in the file before the client joins."""
    os.environ["TP_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(1)  # More would only spin beside RoiAlign.
    options = rpc.TensorPipeRpcBackendOptions(
        init_method=f"file://{rendezvous}", num_worker_threads=2, _transports=[transport], _channels=["basic"]
    )
    rpc.init_rpc(name, rank=int(name != WORKER), rpc_backend_options=options)


def serve(parent: Connection, transport: str, rendezvous: Path) -> None:
    join(WORKER, transport, rendezvous)
    parent.send(None)
    parent.poll(None)


@contextmanager
def rerouted(rendezvous: Path, delay: float) -> Iterator[None]:
    """The worker names its address in the file, and again on the wire for the connection that carries tensors."""
    content = rendezvous.read_bytes()
    (address,) = re.findall(rb"uv://(127\.0\.0\.1:\d{5})", content)
    with relaying(address.decode(), delay, renames=True) as detour:
        rendezvous.write_bytes(content.replace(address, detour.address.encode()))
        yield


@contextmanager
def connect(same_host: bool, delay: float) -> Iterator[Forms]:
    os.environ["TORCH_CPP_LOG_LEVEL"] = "ERROR"  # Or the worker warns when the client leaves.
    spawning = multiprocessing.get_context("spawn")
    near, far = spawning.Pipe()
    with TemporaryDirectory() as folder, near, ExitStack() as stack:
        setup = "shm" if same_host else "uv", Path(folder, "rendezvous")
        with far:
            (worker := spawning.Process(target=serve, args=(far, *setup))).start()
        stack.callback(worker.join)
        stack.callback(worker.kill)
        near.recv()
        if delay:
            stack.enter_context(rerouted(setup[1], delay))
        join("client", *setup)
        stack.callback(rpc.shutdown)
        chains = {"one function": in_one_call, "a call an operator": by_operator}
        front_ends = {
            f"our torch, {count} of {THREADS} cores": partial(front_end, count) for count in (1, THREADS)
        }
        yield Forms(chains, front_ends, partial(call, torch.abs, torch.ones(1)))
