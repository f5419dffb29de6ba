"""Each kernel alone, on one thread and by CPU time: when large, in half precision, and at ten times the size."""

import mmap
import multiprocessing
import os
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib import import_module
from itertools import accumulate
from typing import NamedTuple
from unittest import mock

import numpy as np

from benchmarks.sweep.jobs import LARGE, Job, halved, sized, tenfold
from benchmarks.sweep.rows import Row
from mlupool_devices.compiling import cache_folders
from mlupool_devices.kernels import binding, threads
from mlupool_proto.host import allocator
from mlupool_proto.libraries import catalog
from mlupool_proto.types.limits import ALIGNMENT, KIB, MIB

_RUNS, _PATIENCE = 5, 0.03
_ROOM = 1024 * MIB


class _Cost(NamedTuple):
    microseconds: float
    kibibytes: float
    """The most that its tensors and its temporaries took."""


def _least(run: Callable[[], object]) -> float:
    """In microseconds."""
    times: list[float] = []
    while len(times) < _RUNS and sum(times[1:]) < _PATIENCE:
        start = time.thread_time()
        run()
        times.append(time.thread_time() - start)
    return 1e6 * min(times)


@cache
def _arena() -> mmap.mmap:
    return mmap.mmap(-1, _ROOM)


@cache
def _flops_a_microsecond() -> float:
    square = np.ones((512, 512), np.float32)
    return 2 * len(square) ** 3 / _least(lambda: square @ square)


def _memcpy(job: Job) -> float:
    """The time to copy one half of its bytes onto the other."""
    source, target = np.ndarray((2, job.bytes // 2), np.uint8, _arena())
    return _least(partial(np.copyto, target, source))


def _cost(job: Job) -> _Cost:
    specs = job.call.specs
    offsets = [0, *accumulate(spec.bytes + -spec.bytes % ALIGNMENT for spec in specs.values())][:-1]
    for name, offset in zip(specs, offsets, strict=True):
        if (array := job.arrays.get(name)) is not None:
            np.ndarray(array.shape, array.dtype, _arena(), offset)[...] = array
    for module in binding.modules_for(job.call):
        import_module(module)

    def run() -> None:
        binding.bind(job.call, _arena(), offsets)()

    tracemalloc.start()  # It sees NumPy's arrays and Numba's.
    run()
    _, temporaries = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return _Cost(_least(run), (job.bytes + temporaries) / KIB)


def _rows(name: str, seed: int) -> Iterator[Row]:
    job = sized(catalog.find(name), LARGE, seed)
    large, copy = _cost(job), _memcpy(job)
    limit = max(copy, job.flops / _flops_a_microsecond())
    yield Row("large kernels, to memcpy or a matrix product", name, str(job), large.microseconds, limit)
    yield from _in_half("large in half, to float", job, large)
    for number, (axis, grown, growth) in enumerate(tenfold(job)):
        cost, case = _cost(grown), f"{axis}, from {job}"
        # A copy slows down too as it outgrows a cache, and a kernel may lose as much.
        limit = growth * large.microseconds + max(0, _memcpy(grown) - growth * copy)
        yield Row("tenfold, to time in proportion", name, case, cost.microseconds, limit)
        yield Row(
            "tenfold, to memory in proportion", name, case, cost.kibibytes, growth * large.kibibytes, "KiB"
        )
        if number == 0:
            yield from _in_half("tenfold in half, to float", grown, cost)


def _in_half(axis: str, job: Job, in_float: _Cost) -> Iterator[Row]:
    if half := halved(job):
        yield Row(axis, job.operator.full_name, str(half), _cost(half).microseconds, in_float.microseconds)


def _of_operator(seed: int, name: str) -> list[Row]:
    return list(_rows(name, seed))


def _as_a_runner() -> None:
    allocator.keep_freed_buffers()
    threads.start(1)


def rows(names: Sequence[str], seed: int) -> Iterator[Row]:
    """They run in a fresh process, as BLAS and Numba read their settings once."""
    names = [name for name in names if not catalog.find(name).uses_float_status]  # Those have one size.
    with (
        cache_folders.folder() as folder,
        mock.patch.dict(os.environ, {cache_folders.VARIABLE: str(folder), "OPENBLAS_NUM_THREADS": "1"}),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _as_a_runner) as process,
    ):
        for found in process.map(partial(_of_operator, seed), names):
            yield from found
