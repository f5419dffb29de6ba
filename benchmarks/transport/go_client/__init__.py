"""Builds and runs `main.go`, the stock client of every server, and measures the server's CPU time meanwhile."""

import io
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks import harness

GO_PACKAGES = "/usr/share/gocode"
"""Where Debian installs gRPC for Go. The client builds against that, so it downloads nothing."""

_BUILD = {"GO111MODULE": "off", "GOPATH": GO_PACKAGES, "CGO_ENABLED": "0"}
# On one thread, the client leaves the most CPU to the server.
_RUN = {"GOMAXPROCS": "1"}


class Sample(NamedTuple):
    """Seconds for each request."""

    elapsed: float
    server_cpu: float


def figures(turns: Sequence[Sample]) -> harness.Row:
    """Requests a second, and then a request's time and the server's CPU time for it, in microseconds."""
    rate = median(1 / turn.elapsed for turn in turns)
    times = (harness.with_range([1e6 * one for one in column]) for column in zip(*turns, strict=True))
    return [f"{rate:,.0f}" if rate >= 100 else f"{rate:.1f}", *times]


@cache
def _built() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory()
    command = ["go", "build", "-o", f"{folder.name}/client", Path(__file__).with_name("main.go")]
    subprocess.run(command, env={**os.environ, **_BUILD}, check=True)
    return folder


def _family(pid: int) -> list[psutil.Process]:
    return [root := psutil.Process(pid), *root.children(recursive=True)]


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    """Their CPU time so far, with that of their children that have ended."""
    total = 0.0
    for process in processes:
        with suppress(OSError, psutil.NoSuchProcess):
            times = process.cpu_times()
            # The clock that clock_getcpuclockid(3) would name, as psutil counts only in steps of 10 ms.
            total += time.clock_gettime(~process.pid << 3 | 2) + times.children_user + times.children_system
    return total


def _messages(data: bytes) -> Iterator[bytes]:
    file = io.BytesIO(data)
    while length := file.read(4):
        yield file.read(int.from_bytes(length, "little"))


def run(
    address: str, pid: int, method: str, requests: Sequence[bytes], seconds: float, **flags: object
) -> tuple[Sample, list[bytes]]:
    """Also gives the replies that the client has kept. `pid` is the server's first process."""
    folder = Path(_built().name)
    files = {name: folder / name for name in ("requests", "replies")}
    files["requests"].write_bytes(b"".join(len(one).to_bytes(4, "little") + one for one in requests))
    flags |= {"address": address, "method": method, "duration": f"{seconds}s", **files}
    options = (f"-{name.replace('_', '-')}={value}" for name, value in flags.items())
    processes = _family(pid)
    with harness.started(folder / "client", *options, env=_RUN) as output:
        output.readline()
        before = _cpu_seconds(processes)
        counts = output.readline()
        cpu = _cpu_seconds(_family(pid)) - before
    answered, elapsed = map(float, counts.split())
    return Sample(elapsed / answered, cpu / answered), list(_messages(files["replies"].read_bytes()))
