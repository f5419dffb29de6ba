"""The limit of a launch through the runner: its kernel, called in this process with a runner's threads."""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import numpy as np

from benchmarks.harness import CORES
from benchmarks.stretching import Job
from benchmarks.transport.workloads import Case, runner_jobs, take
from mlupool_devices.compiling import cache_folders
from mlupool_devices.kernels import binding, threads
from mlupool_proto.host import allocator


def case(job: Job) -> Case:
    specs, room = job.call.specs, 2 << 20
    memory = mmap.mmap(-1, room * len(specs))
    offsets = dict(zip(specs, range(0, len(memory), room), strict=True))
    arrays = {name: binding.view(memory, specs[name], offset) for name, offset in offsets.items()}
    for name, array in job.arrays.items():
        np.copyto(arrays[name], array)
    for module in binding.modules_for(job.call):
        import_module(module)
    kernel = binding.bind(job.call, memory, list(offsets.values()))
    output = next(array for name, array in arrays.items() if name not in job.arrays)

    def run(count: int) -> None:
        for _ in range(count):
            kernel()

    return Case("bound once", run, lambda: take(output))


@contextmanager
def connect() -> Iterator[dict[str, list[Case]]]:
    with cache_folders.folder() as folder:
        os.environ[cache_folders.VARIABLE] = str(folder)
        allocator.keep_freed_buffers()
        threads.start(CORES)
        yield {key: [case(job)] for key, job in runner_jobs().items()}
