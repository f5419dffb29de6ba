"""Holds a timing-only pool to queueing theory, and measures how late and how many its results are."""

import gc
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.tables import table
from mlupool.transport import embedded
from mlupool.transport.connection import Connection
from mlupool.transport.link import Link
from mlupool_proto.encoding import wire

SERVICE_SECONDS = {0.0001: 30_000, 0.0005: 12_000, 0.002: 5_000}
"""With the number of launches for each."""
LOAD = 0.5
DEVICES = 64

_FLOAT = {"dtype": "MLUOP_DTYPE_FLOAT", "dims": [1]}


def _relaunch(link: Link) -> bytes:
    x = link.addresses.reserve(4)
    link.allocate(x, 4)
    launch = {"abs": {"x_desc": _FLOAT, "x": x, "y_desc": _FLOAT, "y": x}}
    link.submit(wire.command(prepare={"id": 1, "launch": launch}))
    return wire.command(timed=True, relaunch=np.array([1, 0, x, x], "<u8").tobytes())


def _queueing(link: Link, service: float, count: int) -> list[str]:
    command = _relaunch(link)
    late = [-link.ask(command).times.ended + time.monotonic_ns() for _ in range(500)]
    replies, start = [], time.perf_counter()
    for number, due in enumerate(
        np.random.default_rng(0).exponential(service / LOAD, count).cumsum().tolist()
    ):
        while time.perf_counter() - start < due:
            pass
        replies.append(link.post(command))
        link.flush()
        if number >= 200:  # Long since answered. It keeps results from piling up in the socket.
            link.wait(replies[-200])
    spans = [link.wait(reply).times for reply in replies]
    measured = np.mean([span.started - span.arrived for span in spans]) / 1e3
    theory = 1e6 * service * LOAD / (2 * (1 - LOAD))
    figures = [1e6 * service, count, theory, measured]
    return [
        *(f"{one:,.0f}" for one in figures),
        f"{measured / theory - 1:+.1%}",
        f"{np.median(late) / 1e3:.0f}",
    ]


def _launches_per_second(links: list[Link]) -> float:
    commands = [_relaunch(link) for link in links]
    start = time.perf_counter()
    for _ in range(500):
        for link, command in zip(links, commands, strict=True):
            link.submit(command)
    for link in links:
        link.ask(wire.command(mark={}))
    return 500 * len(links) / (time.perf_counter() - start)


def main() -> None:
    models = "".join(
        f'[models.m{number}]\nlaunch_overhead = {service}\n[[devices]]\nmodel = "m{number}"\n'
        for number, service in enumerate(SERVICE_SECONDS)
    )
    with TemporaryDirectory() as folder:
        config = Path(folder, "pool.toml")
        config.write_text(f'timing = "only"\n{models}[[devices]]\ncount = {DEVICES}\n')
        os.environ.pop("MLUPOOL_ADDRESS", None)
        os.environ["MLUPOOL_CONFIG"] = str(config)
        # The sender never sleeps, so on a shared core it would hold up arrivals by whole time slices.
        ours, *others = os.sched_getaffinity(0)
        os.sched_setaffinity(0, others or [ours])
        embedded.address()
        os.sched_setaffinity(0, [ours])
        gc.disable()
        _measure(Connection())


def _measure(connection: Connection) -> None:
    rows = [_queueing(connection.link(number), *case) for number, case in enumerate(SERVICE_SECONDS.items())]
    print(
        table(
            ["launch, µs", "launches", "M/D/1 wait, µs", "mean wait, µs", "error", "result late by, µs"], rows
        )
    )
    links = [connection.link(len(rows) + number) for number in range(DEVICES)]
    print(f"\n{DEVICES} devices together take {_launches_per_second(links):,.0f} launches a second.")


if __name__ == "__main__":
    main()
