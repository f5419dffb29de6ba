"""The statistics that a device sends the pool in answer to each ping."""

from dataclasses import dataclass, field, replace
from time import monotonic
from typing import NamedTuple

_UTILIZATION_SECONDS = 0.9


class ContextReport(NamedTuple):
    """The statistics of one context on one device."""

    memory: int
    launches: int
    busy_seconds: float
    idle_seconds: float
    """The time since the context's last batch or the end of its work; 0 while it has work. A held queue is not work."""


@dataclass(frozen=True)
class Report:
    """A device's statistics. The pool's `History` fills in `up`, `restarts` and `utilization`."""

    up: bool = True
    """False from the death of the device's process until the next one answers."""
    restarts: int = 0
    free_memory: int = 0
    busy_seconds: float = 0
    """Cumulative across restarts, as `launches` is."""
    launches: int = 0
    utilization: float = 0
    """From 0 to 1, over the last second."""
    contexts: dict[int, ContextReport] = field(default_factory=dict)
    """By the context's key, from `control.Open`."""
    injections: dict[int, tuple[int, int]] = field(default_factory=dict)
    """By injection id: how many commands matched and how many it hit, since the process started."""


class History:
    """Joins the reports of a device's successive processes."""

    def __init__(self, memory: int) -> None:
        self.latest = self._before_restart = Report(free_memory=memory)
        self._measured = monotonic(), 0.0
        """When utilization was last worked out, and the busy seconds then."""

    def add(self, report: Report) -> None:
        before = self._before_restart
        busy_seconds = max(before.busy_seconds + report.busy_seconds, self.latest.busy_seconds)
        now, (then, busy_then), utilization = monotonic(), self._measured, self.latest.utilization
        if now - then > _UTILIZATION_SECONDS:
            utilization = min((busy_seconds - busy_then) / (now - then), 1)
            self._measured = now, busy_seconds
        self.latest = replace(
            report,
            restarts=before.restarts,
            busy_seconds=busy_seconds,
            launches=before.launches + report.launches,
            utilization=utilization,
        )

    def note_death(self) -> None:
        self.latest = self._before_restart = replace(
            self.latest,
            up=False,
            restarts=self.latest.restarts + 1,
            free_memory=self._before_restart.free_memory,
            utilization=0,
            contexts={},
        )
