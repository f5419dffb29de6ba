"""What a worker tells its parent of each request."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlupool.tools.load.workload import Failure, Outcome

REPORT_SECONDS = 0.25


class Fate(IntEnum):
    SUCCEEDED = 0
    FAILED = 1
    UNANSWERED = 2


SAMPLE = np.dtype(
    [
        *((name, np.float64) for name in ("due", "sent", "ended", "queued", "executed")),
        ("request", np.int32),
        ("fate", np.uint8),
        ("checked", np.bool_),
    ]
)
"""Times are in seconds from the end of the warm-up. An unanswered request ends when the wait for it does."""

UNANSWERED = Failure("unanswered", "no answer had come by the timeout, which is its latency in the figures")


Sent = tuple[float, float, int]
"""When a request was due and when it left, from the end of the warm-up, and its place in the workload's mix."""


class Batch(NamedTuple):
    samples: NDArray[Any]
    failures: dict[str, tuple[int, str]]
    """For each kind of failure, its count and one detail."""

    @staticmethod
    def of(requests: Iterable[tuple[Sent, Outcome]], zero: float) -> "Batch":
        """`zero` is when the warm-up ends, by `time.monotonic`."""
        rows = []
        failures: dict[str, tuple[int, str]] = {}
        for (due, sent, request), (ended, queued, executed, failure, checked) in requests:
            fate = Fate.UNANSWERED if failure is UNANSWERED else Fate.FAILED if failure else Fate.SUCCEEDED
            rows.append((due, sent, ended - zero, queued, executed, request, fate, checked))
            if failure and due >= 0:
                count, detail = failures.get(failure.kind, (0, failure.detail))
                failures[failure.kind] = count + 1, detail
        return Batch(np.array(rows, SAMPLE), failures)


class Effort(NamedTuple):
    """A worker's last word on a stage."""

    cpu: float
    """The cores that the process kept busy."""
    held_back: bool
    """Whether requests had to wait for room in the session."""
