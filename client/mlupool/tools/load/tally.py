"""Gathers the workers' samples into a stage's figures, in memory that does not grow with their number."""

from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.tools.load.histograms import Histogram
from mlupool.tools.load.results import Failures, Generator, Interval, Kind, Split, Stage
from mlupool.tools.load.samples import Completion, Samples, WorkerUsage
from mlupool.tools.load.schedules import Load
from mlupool.tools.load.workload import WRONG, Workload

FULL_CORE = 0.9
"""A worker that keeps this much of a core busy is the bottleneck."""

_INTERVALS = 60
_SHORTEST_INTERVAL = 0.1
_REQUESTS_IN_AN_INTERVAL = 25
_ROUNDING = 1e-9
_LATE_MS = 2


class Tally:
    def __init__(self, load: Load, workload: Workload) -> None:
        self.load = load
        self.latency = Histogram()
        self.requests = self.errors = 0
        self._devices = len(workload.subject.devices)
        self._names = list(dict.fromkeys(name for name, _ in workload.mix))
        self._kind_of = np.array([self._names.index(name) for name, _ in workload.mix])
        self._by_kind = [Histogram() for _ in self._names]
        self._completions = np.zeros((len(self._names), len(Completion)), np.int64)
        count = _interval_count(load)
        self._step = load.duration / count
        self._edges = np.arange(count + 1) * self._step - _ROUNDING
        self._by_interval = [Histogram(digits=2) for _ in range(count)]
        self._series = np.zeros((4, count))
        """Requests due, successes, errors and seconds of execution."""
        self._late = Histogram(digits=2)
        self._split = np.zeros(4)
        self._checked = 0
        self._failures: dict[str, tuple[int, str]] = {}
        self._usages = [WorkerUsage(0.0, False)]

    def add(self, report: Samples | WorkerUsage) -> None:
        if isinstance(report, WorkerUsage):
            self._usages.append(report)
            return
        for kind, (count, detail) in report.failures.items():
            before, detail = self._failures.get(kind, (0, detail))
            self._failures[kind] = before + count, detail
        if len(report.samples):
            self._add_to_series(report.samples)
            self._add_measured(report.samples[report.samples["due"] >= 0])

    def _add_to_series(self, samples: NDArray[Any]) -> None:
        good = samples["completion"] == Completion.SUCCEEDED
        ended, executed = samples["ended"][good], samples["executed"][good]
        for row, times in enumerate([samples["due"], ended, samples["ended"][~good]]):
            self._series[row] += np.histogram(times, self._edges)[0]
        executed_by = np.clip(self._edges[:, None] - (ended - executed), 0, executed).sum(axis=1)
        self._series[3] += np.diff(executed_by)

    def _add_measured(self, samples: NDArray[Any]) -> None:
        good = samples[samples["completion"] == Completion.SUCCEEDED]
        self.requests += len(samples)
        self.errors += len(samples) - len(good)
        self._checked += int(samples["checked"].sum())
        np.add.at(self._completions, (self._kind_of[samples["request"]], samples["completion"]), 1)
        self._late.record(samples["sent"] - samples["due"])
        away = good["ended"] - good["sent"] - good["queued"] - good["executed"]
        late = good["sent"] - good["due"]
        self._split += [part.sum() for part in (late, away, good["queued"], good["executed"])]

        timed = samples[samples["completion"] != Completion.FAILED]
        seconds = timed["ended"] - timed["due"]
        self.latency.record(seconds)
        intervals = np.digitize(timed["due"], self._edges[1:-1])
        kinds = self._kind_of[timed["request"]]
        for histograms, owners in (self._by_kind, kinds), (self._by_interval, intervals):
            for owner in np.unique(owners):
                histograms[owner].record(seconds[owners == owner])

    def stage(self, seconds: float) -> Stage:
        """The figures of the first `seconds`, which are fewer than the duration if the stage was cut short."""
        successes = self.requests - self.errors
        _, ended, _, executed = self._series.sum(axis=1).tolist()
        return Stage(
            load=self.load,
            seconds=seconds,
            requests=self.requests,
            errors=self.errors,
            checked=self._checked,
            wrong=self._failures.get(WRONG, (0, ""))[0],
            offered_rate=self.requests / seconds,
            throughput=ended / seconds,
            utilization=min(1, executed / seconds / self._devices),
            latency_ms=self.latency.summary(),
            split_ms=Split(*(1000 * self._split / successes).tolist()) if successes else None,
            generator=self._generator(),
            failures=[Failures(kind, *found) for kind, found in sorted(self._failures.items()) if found[0]],
            kinds=list(map(_kind, self._names, self._completions.tolist(), self._by_kind)),
            intervals=self._intervals()[: ceil(round(seconds / self._step, 6))],
            percentiles_ms=self.latency.curve(),
            hdr_histogram=self.latency.encode(),
        )

    def _intervals(self) -> list[Interval]:
        intervals = []
        for number, (due, good, bad, busy) in enumerate((self._series / self._step).T.tolist()):
            start, latency = round(number * self._step, 6), self._by_interval[number].summary()
            intervals.append(Interval(start, due, good, bad, min(1, busy / self._devices), latency))
        return intervals

    def _generator(self) -> Generator:
        cpu = max(usage.cpu for usage in self._usages)
        held_back = any(usage.held_back for usage in self._usages)
        (late,), (tail,) = self._late.at([99]), self.latency.at([99])
        # Requests that were held back are late through the pool's fault.
        makes_the_tail = not held_back and late >= max(_LATE_MS, tail / 2)
        # A pool that refuses at once keeps any closed loop busy, and more workers would not help.
        refused = self._completions[:, Completion.FAILED].sum() > self.requests / 2
        bottleneck = not refused and (cpu >= FULL_CORE or makes_the_tail)
        return Generator(cpu, late, held_back, bottleneck)


def _kind(name: str, completions: list[int], latencies: Histogram) -> Kind:
    requests = sum(completions)
    return Kind(name, requests, requests - completions[Completion.SUCCEEDED], latencies.summary())


def _interval_count(load: Load) -> int:
    """How many intervals a stage gets, such that each has enough requests for its figures to mean something."""
    seconds = max(_SHORTEST_INTERVAL, _REQUESTS_IN_AN_INTERVAL / load.rate if load.rate else 0)
    return min(_INTERVALS, ceil(round(load.duration / seconds, 6)))
