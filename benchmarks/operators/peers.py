"""Each operator beside its peers, with equal threads, at a real model's size and at a small one."""

import time
import timeit
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import numpy as np
import torch

import mlupool
from benchmarks import harness
from benchmarks.harness import Row, table, verdict
from benchmarks.operators import targets
from benchmarks.operators.jobs import OURS, Benchmark, Job, check, every_benchmark
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries import catalog

_BURST_SECONDS = 0.08
_SETTLE_SECONDS = 0.03
_MOST_SETTLES = 100


class Timing(NamedTuple):
    size: str
    ours: float
    peer: str
    """The name of the fastest."""
    theirs: float
    bytes: int
    """Of the inputs and outputs together."""


class Result(NamedTuple):
    benchmark: Benchmark
    large: Timing
    small: Timing
    copy_rate: float

    @property
    def ratio(self) -> float:
        return self.large.theirs / self.large.ours

    @property
    def share_of_copy(self) -> float:
        """The peer's bytes per second, as a share of a plain copy's."""
        return self.large.bytes / self.large.theirs / self.copy_rate

    @property
    def target(self) -> float:
        return targets.target(self.benchmark.is_mluop, self.share_of_copy)


def _settle() -> None:
    """Waits until this process is idle. After an operator, torch's threads spin on a core for 200 ms."""
    for _ in range(_MOST_SETTLES):
        before = time.process_time()
        time.sleep(_SETTLE_SECONDS)
        if time.process_time() - before < _SETTLE_SECONDS / 10:
            return
    raise RuntimeError("a peer's threads do not stop spinning; unset KMP_BLOCKTIME and OMP_WAIT_POLICY")


def _burst(run: Callable[[], Any]) -> float:
    """The median of a burst of runs, once the last system's threads have stopped spinning."""
    _settle()
    times: list[float] = []
    deadline = time.perf_counter() + _BURST_SECONDS
    while (start := time.perf_counter()) < deadline or not times:
        run()
        times.append(time.perf_counter() - start)
    return median(times)


def _measure(pool: mlupool.Pool, operator: str, job: Job, rounds: int) -> Timing:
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
        check(f"{name}'s {operator}", peer.as_ours(peer.run()), np.asarray(results[0]), job.mismatch)
    del results

    runs = {"mlupool": job.on_device or ours, **{name: peer.run for name, peer in job.peers.items()}}
    turns = harness.take_turns({name: partial(_burst, run) for name, run in runs.items()}, rounds)
    seconds = {name: median(samples) for name, samples in turns.items()}
    fastest = min(job.peers, key=seconds.__getitem__)
    return Timing(job.size, seconds["mlupool"], fastest, seconds[fastest], size)


def _copy_rate() -> float:
    """The bytes per second that torch reads and writes as it copies 128 MiB, at best."""
    source = torch.from_numpy(np.ones(1 << 25, np.float32))
    target = source.clone()
    return 2 * source.nbytes / min(timeit.repeat(lambda: target.copy_(source), number=1, repeat=10))


def _table(results: list[Result]) -> str:
    header = ["operator", "model size", "ms", "fastest peer", "ms", "of a copy", "ratio", "target"]
    rows = (
        [
            one.benchmark.operator,
            one.large.size,
            f"{1e3 * one.large.ours:.2f}",
            one.large.peer,
            f"{1e3 * one.large.theirs:.2f}",
            f"{int(100 * one.share_of_copy)}%",
            f"{one.ratio:.2f}x",
            f"{one.target}x {verdict(one.ratio >= one.target)}",
            f"{1e6 * one.small.ours:.0f}",
            f"{1e6 * one.small.theirs:.0f}",
        ]
        for one in results
    )
    return table([*header, "small: µs", "peer's"], rows)


def _summary(groups: dict[str, list[Result]]) -> Iterator[Row]:
    def mean(results: list[Result]) -> str:
        return f"{geometric_mean(one.ratio for one in results):.1f}x of {len(results)}" if results else "-"

    for title, results in groups.items():
        if results:
            yield [
                title,
                mean(results),
                mean([one for one in results if not one.large.peer.startswith(OURS)]),
                mean([one for one in results if one.large.peer.startswith(OURS)]),
                str(sum(one.ratio < targets.AHEAD for one in results)),
                str(sum(one.ratio < targets.LEVEL for one in results)),
                str(sum(one.ratio < one.target for one in results)),
            ]


def run(options: Namespace) -> harness.Blocks:
    chosen = [one for one in every_benchmark() if not options.only or one.names & {*options.only}]
    if not chosen:
        raise LookupError(f"no operator, family or library is named {' or '.join(options.only)}")
    torch.set_num_threads(harness.CORES)  # As many as the embedded server gives a kernel.
    timings, copy_rate = [], _copy_rate()
    with mlupool.connect() as pool:
        for one in chosen:
            harness.progress(one.operator)
            sizes = [_measure(pool, one.operator, one.make(full), options.rounds) for full in (True, False)]
            timings.append((one, *sizes))
    # The better of two, as a slow copy would lower targets.
    copy_rate = max(copy_rate, _copy_rate())

    results = [Result(*timing, copy_rate) for timing in timings]
    mluop = [one for one in results if one.benchmark.is_mluop]
    others = [one for one in results if not one.benchmark.is_mluop]
    geometric = [one for one in mluop if one.benchmark.family in targets.GEOMETRIC_FAMILIES]
    groups = {
        "boxes, regions, feature maps and point clouds": geometric,
        "all of MLU-OPS": mluop,
        "MegDNN, cvimath, Kneron and array operations": others,
    }
    header = ["operators", "geometric mean", "where the peer is a library's", "where we wrote it"]
    setup = harness.setup("torch", "torchvision", "mmcv", "scipy")
    paragraphs = [
        f"{setup}. Rounds: {options.rounds}. A plain copy reads and writes {copy_rate / 1e9:.0f} GB/s.",
        table([*header, f"below {targets.AHEAD}x", f"below {targets.LEVEL}x", "missed"], _summary(groups)),
    ]
    if ratios := [one.ratio for one in geometric]:
        met = geometric_mean(ratios) >= targets.GEOMETRIC_MEAN and min(ratios) >= targets.AHEAD
        goal = f"a mean of {targets.GEOMETRIC_MEAN}x with none below {targets.AHEAD}x"
        paragraphs.append(f"The first row's target, {goal}, is {verdict(met)}.")
    yield "operator means", "\n\n".join(paragraphs)
    yield "MLU-OPS operators", _table(mluop)
    yield "other operators", _table(others)
