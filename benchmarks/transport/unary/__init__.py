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
from benchmarks.transport.unary import client, echo, ours, triton
from benchmarks.transport.unary.calls import CALLS
from benchmarks.transport.unary.client import Sample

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


def _figures(samples: Samples) -> Iterator[Row]:
    for (key, name), turns in samples.items():
        rate = median(1 / turn.elapsed for turn in turns)
        elapsed, cpu = (
            harness.with_range([1e6 * one for one in column]) for column in zip(*turns, strict=True)
        )
        yield [
            CALLS[key].title,
            SERVERS[name][0],
            f"{rate:,.0f}" if rate >= 100 else f"{rate:.1f}",
            elapsed,
            cpu,
        ]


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
                (key, name): partial(client.sample, one, key)
                for name, one in servers.items()
                if key in one.exchanges
            }
            for job in jobs.values():
                job(_WARM_UP_SECONDS)
            samples |= harness.take_turns(
                {pair: partial(job, _TIMED_SECONDS) for pair, job in jobs.items()}, options.rounds
            )

    setup = ", ".join(
        [harness.setup("mlupool", "grpcio"), *([triton.versions()] if "triton" in servers else [])]
    )
    figures = table(
        ["call", "server", "calls/s", "a call (µs)", "server CPU for a call (µs)"], _figures(samples)
    )
    yield "unary", f"{setup}. Rounds: {options.rounds}.\n\n{figures}"
    header = ["call", "calls/s to Triton's", "server CPU to the echo's", "target"]
    yield "unary targets", table(header, targets(samples))
