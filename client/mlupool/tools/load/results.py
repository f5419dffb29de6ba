"""What a run found. The JSON report is these classes, field for field."""

from dataclasses import dataclass
from typing import Literal

from mlupool.tools.load.schedules import Load
from mlupool.tools.load.workload import Subject


@dataclass(frozen=True)
class Latency:
    """Latencies in milliseconds from when each request was due. Unanswered requests count, and failed ones do not."""

    mean: float
    p50: float
    p90: float
    p99: float
    p999: float
    max: float


@dataclass(frozen=True)
class Split:
    """Where a successful request's time went, on average, in milliseconds."""

    generator: float
    transport: float
    queueing: float
    execution: float


@dataclass(frozen=True)
class Kind:
    name: str
    requests: int
    errors: int
    latency_ms: Latency | None


@dataclass(frozen=True)
class Interval:
    """A slice of a stage. Its rates count the requests that ended in it, and its latencies those that were due."""

    start: float
    offered_rate: float
    throughput: float
    error_rate: float
    utilization: float
    latency_ms: Latency | None


@dataclass(frozen=True)
class Failures:
    kind: str
    count: int
    example: str


@dataclass(frozen=True)
class Generator:
    cpu: float
    """The cores that the busiest worker kept busy."""
    late_p99_ms: float
    held_back: bool
    bottleneck: bool


@dataclass(frozen=True)
class Stage:
    """One load, after its warm-up."""

    load: Load
    seconds: float
    requests: int
    errors: int
    checked: int
    wrong: int
    offered_rate: float
    throughput: float
    """The successes per second that ended within the stage."""
    utilization: float
    """The share of the devices' time that went into executing successful requests."""
    latency_ms: Latency | None
    split_ms: Split | None
    generator: Generator
    failures: list[Failures]
    kinds: list[Kind]
    intervals: list[Interval]
    percentiles_ms: list[tuple[float, float]]
    hdr_histogram: str
    """The latencies in microseconds, in HdrHistogram's compressed Base64 form."""
    pool_utilization: float | None = None
    """The devices' busy share with all users' work, if the pool's status gave it."""

    @property
    def error_percent(self) -> float:
        return 100 * self.errors / max(self.requests, 1)


@dataclass(frozen=True)
class Report:
    format: Literal[1]
    started: str
    subject: Subject
    seed: int
    workers: int
    thresholds: list[str]
    stages: list[Stage]
    highest_rate: float | None
    """The highest rate that passed, after --find-rate."""
    problems: list[str]
    """Why the run did not pass, if it did not."""
    notes: list[str]

    @property
    def headline(self) -> Stage:
        """The stage that a search settled on, or else the last."""
        found = [stage for stage in self.stages if self.highest_rate and stage.load.rate == self.highest_rate]
        return (found or self.stages)[-1]
