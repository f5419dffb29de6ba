"""`mlupool load` beside Locust: one-shot calls per second of the generator's CPU.

The generator has one core, and the server has the others.
"""

import json
import os
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import harness

FLOATS, SECONDS, TARGET = 64, 1.5, 2

_HERE = Path(__file__).parent
_SERVERS = {
    "a stub": ["node", _HERE / "stub.js"],
    "a pool": [sys.executable, "-m", "mlupool", "serve", "--listen", "127.0.0.1:0", "--no-warm-up"],
}
_FASTER_GRPC = {"GRPC_EXPERIMENTS": "-event_engine_client"}  # As mlupool's workers set it.


def _generators(address: str, core: int) -> dict[str, Callable[[], list[float]]]:
    """Each runs once, and gives its calls per second, and per second of its CPU. Ours is first."""
    shared = {
        "BENCHMARK_ADDRESS": address,
        "BENCHMARK_FLOATS": str(FLOATS),
        "BENCHMARK_SECONDS": str(SECONDS),
    }

    def measure(*command: str | Path, **env: str) -> list[float]:
        with harness.started(
            "taskset", "-c", str(core), sys.executable, "-m", *command, env=shared | env
        ) as out:
            lines = out.readlines()
        return json.loads(lines[0])

    def locust(form: str, users: int) -> Callable[[], list[float]]:
        options = f"--headless --only-summary --users {users} --spawn-rate 1000 --run-time 100".split()
        command = "locust", "-f", _HERE / "locustfile.py", *options
        return partial(measure, *command, BENCHMARK_FORM=form, **_FASTER_GRPC)

    return {
        "mlupool load, 64 at a time": partial(measure, f"{__name__}.ours"),
        "Locust, 64 users, as documented": locust("usual", 64),
        "Locust, 64 users, no interceptor": locust("lean", 64),
        "Locust, 1 user, no interceptor or gevent": locust("blocking", 1),
    }


def _compare(server: str, rounds: int) -> Iterator[harness.Row]:
    core, *others = sorted(os.sched_getaffinity(0))
    command = ["taskset", "-c", ",".join(map(str, others or [core])), *_SERVERS[server]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            turns = harness.take_turns(_generators(process.stdout.readline().split()[-1], core), rounds)
        finally:
            process.terminate()
    ours = median(per_cpu for _, per_cpu in next(iter(turns.values())))
    for name, samples in turns.items():
        rates, per_cpu = zip(*samples, strict=True)
        lead = harness.at_least(ours / median(per_cpu), TARGET) if "Locust" in name else ["-", "-"]
        yield [server, name, f"{median(rates):,.0f}", harness.with_range(per_cpu), *lead]


def run(options: Namespace) -> harness.Blocks:
    rows = [row for server in _SERVERS for row in _compare(server, options.rounds)]
    table = harness.table(
        ["against", "generator", "calls/s", "calls per CPU second", "our lead", "target"], rows
    )
    yield "load", f"{harness.setup('locust', 'grpcio')}. Rounds: {options.rounds}.\n\n{table}"
