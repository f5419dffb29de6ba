"""Offers one schedule to one session, and times each request from when it was due."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain
from threading import Lock, Thread
from time import monotonic, process_time, sleep

import numpy as np

from mlupool.tools.load.samples import (
    REPORT_SECONDS,
    SAMPLE,
    UNANSWERED,
    Completion,
    Dispatch,
    Samples,
    WorkerUsage,
)
from mlupool.tools.load.schedules import Schedule
from mlupool.tools.load.workload import Done, Outcome, Session

_RETRY_SECONDS = 0.001


class Driver:
    """Runs one stage in a worker process. `zero` is when the warm-up ends, by `time.monotonic`.

    Requests leave from a thread of their own, so that no server can hold up the reports or the end.
    """

    def __init__(self, session: Session, schedule: Schedule, zero: float, timeout: float) -> None:
        self.has_pending = False
        """Whether the session may still have requests under way at the end."""
        self._session = session
        self._schedule = schedule
        self._zero = zero
        self._duration = schedule.load.duration
        self._timeout = timeout
        self._arrivals = chain.from_iterable(
            zip(*(column.tolist() for column in block), strict=True) for block in schedule.blocks()
        )
        self._closed_loop = schedule.load.rate is None
        self._held_back = False
        self._lock = Lock()
        self._over = False
        self._count = 0
        self._in_flight: dict[int, Dispatch] = {}
        self._ended: deque[tuple[Dispatch, Outcome]] = deque()

    def run(self) -> Iterator[Samples | WorkerUsage]:
        sender = Thread(target=self._start_loops if self._closed_loop else self._pace, daemon=True)
        sender.start()
        yield from self._report_until(0)
        began, cpu = self._now(), process_time()
        yield from self._report_until(self._duration)
        cpu = (process_time() - cpu) / (self._now() - began)
        while (sender.is_alive() or self._in_flight) and self._now() < self._duration + self._timeout:
            sleep(10 * _RETRY_SECONDS)
            yield self._batch()
        yield from self._give_up()
        yield WorkerUsage(cpu, self._held_back)

    def _now(self) -> float:
        return monotonic() - self._zero

    def _pace(self) -> None:
        for due, request, check in self._arrivals:
            if (early := due - self._now()) > 0:
                sleep(early)
            while len(self._in_flight) >= self._session.capacity and not self._over:
                self._held_back = True
                sleep(_RETRY_SECONDS)
            with self._lock:
                if self._over:
                    return
                done = self._begin(due, request)
            self._session.start(request, check, done)

    def _start_loops(self) -> None:
        self._held_back = self._schedule.concurrency > self._session.capacity
        sleep(max(0, -self._schedule.load.warm_up - self._now()))
        for _ in range(min(self._schedule.concurrency, self._session.capacity)):
            self._loop()

    def _loop(self) -> None:
        with self._lock:
            if (now := self._now()) >= self._duration:
                return
            _, request, check = next(self._arrivals)
            done = self._begin(now, request)
        self._session.start(request, check, done)

    def _begin(self, due: float, request: int) -> Done:
        self._count += 1
        self._in_flight[self._count] = due, self._now(), request
        return partial(self._end, self._count)

    def _end(self, number: int, outcome: Outcome) -> None:
        with self._lock:
            if (begun := self._in_flight.pop(number, None)) is None:
                return
            self._ended.append((begun, outcome))
        if self._closed_loop:
            self._loop()

    def _report_until(self, moment: float) -> Iterator[Samples]:
        while (left := moment - self._now()) > 0:
            sleep(min(left, REPORT_SECONDS))
            yield self._batch()

    def _batch(self) -> Samples:
        return Samples.of((self._ended.popleft() for _ in range(len(self._ended))), self._zero)

    def _give_up(self) -> Iterator[Samples]:
        """Reports as unanswered every request that was due and has not ended, even one that was never sent."""
        with self._lock:
            self._over, self.has_pending = True, bool(self._in_flight)
            outcome = Outcome(monotonic(), failure=UNANSWERED)
            self._ended += [(begun, outcome) for begun in self._in_flight.values()]
            self._in_flight.clear()
        yield self._batch()
        sent = self._count
        for block in () if self._closed_loop else self._schedule.blocks():
            if len(due := block.due[sent:]):
                unsent = np.zeros(len(due), SAMPLE)
                unsent["due"], unsent["request"] = due, block.request[sent:]
                unsent["completion"] = Completion.UNANSWERED
                unsent["sent"] = unsent["ended"] = outcome.ended - self._zero
                yield Samples(unsent, {UNANSWERED.kind: (int((due >= 0).sum()), UNANSWERED.detail)})
            sent = max(0, sent - len(block.due))
