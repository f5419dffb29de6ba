"""How closely three tenants get their shares of one device, and how long a light tenant waits beside a flood.

Each tenant is a process of its own. Each row is one run, whatever `--rounds` says.
"""

import os
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import cycle, islice
from multiprocessing import get_context

import grpc
import numpy as np

from benchmarks import harness
from benchmarks.harness import GRPC, SAME_HOST, Row, verdict
from mlupool import admin, cnrt, mluop
from mlupool.transport.channels import Target
from mlupool_proto.v1.mluop_service_pb2 import AbsRequest, RoiAlignForwardRequest, RoiAlignForwardResponse
from tests.support.c_style import ok, tensor
from tests.support.tenants import token_of

WEIGHTS = {"one": 1, "two": 2, "four": 4}
SECONDS, SETTLE_SECONDS, PAUSE_SECONDS = 3, 0.3, 0.002
MOST_SHARE_ERROR, MOST_P99_GROWTH = 0.1, 3

# Work that keeps a tenant busy. Those named "one-shot" exist only on gRPC.
_SATURATING = [
    "kernels, one queue",
    "kernels, waiting for each",
    "tiny launches",
    "fills of 16 MiB",
    "fills of 512 MiB",
    "one-shot calls, one at a time",
]
# The light tenant's step, the flood's, and the piece of the flood that cannot be interrupted.
_FLOODS = [
    ("a tiny launch", "tiny launches", None),
    ("a tiny launch", "kernels, one queue", "a kernel"),
    ("a tiny launch", "fills of 16 MiB", "a fill"),
    ("a kernel", "tiny launches", None),
    ("a kernel", "kernels, one queue", "a kernel"),
    ("a tiny one-shot call", "tiny one-shot calls, 200 at once", None),
    ("a tiny one-shot call", "tiny one-shot calls, 200 at once on 8 connections", None),
    ("a tiny one-shot call", "one-shot calls of a million numbers", "one-shot calls of a million numbers"),
]


@cache
def _steps() -> dict[str, Callable[[], object]]:
    """In a tenant's process: by name, what sends some work and waits for it."""
    # The kernel is RoiAlign over one box, with enough samples to take a millisecond and next to no data.
    image, box, samples = np.ones((1, 8, 8, 1), np.float32), np.float32([[0, 1, 1, 6, 6]]), 256
    handle, align = ok(mluop.mluOpCreate()), ok(mluop.mluOpCreateRoiAlignForwardDescriptor())
    ok(mluop.mluOpSetRoiAlignForwardDescriptor_v2(align, 1, 1, samples, 1.0, 0, True))
    pooled = [part for _ in range(3) for part in tensor(image[:, :1, :1], mluop.MLUOP_LAYOUT_NHWC)]
    kernel = (
        mluop.mluOpRoiAlignForward_v2,
        handle,
        align,
        *tensor(image, mluop.MLUOP_LAYOUT_NHWC),
        *tensor(box),
        *pooled,
    )
    tiny = mluop.mluOpAbs, handle, *2 * tensor(np.ones(1024, np.float32))
    fill = cnrt.cnrtMemsetAsync, ok(cnrt.cnrtMalloc(512 << 20)), 1

    def queued(count: int, function: Callable[..., int], *arguments: object) -> Callable[[], None]:
        def run() -> None:
            if any(function(*arguments) for _ in range(count)) or cnrt.cnrtQueueSync(None):
                raise RuntimeError(f"{function.__name__} failed")

        return run

    target, service = Target.from_environment(), "/mlupool.v1.MluOpService"
    channel = target.channel()
    absolute = channel.unary_unary(f"{service}/Abs")
    own_connection = {"grpc.use_local_subchannel_pool": 1}
    several = [target.channel(own_connection).unary_unary(f"{service}/Abs") for _ in range(8)]
    few, million = (AbsRequest(x={"values": count * [1.0]}).SerializeToString() for count in (4, 10**6))
    pool_box = channel.unary_unary(f"{service}/RoiAlignForward", None, RoiAlignForwardResponse.FromString)
    arrays = {
        key: {"dims": one.shape, "data": one.tobytes()} for key, one in (("input", image), ("boxes", box))
    }
    request = RoiAlignForwardRequest(
        **arrays, pooled_height=1, pooled_width=1, pool_mode=0, sampling_ratio=samples
    ).SerializeToString()

    def at_once(count: int, message: bytes, *methods: grpc.UnaryUnaryMultiCallable) -> None:
        calls = [one.future(message, metadata=target.metadata) for one in islice(cycle(methods), count)]
        if any(one.code() != grpc.StatusCode.OK for one in calls):
            raise RuntimeError("a one-shot call failed")

    return {
        "a kernel": queued(1, *kernel),
        "kernels, waiting for each": queued(1, *kernel),
        "kernels, one queue": queued(10, *kernel),
        "a tiny launch": queued(1, *tiny),
        "tiny launches": queued(10_000, *tiny),
        "a fill": queued(1, *fill, 16 << 20, None),
        "fills of 16 MiB": queued(10, *fill, 16 << 20, None),
        "fills of 512 MiB": queued(2, *fill, 512 << 20, None),
        "one-shot calls, one at a time": lambda: ok(pool_box(request, metadata=target.metadata).status),
        "a tiny one-shot call": lambda: absolute(few, metadata=target.metadata),
        "tiny one-shot calls, 200 at once": lambda: at_once(200, few, absolute),
        "tiny one-shot calls, 200 at once on 8 connections": lambda: at_once(200, few, *several),
        "one-shot calls of a million numbers": lambda: at_once(1, million, absolute),
    }


