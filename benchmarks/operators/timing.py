"""Times one job, for mlupool and for each peer."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import torch

import mlupool
from benchmarks.operators.jobs import Job
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries import catalog

_TURN_SECONDS = 0.08
_SETTLE_SECONDS = 0.03
_MOST_SETTLES = 100


class Timing(NamedTuple):
    ours: float
    peers: dict[str, float]
    bytes: int
    """Of the inputs and outputs together."""


def _settle() -> None:
    """Waits until this process is idle. After an operator, torch's threads spin on a core for 200 ms."""
    for _ in range(_MOST_SETTLES):
        before = time.process_time()
        time.sleep(_SETTLE_SECONDS)
        if time.process_time() - before < _SETTLE_SECONDS / 10:
            return
    raise RuntimeError("a peer's threads do not stop spinning; unset KMP_BLOCKTIME and OMP_WAIT_POLICY")


def _turn(run: Callable[[], Any]) -> float:
    """The median of a burst of runs, once the last system's threads have stopped spinning."""
    _settle()
    times: list[float] = []
    deadline = time.perf_counter() + _TURN_SECONDS
    while (start := time.perf_counter()) < deadline or not times:
        run()
        times.append(time.perf_counter() - start)
    return median(times)


def _check(name: str, theirs: Any, ours: np.ndarray, mismatch: float) -> None:
    theirs = theirs.detach().numpy() if isinstance(theirs, torch.Tensor) else np.asarray(theirs)
    if theirs.shape != ours.shape:
        raise RuntimeError(f"{name} gave shape {theirs.shape}, and mlupool {ours.shape}")
    ours = ours.astype(np.float32) if ours.dtype.name in ("float16", "bfloat16") else ours
    exact = ours.dtype.kind in "iu"
    error = np.mean(theirs != ours) if exact else np.abs(theirs - ours).sum() / np.abs(ours).sum()
    if not error <= mismatch:
        raise RuntimeError(f"{name} differs from mlupool by {error:.2g}")


def measure(pool: mlupool.Pool, operator: str, job: Job, rounds: int) -> Timing:
    """From launch to sync, with the data on the device. Each side allocates its outputs."""
    method, form = pool.operator(operator), array_form(catalog.find(operator))
    arguments = (
        form.gather({name: pool.to_device(array) for name, array in job.inputs.items()}) | job.settings
    )

    def ours() -> Any:
        results = method(**arguments)
        pool.sync()
        return results

    results = list(form.name_results(ours()).values())
    size = sum(array.nbytes for array in (*results, *job.inputs.values()))
    for name, peer in job.peers.items():
        _check(f"{name}'s {operator}", peer.as_ours(peer.run()), np.asarray(results[0]), job.mismatch)
    del results

    runs = {"": job.on_device or ours, **{name: peer.run for name, peer in job.peers.items()}}
    turns = [{name: _turn(run) for name, run in runs.items()} for _ in range(rounds)]
    seconds = {name: median(turn[name] for turn in turns) for name in runs}
    return Timing(seconds.pop(""), seconds, size)
