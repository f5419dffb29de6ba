"""What a stage must meet."""

from dataclasses import dataclass

from mlupool.tools.load.results import Stage

_PERCENTILES = {"p50": "p50", "p99": "p99", "p999": "p99.9"}


@dataclass(frozen=True)
class Thresholds:
    """Latencies are in milliseconds, and errors in percent. No wrong result ever passes."""

    p50: float | None = None
    p99: float | None = None
    p999: float | None = None
    max_errors: float = 0.0
    min_throughput: float | None = None

    @property
    def latencies(self) -> dict[str, float]:
        return {name: limit for name in _PERCENTILES if (limit := getattr(self, name)) is not None}

    def describe(self) -> list[str]:
        rules = [f"{_PERCENTILES[name]} at most {limit:g} ms" for name, limit in self.latencies.items()]
        if self.min_throughput is not None:
            rules.append(f"throughput at least {self.min_throughput:g}/s")
        return [*rules, f"errors at most {self.max_errors:g}%" if self.max_errors else "no errors"]

    def broken_by(self, stage: Stage) -> list[str]:
        broken = [] if stage.latency_ms else ["no request succeeded"]
        for name, limit in self.latencies.items():
            if (found := getattr(stage.latency_ms, name, 0)) > limit:
                broken.append(f"{_PERCENTILES[name]} is {found:g} ms, above {limit:g} ms")
        if stage.wrong:
            broken.append(f"{stage.wrong} of {stage.checked} checked results are wrong")
        if stage.error_percent > self.max_errors:
            broken.append(f"errors are {stage.error_percent:.3g}% of requests, above {self.max_errors:g}%")
        if stage.throughput < (self.min_throughput or 0):
            broken.append(f"throughput is {stage.throughput:g}/s, below {self.min_throughput:g}/s")
        return broken
