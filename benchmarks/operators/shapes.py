"""Each kernel alone, on shapes that it was not tuned to: when large, in half precision, and at ten times the size.

Kernels run on one thread, and are timed by its CPU time. No value is checked: the tests do that.
"""

import mmap
import time
import tracemalloc
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib import import_module
from itertools import accumulate
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks import harness
from benchmarks.stretching import LARGE, Job, halved, sized, tenfold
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


def _ratios(name: str) -> Iterator[tuple[str, float]]:
    """Each comparison's title, and the operator's cost as a multiple of what it is compared with."""
    job = sized(catalog.find(name), LARGE, 0)
    large, copy = _cost(job), _memcpy(job)
    limit = max(copy, job.flops / _flops_a_microsecond())
    yield "large, to memcpy or a matrix product", large.microseconds / limit
    if half := halved(job):
        yield "large in half, to float", _cost(half).microseconds / large.microseconds
    for number, (_, grown, growth) in enumerate(tenfold(job)):
        cost = _cost(grown)
        # A copy slows down too as it outgrows a cache, and a kernel may lose as much.
        limit = growth * large.microseconds + max(0, _memcpy(grown) - growth * copy)
        yield "tenfold, to time in proportion", cost.microseconds / limit
        yield "tenfold, to memory in proportion", cost.kibibytes / (growth * large.kibibytes)
        if number == 0 and (half := halved(grown)):
            yield "tenfold in half, to float", _cost(half).microseconds / cost.microseconds


def measure(names: Sequence[str]) -> dict[str, list[tuple[float, str]]]:
    """Sets this process up as a runner is. For each comparison, gives the ratios and their operators."""
    allocator.keep_freed_buffers()
    threads.start(1)
    found: dict[str, list[tuple[float, str]]] = {}
    for name in names:
        for title, ratio in _ratios(name):
            found.setdefault(title, []).append((ratio, name))
    return found


def run(options: Namespace) -> harness.Blocks:
    names = [
        name
        for name, operator in catalog.every_operator().items()
        if not operator.uses_float_status  # Those have one size.
        and (not options.only or {name, operator.library.name} & {*options.only})
    ]
    with cache_folders.folder() as folder:  # In a child, as BLAS and Numba read their settings once.
        env = {cache_folders.VARIABLE: str(folder), "OPENBLAS_NUM_THREADS": "1"}
        found = harness.in_child(f"{__name__}:measure", names, env=env)
    rows = []
    for title, ratios in found.items():
        worst = ", ".join(f"{name} {ratio:,.1f}x" for ratio, name in sorted(ratios, reverse=True)[:3])
        rows.append([title, str(len(ratios)), f"{median(ratio for ratio, _ in ratios):.2f}x", worst])
    yield "shapes", harness.table(["comparison", "cases", "median", "worst"], rows)
