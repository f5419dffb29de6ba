"""Compares mlupool with torch.distributed.rpc and TensorFlow's remote eager service, on loopback."""

import argparse
import json
import os
import platform
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from importlib import metadata
from pathlib import Path

from benchmarks.transport import report, startup
from benchmarks.transport.lineup import SYSTEMS
from benchmarks.transport.processes import RunFailed, started
from benchmarks.transport.results import STARTUP, Results, empty_results
from benchmarks.transport.workloads import WORKLOADS


def parse_options() -> argparse.Namespace:
    workloads = [*WORKLOADS, STARTUP]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.transport", description=__doc__)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS), help="default: all")
    parser.add_argument("--workloads", nargs="+", choices=workloads, default=workloads, help="default: all")
    parser.add_argument("--quick", action="store_true", help="only launches on the same host, with no peer")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every sample to this file")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.quick:
        options.systems = ["mlupool-local", "kernels"]
        options.workloads = [key for key in options.workloads if key not in ("64mib", STARTUP)]
    return options


def describe_setup() -> str:
    wanted = ("mlupool", "grpcio", "torch", "tensorflow-cpu")
    versions = [f"{name} {found.version}" for name in wanted for found in metadata.distributions(name=name)]
    machine = f"{len(os.sched_getaffinity(0))} {platform.machine()} cores"
    return ", ".join([machine, f"Python {platform.python_version()}", *dict.fromkeys(versions)])


def sample_system(results: Results, name: str, workloads: list[str]) -> None:
    command = [sys.executable, "-m", "benchmarks.transport.measure", name, *workloads]
    with started(*SYSTEMS[name].launcher, *command) as out:
        lines = out.readlines()
    for workload, (seconds, case) in json.loads(lines[-1]).items():
        results[workload][name].seconds.append(seconds)
        results[workload][name].cases.append(case)


def sample_program(results: Results, name: str) -> None:
    if name not in results[STARTUP]:
        startup.time_program(startup.PROGRAMS[name])  # Fills the bytecode and kernel caches.
    seconds = startup.time_program(startup.PROGRAMS[name])
    results[STARTUP][name].seconds.append(seconds)


def run_rounds(jobs: dict[str, Callable[[], None]], rounds: int) -> list[str]:
    """Runs the jobs in turns, one at a time. Drops a job that fails, and returns those dropped."""
    failed: list[str] = []
    for number in range(1, rounds + 1):
        for name in [name for name in jobs if name not in failed]:
            print(f"round {number} of {rounds}: {name}", file=sys.stderr)
            try:
                jobs[name]()
            except RunFailed as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                failed.append(name)
    return failed


def main() -> None:
    options = parse_options()
    results = empty_results()
    jobs: dict[str, Callable[[], None]] = {}
    if STARTUP in options.workloads and any(name.startswith("mlupool") for name in options.systems):
        jobs |= {name: partial(sample_program, results, name) for name in startup.PROGRAMS}
    if workloads := [key for key in WORKLOADS if key in options.workloads]:
        jobs |= {name: partial(sample_system, results, name, workloads) for name in options.systems}
    failed = run_rounds(jobs, options.rounds)

    setup = describe_setup()
    print(f"{setup}. Rounds: {options.rounds}. Cells give the median (lowest to highest).\n")
    print(report.render(results))
    if options.json:
        samples = {
            key: {name: asdict(series) for name, series in row.items()} for key, row in results.items()
        }
        options.json.write_text(json.dumps({"setup": setup, "results": samples}, indent=2) + "\n")
    if failed:
        sys.exit(f"failed: {'; '.join(failed)}")
