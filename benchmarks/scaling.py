"""Throughput against the number of devices and contexts, and what each kind of work costs the front."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from scipy.special import gammaln

import mlupool
from benchmarks.tables import Row, table
from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection
from mlupool.transport.link import Link
from mlupool_proto.encoding import wire
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.mluop_service_pb2 import AbsRequest, AbsResponse
from mlupool_proto.v1.pool_pb2 import Open

ROUNDS = 3
SECONDS = 0.3
CARRIERS = {"gRPC": "0", "same host": "1"}

Step = Callable[[], float]
"""Does some work, and gives how much."""

_MARK = wire.command(mark={})


@contextmanager
def _serving(config: str) -> Iterator[psutil.Process]:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "pool.toml")).write_text(f"warm_up = false\nthreads = 1\n{config}")
        command = [sys.executable, "-m", "mlupool", "serve", "--listen", "127.0.0.1:0", "--config", file]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                assert server.stdout
                os.environ["MLUPOOL_ADDRESS"] = server.stdout.readline().split()[-1]
                yield psutil.Process(server.pid)
            finally:
                server.terminate()


@contextmanager
def _links(carrier: str, devices: int, contexts: int) -> Iterator[list[Link]]:
    os.environ["MLUPOOL_LOCAL"] = CARRIERS[carrier]
    with ExitStack() as stack:
        wishes = [Open(ordinal=number % devices) for number in range(contexts)]
        yield [stack.enter_context(closing(Connection(opening=wish))).link(0) for wish in wishes]


def _prepare(link: Link, operator: str, length: int, reference: Callable[..., object] | None) -> bytes:
    """The entry that repeats a launch, once that has given the right values."""
    values = np.linspace(3, 9, length, dtype=np.float32)
    x, y = (link.addresses.reserve(values.nbytes) for _ in range(2))
    desc = {"dtype": "MLUOP_DTYPE_FLOAT", "dims": [length]}
    link.ask(wire.command(allocate={"address": x, "size": values.nbytes, "data": values.tobytes()}))
    link.allocate(y, values.nbytes)
    link.submit(
        wire.command(
            prepare={"id": 1, "launch": {operator: {"x_desc": desc, "x": x, "y_desc": desc, "y": y}}}
        )
    )
    link.ask(command := wire.command(relaunch=np.array([1, 0, x, y], "<u8").tobytes()))
    if reference:
        (data,) = link.ask(wire.command(read={"region": {"address": y, "size": values.nbytes}})).data
        np.testing.assert_allclose(np.frombuffer(data, np.float32), reference(values), rtol=1e-4)
    return wire.entry(command)


def _launching(links: list[Link], entries: list[bytes], burst: int) -> Iterator[int]:
    """Keeps two bursts under way in each context, and yields the launches that have finished."""

    def send(link: Link, entry: bytes) -> object:
        for _ in range(burst):
            link.send(entry)
        reply = link.post(_MARK)
        link.flush()
        return reply

    earlier = list(map(send, links, entries))
    while True:
        later = list(map(send, links, entries))
        for link, reply in zip(links, earlier, strict=True):
            link.wait(reply)
        earlier = later
        yield burst * len(links)


def _measure(front: psutil.Process, step: Step, seconds: float = SECONDS) -> list[float]:
    """The work a second, and for a unit of it the CPU seconds of the whole front and of its event loop."""

    def clocks() -> list[float]:
        threads = Path(f"/proc/{front.pid}/task").iterdir()
        cpu = {int(one.name): int((one / "schedstat").read_text().split()[0]) / 1e9 for one in threads}
        return [time.perf_counter(), sum(cpu.values()), cpu[front.pid]]

    def once() -> list[float]:
        before, work = clocks(), 0.0
        while time.perf_counter() - before[0] < seconds:
            work += step()
        wall, whole, loop = np.subtract(clocks(), before)
        return [work / wall, whole / work, loop / work]

    step()
    return list(map(median, zip(*(once() for _ in range(ROUNDS)), strict=True)))


def _grid(front: psutil.Process, shapes: list[tuple[int, int]], burst: int, *launch: object) -> str:
    rows = []
    for devices, contexts in shapes:
        rows.append(row := [str(devices), str(contexts)])
        for carrier in CARRIERS:
            with _links(carrier, devices, contexts) as links:
                entries = [_prepare(link, *launch) for link in links]
                rate, cpu, _ = _measure(front, _launching(links, entries, burst).__next__)
            row += f"{rate:,.0f}", f"{rate * cpu:.0%}"
    return table(
        ["devices", "contexts", *(one for name in CARRIERS for one in (f"{name}, /s", "front"))], rows
    )


def kernels() -> None:
    shapes = [(1, 1), (1, 32), (2, 2), (2, 32), (4, 32)]
    with _serving("[[devices]]\ncount = 4") as front:
        print(f"Abs of 64 floats\n\n{_grid(front, shapes, 1000, 'abs', 64, np.abs)}\n")
        print(f"Lgamma of 65,536 floats\n\n{_grid(front, shapes, 4, 'lgamma', 65536, gammaln)}\n")


def modelled() -> None:
    config = 'timing = "only"\n[models.m]\nlaunch_overhead = 0.001\n[[devices]]\nmodel = "m"\ncount = 64'
    with _serving(config) as front:
        shapes = [(1, 1), (1, 16), (4, 4), (16, 16), (64, 64), (64, 256)]
        print(f"Launches modelled at 1 ms\n\n{_grid(front, shapes, 32, 'abs', 1, None)}\n")


def _round_trips(links: list[Link]) -> float:
    replies = [(link.post(_MARK), link.flush())[0] for link in links]
    for link, reply in zip(links, replies, strict=True):
        link.wait(reply)
    return len(links)


def _one_shots(call: Callable[[AbsRequest], object], request: AbsRequest, at_once: int) -> float:
    for future in [call(request) for _ in range(at_once)]:
        assert future.result().y.data == request.x.data
    return at_once


def _front_row(front: psutil.Process, name: str, step: Step) -> Row:
    rate, whole, loop = _measure(front, step, 3 * SECONDS)
    return [name, *(f"{figure:,.0f}" for figure in (rate, 1e6 * whole, 1e6 * loop, 1 / loop))]


def front() -> None:
    rows = []
    with _serving("[[devices]]") as process:
        for contexts in (1, 32):
            with _links("gRPC", 1, contexts) as links:
                name = f"a batch and its answer, {contexts} at once"
                rows.append(_front_row(process, name, partial(_round_trips, links)))
        with Target.from_environment().channel() as channel:
            method = "/mlupool.v1.MluOpService/Abs"
            call = channel.unary_unary(method, AbsRequest.SerializeToString, AbsResponse.FromString).future
            request = AbsRequest(x={"dims": [1024], "data": np.ones(1024, np.float32).tobytes()})
            for at_once in (1, 32):
                name = f"a one-shot call of 4 KiB, {at_once} at once"
                rows.append(_front_row(process, name, partial(_one_shots, call, request, at_once)))
        with mlupool.connect() as pool:
            data = np.ones(16 * MIB, np.float32)
            rows.append(
                _front_row(process, "a MiB up or down", lambda: 2 * pool.to_device(data).numpy().nbytes / MIB)
            )
    print(table(["work", "measured, /s", "front CPU, µs", "in its event loop, µs", "ceiling, /s"], rows))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (kernels, modelled, front)}
    for name in sys.argv[1:] or parts:
        parts[name]()
