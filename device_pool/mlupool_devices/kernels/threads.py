"""Shares a kernel's loop among the runner's threads."""

import ctypes
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from queue import SimpleQueue
from threading import Thread
from typing import Any

import numpy as np

# In FLOPs and bytes together. Waking a thread costs about as much as this work.
WORTH_SHARING = 1 << 21

_MOST_HALVINGS = 5

_current_cpu = ctypes.PyDLL(None).sched_getcpu
_threads = 1
_jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()


def start(threads: int) -> None:
    """Starts the worker threads. Also silences NumPy's warnings, as kernels may give NaN and infinity."""
    global _threads
    np.seterr(all="ignore")
    _threads = threads
    for _ in range(threads - 1):
        Thread(target=_run_jobs, daemon=True).start()


def count() -> int:
    """The number of threads, for a kernel whose work grows with the number of its pieces."""
    return _threads


def _run_jobs() -> None:
    np.seterr(all="ignore")
    while True:
        _jobs.get()()


def spread(function: Callable[..., object], count: int, cost: float, *arguments: Any) -> None:
    """Calls `function(start, stop, *arguments)` over pieces of `range(count)`, in parallel if `cost` is high enough.

    The pieces depend on the number of threads, so the result must not depend on them. Each core starts on the same
    share every time, where its cache has what the last kernel left. Then it steals from the ends of the others.
    """
    if _threads == 1 or cost < WORTH_SHARING or count < 2:
        function(0, count, *arguments)
        return
    worth = int(cost) // WORTH_SHARING * 2
    threads = min(_threads, count, worth)
    shares = list(map(deque, _shares(count, threads, min((worth // threads).bit_length(), _MOST_HALVINGS))))
    pieces = sum(map(len, shares))
    outcomes: SimpleQueue[Exception | None] = SimpleQueue()

    def work() -> None:
        home = _current_cpu()
        for step in range(threads):
            share = shares[(home + step) % threads]
            while share:
                try:
                    piece = share.pop() if step else share.popleft()
                except IndexError:  # Another thread was first.
                    break
                try:
                    function(*piece, *arguments)
                except Exception as error:
                    outcomes.put(error)
                else:
                    outcomes.put(None)

    for _ in range(threads - 1):
        _jobs.put(work)
    work()
    if any(errors := [outcomes.get() for _ in range(pieces)]):
        try:
            raise next(filter(None, errors))
        finally:
            errors.clear()  # Or a cycle through the traceback would keep the kernel's temporaries.


@lru_cache(maxsize=1024)
def _shares(count: int, threads: int, halvings: int) -> list[list[tuple[int, int]]]:
    """Each thread's pieces, as (start, stop). Each is half of what is left, so the threads finish together."""
    shares = []
    for first, stop in pairwise(count * thread // threads for thread in range(threads + 1)):
        edges = {stop - ((stop - first) >> step) for step in range(halvings + 1)}
        shares.append(list(pairwise(sorted({*edges, stop}))))
    return shares
