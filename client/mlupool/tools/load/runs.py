"""A run: one stage for each load, or as many as a search needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from time import monotonic
from typing import Final, Protocol

from mlupool.tools.load import search
from mlupool.tools.load.pools import Gauge
from mlupool.tools.load.results import Report, Stage
from mlupool.tools.load.schedules import Load, Schedule
from mlupool.tools.load.tally import Tally
from mlupool.tools.load.thresholds import Thresholds
from mlupool.tools.load.workers import Workers
from mlupool.tools.load.workload import LoadError, Workload
from mlupool.transport.channels import Target

MAX_REQUESTS = 10**8
"""The most that one stage may have."""
INTERRUPTED = "the run was interrupted, and requests that were under way are not counted"

# In a search, a rate passes only if this share of its requests end within the stage. Latency alone would not do,
# as a queue that grows for ever can stay within a loose target for one short stage.
_KEPT_UP = 0.95
_EDGE_REQUESTS = 5  # So many more may be under way as the stage ends.

_SLOW_TRANSPORT_MS = 10
_HALF_IDLE = 0.5


@dataclass(frozen=True)
class Plan:
    loads: Sequence[Load]
    thresholds: Thresholds = field(default_factory=Thresholds)
    find_rate: bool = False
    """Whether to search for the highest rate that passes, starting from the first load's."""
    workers: int = 1
    seed: int = 0
    check_share: float = 0.05
    timeout: float = 10.0
    """How long after a stage's end its requests may still be answered."""


class Watcher(Protocol):
    def advanced(self, tally: Tally, seconds: float) -> None:
        """`seconds` is negative during the warm-up."""

    def finished(self, stage: Stage) -> None: ...


def run(workload: Workload, plan: Plan, watcher: Watcher, pool: Target | None = None) -> Report:
    """Runs a plan's stages, and asks `pool` how busy it was in each.

    Once there is anything to report, Ctrl-C or a LoadError ends the run and is listed among the report's problems.
    """
    started = datetime.now(UTC).isoformat(timespec="seconds")
    highest = None
    with Workers(workload, plan.workers) as workers:
        stages = _Stages(workload, plan, workers, watcher, pool)
        try:
            if plan.find_rate:
                highest, problems = stages.search()
            else:
                problems = [problem for load in plan.loads for problem in stages.judge(stages.offer(load))]
        except (KeyboardInterrupt, LoadError) as error:
            if not stages.done:
                raise
            problems = [str(error) or INTERRUPTED]
    notes = [note for stage in stages.done for note in _notes(stage)]
    rules = plan.thresholds.describe()
    version: Final = 1  # Of the report's format.
    return Report(
        version,
        started,
        workload.subject,
        plan.seed,
        plan.workers,
        rules,
        stages.done,
        highest,
        problems,
        notes,
    )


@dataclass
class _Stages:
    _workload: Workload
    _plan: Plan
    _workers: Workers
    _watcher: Watcher
    _pool: Target | None
    done: list[Stage] = field(default_factory=list)

    def offer(self, load: Load) -> Stage:
        plan, tally = self._plan, Tally(load, self._workload)
        schedule = Schedule(load, [weight for _, weight in self._workload.mix], plan.check_share, plan.seed)
        self._workers.prepare()
        measured_from, reports = self._workers.offer(schedule, plan.timeout)
        gauge = Gauge(self._pool, measured_from, measured_from + load.duration) if self._pool else None
        try:
            for report in reports:
                tally.add(report)
                self._watcher.advanced(tally, monotonic() - measured_from)
        except (KeyboardInterrupt, LoadError):
            if tally.requests:
                self.done.append(tally.stage(min(monotonic() - measured_from, load.duration)))
            raise
        stage = replace(tally.stage(load.duration), pool_utilization=gauge.utilization() if gauge else None)
        self.done.append(stage)
        self._watcher.finished(stage)
        return stage

    def judge(self, stage: Stage) -> list[str]:
        return [f"at {stage.load}, {problem}" for problem in self._plan.thresholds.broken_by(stage)]

    def search(self) -> tuple[float | None, list[str]]:
        """The highest rate and the run's problems. `min_throughput` applies only to the rate that is found."""
        first, target = self._plan.loads[0], replace(self._plan.thresholds, min_throughput=None)

        def passes(rate: float) -> bool:
            stage = self.offer(replace(first, rate=rate))
            kept_up = stage.throughput * stage.seconds >= _KEPT_UP * stage.requests - _EDGE_REQUESTS
            return kept_up and not target.broken_by(stage)

        highest = search.highest_rate(
            passes, first.rate or 1, MAX_REQUESTS / (first.warm_up + first.duration)
        )
        relevant = [stage for stage in self.done if stage.wrong or stage.load.rate == highest]
        problems = [problem for stage in relevant for problem in self.judge(stage)]
        if highest is None:
            problems.append(f"no rate met the target, down to {self.done[-1].load}")
        return highest, problems


def _notes(stage: Stage) -> list[str]:
    generator, notes = stage.generator, []
    if generator.bottleneck:
        notes.append(
            f"At {stage.load} the generator was the bottleneck: a worker used {generator.cpu:.0%} of a core, "
            f"and 1% of requests left {generator.late_p99_ms:.3g} ms late or more. "
            "Give it more --workers, or a host of its own."
        )
    split = stage.split_ms
    mostly_transport = split and split.transport > max(_SLOW_TRANSPORT_MS, split.queueing + split.execution)
    if mostly_transport and stage.utilization < _HALF_IDLE:
        notes.append(
            f"At {stage.load} the time went to the network or the hosts, and more devices would not help."
        )
    if generator.held_back:
        notes.append(f"At {stage.load} so many requests were under way that the generator held others back.")
    return notes
