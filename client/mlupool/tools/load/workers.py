"""The processes that send the load. They only time requests, and leave the statistics to their parent."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from threading import Thread
from time import monotonic
from typing import Any, Self

from mlupool.errors import CommandError
from mlupool.tools.load.driver import Driver
from mlupool.tools.load.samples import Samples, WorkerUsage
from mlupool.tools.load.schedules import Schedule
from mlupool.tools.load.workload import LoadError, Workload
from mlupool_proto.host import polling
from mlupool_proto.types.errors import Error

_OPEN_SECONDS = 600  # It may have to wait for kernels to be compiled.
_CLOSE_SECONDS = 2
_LEAD_SECONDS = 0.05
_SPARE_SECONDS = 120
_SWITCH_SECONDS = 0.0005


class Workers:
    """The worker processes. Each opens the workload, and for each stage runs a `Driver`, or a class like it."""

    def __init__(self, workload: Workload, count: int, driver: Callable[..., Any] = Driver) -> None:
        self._setup = workload, driver
        self._count = count
        self._pipes: list[Connection] = []
        self._processes: list[Any] = []

    def __enter__(self) -> Self:
        spawner = multiprocessing.get_context("spawn")
        for _ in range(self._count):
            ours, theirs = spawner.Pipe()
            process = spawner.Process(target=_work, args=(theirs,), daemon=True)
            with _interrupts_ignored():
                process.start()
            theirs.close()
            self._pipes.append(ours)
            self._processes.append(process)
        for pipe in self._pipes:
            pipe.send(self._setup)
        return self

    def __exit__(self, *_: object) -> None:
        """A worker whose pipe ends closes its session, which releases what the pool stores for it."""
        for pipe in self._pipes:
            pipe.close()
        deadline = monotonic() + _CLOSE_SECONDS
        for process in self._processes:
            process.join(max(0, deadline - monotonic()))
            process.kill()
            process.join()

    def prepare(self) -> None:
        """Returns when each worker has a session with nothing under way."""
        for pipe in self._pipes:
            pipe.send(None)
        for _ in self._messages(monotonic() + _OPEN_SECONDS):
            pass

    def offer(self, schedule: Schedule, timeout: float) -> tuple[float, Iterator[Samples | WorkerUsage]]:
        """When the warm-up will end, by `time.monotonic`, and the workers' reports as they come."""
        zero = monotonic() + _LEAD_SECONDS + schedule.load.warm_up
        for number, pipe in enumerate(self._pipes):
            pipe.send((replace(schedule, worker=number, workers=self._count), zero, timeout))
        return zero, self._messages(zero + schedule.load.duration + timeout + _SPARE_SECONDS)

    def _messages(self, deadline: float) -> Iterator[Any]:
        """Yields what the workers send, until each has ended its answer with None."""
        busy: list[Any] = list(self._pipes)
        while busy:
            ready: list[Any] = wait(busy, deadline - monotonic())
            if not ready:
                raise LoadError("the pool has kept a worker process waiting for minutes")
            for pipe in ready:
                try:
                    message = pipe.recv()
                except (EOFError, ConnectionError):
                    raise LoadError("a worker process has died") from None
                if isinstance(message, LoadError):
                    raise message
                if message is None:
                    busy.remove(pipe)
                else:
                    yield message


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """A new worker inherits the ignoring of SIGINT, so Ctrl-C reaches only the parent even while the worker loads."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _work(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Windows it is not inherited.
    Thread(target=_end_with_parent, daemon=True).start()
    sys.setswitchinterval(_SWITCH_SECONDS)
    polling.POLL_SECONDS = 0  # Spinning would count as CPU use, and take a core from a pool on this host.
    with suppress(EOFError, ConnectionError):
        try:
            _serve(pipe, *pipe.recv())
        except (CommandError, Error, OSError) as error:
            pipe.send(LoadError(str(error)))
            pipe.poll(None)  # Or the parent could find the worker dead before it has read why.
    os._exit(0)  # Python's own exit would only take time.


def _serve(pipe: Connection, workload: Workload, make_driver: Callable[..., Driver]) -> None:
    session = closing = None
    try:
        while True:
            order = pipe.recv()
            session = session or workload.open()
            if order:
                driver = make_driver(session, *order)
                for report in driver.run():
                    pipe.send(report)
                if driver.has_pending:  # Its leftover requests must not slow the next stage.
                    closing = Thread(target=session.close, daemon=True)
                    closing.start()
                    session = None
            pipe.send(None)
    except (EOFError, ConnectionError):
        if session:
            session.close()
        if closing:
            closing.join()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
