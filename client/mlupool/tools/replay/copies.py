"""A worker process's share of a replay: a thread for each of its copies."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from math import inf
from time import monotonic, process_time
from typing import Any

from mlupool.tools.load.samples import REPORT_SECONDS, Dispatch, Samples, WorkerUsage
from mlupool.tools.load.schedules import Schedule
from mlupool.tools.load.workload import LoadError, Outcome, Subject
from mlupool.tools.replay.links import KINDS, ReplayedLink, Request
from mlupool.tools.replay.player import Player
from mlupool.tools.replay.script import Script
from mlupool.transport import placement
from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection
from mlupool_proto.libraries import catalog


@dataclass(frozen=True)
class Replay:
    """The load generator's `Workload` for a replay, which is pickled to each worker."""

    subject: Subject
    scripts: Sequence[Script]
    address: str
    stagger: float
    """The seconds over which the copies' starts are spread."""
    tolerance: float | None
    """The error allowed in floats, or None if results are not checked."""
    shapes_only: bool
    timeout: float
    """The longest wait for the pool, in seconds."""

    @property
    def mix(self) -> list[tuple[str, float]]:
        operators = {name for script in self.scripts for name in script.operators}
        return [(name, 1) for name in (*KINDS.values(), *sorted(operators))]

    def open(self) -> Any:
        """Loads the declarations before the clock starts. Each copy opens its own contexts."""
        for script in self.scripts:
            for name in script.operators:
                catalog.find(name)
        return self

    def close(self) -> None:
        """Nothing is left to close, as each copy closes its own contexts."""

    def open_link(self, has_data: bool) -> ReplayedLink:
        """Opens a new context on the least loaded device."""
        connection = Connection(Target.from_environment(self.address), placement.request(count=1))
        try:
            return ReplayedLink(connection, self.tolerance, has_data=has_data, shapes_only=self.shapes_only)
        except BaseException:
            connection.close()
            raise


class Copies:
    """Plays one worker's copies of the recordings. It has the interface of the load generator's `Driver`."""

    has_pending = False

    def __init__(self, replay: Replay, schedule: Schedule, zero: float, timeout: float) -> None:
        self._replay, self._zero = replay, zero
        self._kinds: dict[str | None, int] = {name: index for index, (name, _) in enumerate(replay.mix)}
        self._ended: deque[tuple[Dispatch, Outcome]] = deque()
        copies, speed = schedule.load.concurrency or 1, schedule.load.speed or inf
        self._starts: dict[Player, float] = {}
        for copy in range(schedule.worker, copies, schedule.workers):
            player = Player(replay.scripts[copy % len(replay.scripts)], speed, replay.open_link)
            self._starts[player] = zero + replay.stagger * copy / copies

    def run(self) -> Iterator[Samples | WorkerUsage]:
        """After a failure its threads play on, until the parent ends the worker."""
        cpu, threads = process_time(), ThreadPoolExecutor(len(self._starts))
        playing = {threads.submit(player.play, start, self._record) for player, start in self._starts.items()}
        while playing:
            ended, playing = wait(playing, REPORT_SECONDS)
            yield Samples.of((self._ended.popleft() for _ in range(len(self._ended))), self._zero)
            for one in ended:
                one.result()
            waits = [monotonic() - since for player in self._starts if (since := player.busy_since)]
            if max(waits, default=0) > self._replay.timeout:
                raise LoadError(f"the pool has not answered for {self._replay.timeout:g} s; see --timeout")
        cores = (process_time() - cpu) / max(monotonic() - self._zero, REPORT_SECONDS)
        yield WorkerUsage(cores, held_back=False)

    def _record(self, one: Request) -> None:
        kind = self._kinds.get(one.kind, self._kinds[KINDS["other"]])
        outcome = Outcome(one.ended, 0, one.executed, one.failure, one.checked)
        self._ended.append(((one.due - self._zero, one.sent - self._zero, kind), outcome))
