"""Measures how tenants share one device, each in a program of its own: `python -m benchmarks.sharing`."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import grpc
import numpy as np

from benchmarks.tables import Row, table, verdict
from mlupool import admin, cnrt, mluop
from mlupool.cli.demo import ok
from mlupool.transport.channels import Target
from mlupool_proto.protocol import tokens
from mlupool_proto.v1.mluop_service_pb2 import AbsRequest, RoiAlignForwardRequest, RoiAlignForwardResponse

WEIGHTS = {"one": 1, "two": 2, "four": 4}
SETTLE_SECONDS, PAUSE_SECONDS = 0.3, 0.002
FILL_BYTES, HUGE_FILL_BYTES = 16 << 20, 512 << 20
# RoiAlign over one box, with enough samples to take milliseconds and next to no data.
MAP, BOX, SAMPLES = np.ones((1, 8, 8, 1), np.float32), np.float32([[0, 1, 1, 6, 6]]), 256

# A step is so many of a piece of work, and then a wait.
STEPS = {
    "kernels, one queue": ("kernel", 10),
    "kernels, waiting for each": ("kernel", 1),
    "tiny launches": ("tiny", 10_000),
    "fills of 16 MiB": ("fill", 10),
    "fills of 512 MiB": ("huge fill", 2),
    "one-shot calls, one at a time": ("one-shot", 1),
    "a tiny one-shot call": ("tiny one-shot", 1),
    "tiny one-shot calls, 200 at once": ("tiny one-shots", 1),
    "one-shot calls of a million numbers": ("large one-shot", 1),
    "a tiny launch": ("tiny", 1),
    "a kernel": ("kernel", 1),
    "a fill": ("fill", 1),
}
SATURATING = list(STEPS)[:6]
# The light tenant's step, the flood's, and one piece of the flood.
BESIDE = [
    ("a tiny launch", "tiny launches", None),
    ("a tiny launch", "kernels, one queue", "a kernel"),
    ("a tiny launch", "fills of 16 MiB", "a fill"),
    ("a kernel", "tiny launches", None),
    ("a kernel", "kernels, one queue", "a kernel"),
    ("a tiny one-shot call", "tiny one-shot calls, 200 at once", None),
    ("a tiny one-shot call", "one-shot calls of a million numbers", "one-shot calls of a million numbers"),
]


def tensor(array: np.ndarray, layout: int = mluop.MLUOP_LAYOUT_ARRAY) -> tuple[Any, int]:
    desc, pointer = ok(mluop.mluOpCreateTensorDescriptor()), ok(cnrt.cnrtMalloc(array.nbytes))
    ok(mluop.mluOpSetTensorDescriptor(desc, layout, mluop.MLUOP_DTYPE_FLOAT, array.ndim, array.shape))
    ok(cnrt.cnrtMemcpy(pointer, array, array.nbytes, cnrt.cnrtMemcpyHostToDev))
    return desc, pointer


def prepare_steps() -> dict[str, Callable[[], None]]:
    handle, align = ok(mluop.mluOpCreate()), ok(mluop.mluOpCreateRoiAlignForwardDescriptor())
    ok(mluop.mluOpSetRoiAlignForwardDescriptor_v2(align, 1, 1, SAMPLES, 1.0, 0, True))
    pooled = [part for _ in range(3) for part in tensor(MAP[:, :1, :1].copy(), mluop.MLUOP_LAYOUT_NHWC)]
    pooling = (handle, align, *tensor(MAP, mluop.MLUOP_LAYOUT_NHWC), *tensor(BOX), *pooled)
    tiny, block = tensor(np.ones(1024, np.float32)), ok(cnrt.cnrtMalloc(HUGE_FILL_BYTES))

    arrays = {
        name: {"dims": one.shape, "data": one.tobytes()} for name, one in (("input", MAP), ("boxes", BOX))
    }
    request = RoiAlignForwardRequest(
        **arrays, pooled_height=1, pooled_width=1, pool_mode=0, sampling_ratio=SAMPLES
    )
    target, service = Target.from_environment(), "/mlupool.v1.MluOpService"
    channel = target.channel()
    call = channel.unary_unary(
        f"{service}/RoiAlignForward",
        RoiAlignForwardRequest.SerializeToString,
        RoiAlignForwardResponse.FromString,
    )
    absolute: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary(f"{service}/Abs")
    few, million = (AbsRequest(x={"values": count * [1.0]}).SerializeToString() for count in (4, 10**6))

    def at_once(count: int, message: bytes) -> int:
        calls = [absolute.future(message, metadata=target.metadata) for _ in range(count)]
        return sum(one.code() != grpc.StatusCode.OK for one in calls)

    pieces: dict[str, Callable[[], int]] = {
        "kernel": lambda: mluop.mluOpRoiAlignForward_v2(*pooling),
        "tiny": lambda: mluop.mluOpAbs(handle, *tiny, *tiny),
        "fill": lambda: cnrt.cnrtMemsetAsync(block, 1, FILL_BYTES, None),
        "huge fill": lambda: cnrt.cnrtMemsetAsync(block, 1, HUGE_FILL_BYTES, None),
        "one-shot": lambda: call(request, metadata=target.metadata).status,
        "tiny one-shot": lambda: not absolute(few, metadata=target.metadata),
        "tiny one-shots": lambda: at_once(200, few),
        "large one-shot": lambda: at_once(1, million),
    }

    def step(kind: str, count: int) -> Callable[[], None]:
        def run() -> None:
            if any(pieces[kind]() for _ in range(count)) or (
                "one-shot" not in kind and cnrt.cnrtQueueSync(None)
            ):
                raise RuntimeError(f"a {kind} step failed")

        return run

    return {name: step(*what) for name, what in STEPS.items()}


def be_a_tenant() -> None:
    """For each line of input, repeats a step until a moment, and prints when each began and ended."""
    steps = prepare_steps()
    for name, until, pause in map(json.loads, sys.stdin):
        spans: list[tuple[float, float]] = []
        while (start := time.monotonic()) < until or not spans:
            steps[name]()
            spans.append((start, time.monotonic()))
            if pause:
                time.sleep(pause)
        print(json.dumps(spans), flush=True)


class Tenant:
    def __init__(self, process: "subprocess.Popen[str]", target: Target) -> None:
        self._process = process
        self._target = target

    def device_seconds(self) -> float:
        return admin.status(self._target).tenants[0].busy_seconds

    def start(self, step: str, until: float, pause: float = 0) -> None:
        print(json.dumps([step, until, pause]), file=self._process.stdin, flush=True)

    def spans(self) -> np.ndarray:
        assert self._process.stdout
        return np.array(json.loads(self._process.stdout.readline()))


@contextmanager
def tenants(local: bool) -> Iterator[dict[str, Tenant]]:
    with ExitStack() as stack:

        def start(*arguments: str, **environment: str) -> "subprocess.Popen[str]":
            command, pipe = [sys.executable, "-m", *arguments], subprocess.PIPE
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, text=True, env=os.environ | environment
            )
            stack.enter_context(process)
            stack.callback(process.terminate)
            return process

        file = Path(stack.enter_context(TemporaryDirectory()), "pool.toml")
        tables = [
            f'[tenants.{name}]\nweight = {weight}\ntokens = ["{tokens.digest(name)}"]\n'
            for name, weight in WEIGHTS.items()
        ]
        file.write_text(
            "".join(['listen = "127.0.0.1:0"\nthreads = 1\nwarm_up = false\ndrain_seconds = 0\n', *tables])
        )
        server = start("mlupool", "serve", "--config", str(file))
        assert server.stdout
        address = server.stdout.readline().split()[-1]
        pool = {"MLUPOOL_ADDRESS": address, "MLUPOOL_LOCAL": str(int(local))}
        found = {
            name: Tenant(
                start(__spec__.name, "--tenant", MLUPOOL_TOKEN=name, **pool),
                Target.from_environment(address, name),
            )
            for name in WEIGHTS
        }
        for tenant in found.values():
            for step in SATURATING:
                tenant.start(step, 0)
                tenant.spans()
        yield found


def shares(programs: dict[str, Tenant], step: str, seconds: float) -> Row:
    """Counts the steps within a window in which all three were busy, and the parts of those at its edges."""
    begin = time.monotonic() + SETTLE_SECONDS
    for tenant in programs.values():
        tenant.start(step, begin + seconds + SETTLE_SECONDS)
    readings = []
    for moment in (begin, begin + seconds):
        time.sleep(max(moment - time.monotonic(), 0))
        readings.append([tenant.device_seconds() for tenant in programs.values()])
    done = []
    for tenant in programs.values():
        starts, ends = tenant.spans().T
        done.append(
            (
                (ends.clip(begin, begin + seconds) - starts.clip(begin, begin + seconds)) / (ends - starts)
            ).sum()
        )
    weights = np.array(list(WEIGHTS.values()))
    row = []
    for amounts in (np.array(done), np.subtract(readings[1], readings[0])):
        got = weights.sum() * amounts / amounts.sum()
        error = abs(got / weights - 1).max()
        row += " : ".join(f"{one:.2f}" for one in got), f"{error:.1%}"
    return [*row, verdict(error <= 0.1)]


def latencies(tenant: Tenant, step: str, seconds: float) -> np.ndarray:
    """In microseconds."""
    tenant.start(step, time.monotonic() + seconds, PAUSE_SECONDS)
    return 1e6 * np.diff(tenant.spans()).ravel()


def beside(programs: dict[str, Tenant], step: str, flood: str, piece: str | None, seconds: float) -> Row:
    """The flood has twice the light tenant's weight."""
    light, flooder = programs["one"], programs["two"]
    alone = np.percentile(latencies(light, step, seconds), 99)
    running = np.median(latencies(flooder, piece, SETTLE_SECONDS)) if piece else 0
    flooder.start(flood, time.monotonic() + SETTLE_SECONDS + seconds)
    time.sleep(SETTLE_SECONDS)
    median, p99 = np.percentile(latencies(light, step, seconds), [50, 99])
    flooder.spans()
    bound = 3 * alone + running
    return [*(f"{one:,.0f}" for one in (alone, median, p99, bound)), verdict(p99 <= bound)]


