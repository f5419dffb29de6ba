"""What a worker tells its parent of each request."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlupool.tools.load.workload import Failure, Outcome

REPORT_SECONDS = 0.25


class Completion(IntEnum):
    SUCCEEDED = 0
    FAILED = 1
    UNANSWERED = 2


SAMPLE = np.dtype(
    [
        *((name, np.float64) for name in ("due", "sent", "ended", "queued", "executed")),
        ("request", np.int32),
        ("completion", np.uint8),
        ("checked", np.bool_),
    ]
)
"""Times are in seconds from the end of the warm-up. An unanswered request ends when the wait for it does."""

UNANSWERED = Failure("unanswered", "no answer had come by the timeout, which is its latency in the figures")


Dispatch = tuple[float, float, int]
"""When a request was due and when it left, from the end of the warm-up, and its place in the workload's mix."""


class Samples(NamedTuple):
    """The requests that have ended since a worker's last report."""

    samples: NDArray[Any]
    failures: dict[str, tuple[int, str]]
    """For each kind of failure, its count and one detail."""

    @staticmethod
    def of(requests: Iterable[tuple[Dispatch, Outcome]], zero: float) -> "Samples":
        """`zero` is when the warm-up ends, by `time.monotonic`."""
        rows = []
        failures: dict[str, tuple[int, str]] = {}
        for (due, sent, request), (ended, queued, executed, failure, checked) in requests:
            failed = Completion.UNANSWERED if failure is UNANSWERED else Completion.FAILED
            completion = failed if failure else Completion.SUCCEEDED
            rows.append((due, sent, ended - zero, queued, executed, request, completion, checked))
            if failure and due >= 0:
                count, detail = failures.get(failure.kind, (0, failure.detail))
                failures[failure.kind] = count + 1, detail
        return Samples(np.array(rows, SAMPLE), failures)


class WorkerUsage(NamedTuple):
    """A worker's final report on a stage."""

    cpu: float
    """The cores that the process kept busy."""
    held_back: bool
    """True if requests had to wait because the session had as many in flight as it allows."""
