"""What each kind of work costs the front, and throughput against the number of devices and contexts.

Commands are encoded once and sent on the client's links, so that one client thread can keep many devices busy.
"""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain, product
from pathlib import Path

import numpy as np
import psutil
from scipy.special import gammaln

import mlupool
from benchmarks import harness
from benchmarks.harness import DIRECT, GRPC, SAME_HOST, Row, table
from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection
from mlupool.transport.link import Link
from mlupool_proto.encoding import wire
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.mluop_service_pb2 import AbsRequest, AbsResponse
from mlupool_proto.v1.pool_pb2 import Open
from tests.support.servers import Server

SECONDS = 0.3

Step = Callable[[], float]
"""Does some work, and gives how much."""

_PATHS = DIRECT, GRPC, SAME_HOST
_MARK = wire.command(mark={})


@contextmanager
def _links(server: Server, carrier: str, devices: int, contexts: int) -> Iterator[list[Link]]:
    with server.as_default(harness.CARRIERS[carrier]), ExitStack() as stack:
        wishes = [Open(ordinal=number % devices) for number in range(contexts)]
        links = [stack.enter_context(closing(Connection(opening=wish))).link(0) for wish in wishes]
        harness.wait_for_carrier(carrier)
        yield links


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


def _measure(front: psutil.Process, step: Step, rounds: int, seconds: float = SECONDS) -> np.ndarray:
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
    return np.median([once() for _ in range(rounds)], axis=0)


def _scaling(rounds: int) -> Iterator[Row]:
    real = {"devices": [{"count": 4}]}
    modelled = {
        "timing": "only",
        "models": {"m": {"launch_overhead": 0.001}},
        "devices": [{"model": "m", "count": 64}],
    }
    few = [(1, 1), (1, 32), (2, 2), (2, 32), (4, 32)]
    many = [(1, 1), (1, 16), (4, 4), (16, 16), (64, 64), (64, 256)]
    for title, config, counts, burst, launch in [
        ("Abs of 64 floats", real, few, 1000, ("abs", 64, np.abs)),
        ("Lgamma of 65,536 floats", real, few, 4, ("lgamma", 65536, gammaln)),
        ("1 ms, with `--timing only`", modelled, many, 32, ("abs", 1, None)),
    ]:
        with harness.serving(GRPC, threads=1, **config) as server:
            for devices, contexts in counts:
                row = [title, str(devices), str(contexts)]
                for carrier in _PATHS:
                    with _links(server, carrier, devices, contexts) as links:
                        entries = [_prepare(link, *launch) for link in links]
                        rate, cpu, _ = _measure(
                            server.front, _launching(links, entries, burst).__next__, rounds
                        )
                    row += f"{rate:,.0f}", f"{rate * cpu:.0%}"
                yield row


def _round_trips(links: list[Link]) -> float:
    replies = [(link.post(_MARK), link.flush())[0] for link in links]
    for link, reply in zip(links, replies, strict=True):
        link.wait(reply)
    return len(links)


def _one_shots(call: Callable[[AbsRequest], object], request: AbsRequest, at_once: int) -> float:
    for future in [call(request) for _ in range(at_once)]:
        assert future.result().y.data == request.x.data
    return at_once


def _copies(pool: mlupool.Pool, data: np.ndarray) -> float:
    return 2 * pool.to_device(data).numpy().nbytes / MIB


def _front_costs(server: Server, rounds: int) -> Iterator[Row]:
    def row(name: str, carrier: str, step: Step) -> Row:
        rate, whole, loop = _measure(server.front, step, rounds, 3 * SECONDS)
        return [name, carrier, *(f"{figure:,.0f}" for figure in (rate, 1e6 * whole, 1e6 * loop, 1 / loop))]

    for contexts, carrier in product((1, 32), (DIRECT, GRPC)):
        with _links(server, carrier, 1, contexts) as links:
            yield row(f"a batch and its answer, {contexts} at once", carrier, partial(_round_trips, links))
    with Target.from_environment().channel() as channel:
        method = "/mlupool.v1.MluOpService/Abs"
        call = channel.unary_unary(method, AbsRequest.SerializeToString, AbsResponse.FromString).future
        request = AbsRequest(x={"dims": [1024], "data": np.ones(1024, np.float32).tobytes()})
        for at_once in (1, 32):
            yield row(
                f"a one-shot call of 4 KiB, {at_once} at once",
                GRPC,
                partial(_one_shots, call, request, at_once),
            )
    for carrier in (DIRECT, GRPC):
        with server.as_default(harness.CARRIERS[carrier]), mlupool.connect() as pool:
            harness.wait_for_carrier(carrier)
            yield row("a MiB up or down", carrier, partial(_copies, pool, np.ones(16 * MIB, np.float32)))


def run(options: Namespace) -> harness.Blocks:
    header = ["work", "path", "measured, /s", "front CPU, µs", "in its event loop, µs", "ceiling, /s"]
    with harness.serving(GRPC, threads=1) as server:
        costs = table(header, _front_costs(server, options.rounds))
    yield "front", costs
    header = ["launch", "devices", "contexts", *chain(*((f"{path}, /s", "front") for path in _PATHS))]
    yield "scaling", table(header, _scaling(options.rounds))
