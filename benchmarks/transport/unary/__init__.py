"""Unary calls from a stock gRPC client, beside Triton: the servers, the targets and the tables.

The servers all stay up, and take turns at each call.
"""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median

from benchmarks import harness
from benchmarks.harness import Blocks, Row, table
from benchmarks.transport import go_client
from benchmarks.transport.go_client import Sample
from benchmarks.transport.triton import versions
from benchmarks.transport.unary import echo, ours, triton
from benchmarks.transport.unary.calls import CALLS, Endpoint

SERVERS = {
    "mlupool": ("mlupool", ours.serving),
    "triton": ("Triton", triton.serving),
    "echo": ("a bare grpc.aio echo", echo.serving),
}
ECHO_CPU = 1.3
"""A small call also meets its target if it costs our server at most this many times the echo's CPU."""

_WARM_UP_SECONDS, _TIMED_SECONDS = 0.3, 1

Samples = dict[tuple[str, str], list[Sample]]
"""By call and server, one for each round."""


def sample(server: Endpoint, key: str, seconds: float) -> Sample:
    """Repeats a call for that long. Raises unless all replies have one size, and the last has the right values."""
    call, (method, request, decode) = CALLS[key], server.exchanges[key]
    timing, replies = go_client.run(
        server.address, server.pid, method, [request], seconds, under_way=call.callers
    )
    result, data = decode(replies[0]), call.data()
    if result.shape != data.expected.shape or not abs(result - data.expected).max() <= data.tolerance:
        raise RuntimeError(f"{method} gave a wrong result for {call.title}")
    return timing


def targets(samples: Samples) -> Iterator[Row]:
    medians = {pair: Sample(*map(median, zip(*turns, strict=True))) for pair, turns in samples.items()}
    for key, call in CALLS.items():
        pool, peer, floor = (medians.get((key, name)) for name in SERVERS)
        if pool and peer:
            ratio, target = peer.elapsed / pool.elapsed, f"at least {call.target:g}x"
            met, cpu = ratio >= call.target, "-"
            if floor:
                met |= pool.server_cpu <= ECHO_CPU * floor.server_cpu
                cpu, target = (
                    f"{pool.server_cpu / floor.server_cpu:.2f}x",
                    f"{target}, or CPU within {ECHO_CPU}x",
                )
            yield [call.title, f"{ratio:.2f}x", cpu, f"{target}, {harness.verdict(met)}"]


def run(options: Namespace) -> Blocks:
    keys, samples = options.calls or list(CALLS), {}
    with ExitStack() as stack:
        servers = {name: stack.enter_context(SERVERS[name][1](keys)) for name in options.servers or SERVERS}
        for key in keys:
            harness.progress(CALLS[key].title)
            jobs = {
                (key, name): partial(sample, one, key)
                for name, one in servers.items()
                if key in one.exchanges
            }
            for job in jobs.values():
                job(_WARM_UP_SECONDS)
            samples |= harness.take_turns(
                {pair: partial(job, _TIMED_SECONDS) for pair, job in jobs.items()}, options.rounds
            )

    setup = ", ".join([harness.setup("mlupool", "grpcio"), *([versions()] if "triton" in servers else [])])
    rows = (
        [CALLS[key].title, SERVERS[name][0], *go_client.figures(turns)]
        for (key, name), turns in samples.items()
    )
    figures = table(["call", "server", "calls/s", "a call (µs)", "server CPU for a call (µs)"], rows)
    yield "unary", f"{setup}. Rounds: {options.rounds}.\n\n{figures}"
    header = ["call", "calls/s to Triton's", "server CPU to the echo's", "target"]
    yield "unary targets", table(header, targets(samples))