def main() -> None:
    carriers = {"same-host": True, "gRPC": False}
    parser = argparse.ArgumentParser("python -m benchmarks.sharing", description=__doc__)
    parser.add_argument("--seconds", type=float, default=3, help="for each measurement (%(default)s)")
    parser.add_argument("--carriers", nargs="+", choices=carriers, default=carriers)
    parser.add_argument("--only", choices=["shares", "latency"])
    parser.add_argument("--tenant", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.tenant:
        be_a_tenant()
        return
    by_weight, light = [], []
    for carrier in options.carriers:
        with tenants(carriers[carrier]) as programs:
            for step in SATURATING if options.only != "latency" else ():
                if STEPS[step][0] != "one-shot" or not carriers[carrier]:
                    by_weight.append([step, carrier, *shares(programs, step, options.seconds)])
            for case in BESIDE if options.only != "shares" else ():
                if "one-shot" not in case[0] or not carriers[carrier]:
                    light.append([*case[:2], carrier, *beside(programs, *case, options.seconds)])
    print(
        table(
            ["work", "carrier", "work done", "worst error", "device time", "worst error", "time within 10%"],
            by_weight,
        )
    )
    header = [
        "light tenant",
        "flood",
        "carrier",
        "p99 alone (µs)",
        "p50 beside",
        "p99 beside",
        "bound",
        "verdict",
    ]
    print(f"\n{table(header, light)}")


if __name__ == "__main__":
    main()
