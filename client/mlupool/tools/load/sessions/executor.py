"""A one-thread executor. ThreadPoolExecutor takes several times as long for each job, and hides its exceptions."""

import weakref
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any

_Jobs = SimpleQueue[Callable[[], object] | None]


class SerialExecutor:
    """Runs jobs in order. Its thread ends once this object is gone and the jobs are done."""

    def __init__(self) -> None:
        self._jobs: _Jobs = SimpleQueue()
        Thread(target=_run, args=(self._jobs,), daemon=True).start()
        weakref.finalize(self, self._jobs.put, None)

    def submit(self, job: Callable[..., object], *arguments: Any) -> None:
        self._jobs.put(partial(job, *arguments))


def _run(jobs: _Jobs) -> None:
    while job := jobs.get():
        job()
        del job  # It may be all that keeps the owner alive.
