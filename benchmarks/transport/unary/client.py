"""Builds and runs `client.go`, and measures the server's CPU time meanwhile."""

import os
import subprocess
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks import harness
from benchmarks.transport.unary.calls import CALLS, Endpoint

GO_PACKAGES = "/usr/share/gocode"
"""Where Debian installs gRPC for Go. The client builds against that, so it downloads nothing."""

_BUILD = {"GO111MODULE": "off", "GOPATH": GO_PACKAGES, "CGO_ENABLED": "0"}
# On one thread, the client leaves the most CPU to the server.
_RUN = {"GOMAXPROCS": "1"}


class Sample(NamedTuple):
    """Seconds for each call."""

    elapsed: float
    server_cpu: float


@cache
def _built() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory()
    command = ["go", "build", "-o", f"{folder.name}/client", Path(__file__).with_suffix(".go")]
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


def sample(server: Endpoint, key: str, seconds: float) -> Sample:
    """Repeats a call for that long. Raises unless all replies have one size, and the last has the right values."""
    call, exchange, folder = CALLS[key], server.exchanges[key], Path(_built().name)
    (request := folder / "request").write_bytes(exchange.request)
    flags = {
        "address": server.address,
        "method": exchange.method,
        "request": request,
        "reply": folder / "reply",
        "callers": call.callers,
        "duration": f"{seconds}s",
    }
    processes = _family(server.pid)
    with harness.started(
        folder / "client", *(f"-{name}={value}" for name, value in flags.items()), env=_RUN
    ) as output:
        output.readline()
        before = _cpu_seconds(processes)
        figures = output.readline()
        cpu = _cpu_seconds(_family(server.pid)) - before
    calls, elapsed = map(float, figures.split())
    result, data = exchange.decode((folder / "reply").read_bytes()), call.data()
    if result.shape != data.expected.shape or not abs(result - data.expected).max() <= data.tolerance:
        raise RuntimeError(f"{exchange.method} gave a wrong result for {call.title}")
    return Sample(elapsed / calls, cpu / calls)
