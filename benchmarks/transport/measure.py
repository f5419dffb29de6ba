"""Times one system's workloads in this process, and checks their results."""

import math
import time
from collections.abc import Sequence
from importlib import import_module

import numpy as np

from benchmarks.transport.workloads import WORKLOADS, Case, Workload

_TIMED_SECONDS = 0.4


def _pace(case: Case, count: int) -> float:
    """Seconds per operation, the final synchronization included."""
    start = time.perf_counter()
    case.run(count)
    return (time.perf_counter() - start) / count


def _verify(workload: Workload, case: Case) -> None:
    if not np.array_equal(case.collect().ravel(), workload.expected().ravel()):
        raise RuntimeError(f"{workload.title} ({case.name}) gave a wrong result")


def _warm_up(workload: Workload, cases: list[Case]) -> dict[Case, float]:
    """Runs the cases in turns, so that noise hits them alike, and returns the best pace of each."""
    for case in cases:
        case.run(workload.step)  # The first run may compile.
    paces = dict.fromkeys(cases, math.inf)
    deadline = time.perf_counter() + workload.warm_up
    for _ in range(workload.limit // (workload.step * len(cases))):
        for case in cases:
            paces[case] = min(_pace(case, workload.step), paces[case])
        if time.perf_counter() > deadline:
            break
    return paces


def _time_fastest(workload: Workload, cases: list[Case]) -> float:
    paces = _warm_up(workload, cases)
    case = min(paces, key=paces.__getitem__)
    _verify(workload, case)
    steps = math.ceil(_TIMED_SECONDS / paces[case] / workload.step)
    seconds = _pace(case, min(steps * workload.step, workload.limit))
    _verify(workload, case)
    return seconds


def measure(driver: str, arguments: Sequence[object], workloads: Sequence[str]) -> dict[str, float]:
    """For each workload, the seconds per operation of the case that was fastest in the warm-up."""
    with import_module(f"{__package__}.systems.{driver}").connect(*arguments) as cases:
        return {key: _time_fastest(WORKLOADS[key], cases[key]) for key in workloads}