def _repeat(name: str, until: float, pause: float) -> np.ndarray:
    """In a tenant's process: repeats a step, at least once, and gives when each began and ended."""
    step, spans = _steps()[name], []
    while (start := time.monotonic()) < until or not spans:
        step()
        spans.append((start, time.monotonic()))
        if pause:
            time.sleep(pause)
    return np.array(spans)


def _log_in(token: str) -> None:
    os.environ["MLUPOOL_TOKEN"] = token


class Tenant(ProcessPoolExecutor):
    """The process of one tenant."""

    def __init__(self, name: str) -> None:
        super().__init__(1, get_context("spawn"), _log_in, (token_of(name),))
        self._target = Target.from_environment(token=token_of(name))

    def device_seconds(self) -> float:
        return admin.status(self._target).tenants[0].busy_seconds

    def repeat(self, step: str, seconds: float, pause: float = 0) -> Future[np.ndarray]:
        return self.submit(_repeat, step, time.monotonic() + seconds, pause)

    def latencies(self, step: str, seconds: float) -> np.ndarray:
        """In microseconds, with a pause after each step."""
        return 1e6 * np.diff(self.repeat(step, seconds, PAUSE_SECONDS).result())


@contextmanager
def _tenants(carrier: str) -> Iterator[list[Tenant]]:
    config = {name: {"weight": weight} for name, weight in WEIGHTS.items()}
    with harness.serving(carrier, tenants=config, threads=1), ExitStack() as stack:
        tenants = [stack.enter_context(Tenant(name)) for name in WEIGHTS]
        for tenant in tenants:
            for step in _SATURATING:  # Loads the kernels, and touches the memory.
                tenant.repeat(step, 0).result()
        yield tenants


def _shares(tenants: list[Tenant], step: str) -> Row:
    """Counts the steps within a window in which all three were busy, and the parts of those at its edges."""
    window = time.monotonic() + SETTLE_SECONDS + np.array([0, SECONDS])
    runs = [tenant.repeat(step, SECONDS + 2 * SETTLE_SECONDS) for tenant in tenants]
    readings = []
    for moment in window:
        time.sleep(max(moment - time.monotonic(), 0))
        readings.append([tenant.device_seconds() for tenant in tenants])
    done = [(np.diff(run.result().clip(*window)) / np.diff(run.result())).sum() for run in runs]
    weights, row = np.array(list(WEIGHTS.values())), []
    for amounts in (np.array(done), np.subtract(readings[1], readings[0])):
        shares = weights.sum() * amounts / amounts.sum()
        error = abs(shares / weights - 1).max()
        row += " : ".join(f"{one:.2f}" for one in shares), f"{error:.1%}"
    return [*row, verdict(error <= MOST_SHARE_ERROR)]


def _beside_flood(light: Tenant, flooder: Tenant, step: str, flood: str, piece: str | None) -> Row:
    alone = np.percentile(light.latencies(step, SECONDS), 99)
    bound = MOST_P99_GROWTH * alone + (np.median(flooder.latencies(piece, SETTLE_SECONDS)) if piece else 0)
    flooding = flooder.repeat(flood, SETTLE_SECONDS + SECONDS)
    time.sleep(SETTLE_SECONDS)
    p50, p99 = np.percentile(light.latencies(step, SECONDS), [50, 99])
    flooding.result()
    return [*(f"{one:,.0f}" for one in (alone, p50, p99, bound)), verdict(p99 <= bound)]


def run(options: Namespace) -> harness.Blocks:
    shares, latencies = [], []
    for carrier in (SAME_HOST, GRPC):
        with _tenants(carrier) as tenants:
            for step in _SATURATING:
                if carrier == GRPC or "one-shot" not in step:
                    shares.append([step, carrier, *_shares(tenants, step)])
            for step, flood, piece in _FLOODS:
                if carrier == GRPC or "one-shot" not in step:
                    latencies.append([step, flood, carrier, *_beside_flood(*tenants[:2], step, flood, piece)])
    header = ["work", "path", "work done", "worst error", "device time", "worst error"]
    yield "shares", harness.table([*header, f"time within {MOST_SHARE_ERROR:.0%}"], shares)
    header = [
        "light tenant",
        "flood",
        "path",
        "p99 alone (µs)",
        "p50 beside",
        "p99 beside",
        "bound",
        "verdict",
    ]
    yield "floods", harness.table(header, latencies)
