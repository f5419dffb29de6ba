"""The workloads and their data, the same for every system."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from benchmarks.stretching import Job
from benchmarks.transport import references
from mlupool_proto.libraries import catalog

Floats = NDArray[np.float32]
Shape = tuple[int, ...]

ELEMENTS = 1024
BULK_MIB = 64
MIB_ELEMENTS = 1 << 18
PAIRS = 12_000
INPUTS: Floats = np.random.default_rng(0).standard_normal((100, ELEMENTS), dtype=np.float32)
SHAPES: list[Shape] = [(1 << bits, ELEMENTS >> bits) for bits in range(10)]
# Each pair of buffer and shape once; neighbours share neither.
ROTATION = [(i % len(INPUTS), (i + i // len(INPUTS)) % len(SHAPES)) for i in range(len(INPUTS) * len(SHAPES))]


@cache
def bulk() -> Floats:
    """The array to copy up and down, aligned so that TensorFlow can wrap it without a copy."""
    size = BULK_MIB << 18
    padded = np.random.default_rng(1).random(size + 16, dtype=np.float32)
    start = -padded.ctypes.data % 64 // padded.itemsize
    return padded[start : start + size]


def _shapes(rank: int, room: int) -> Iterator[Shape]:
    if rank == 0:
        yield ()
        return
    for first in range(1, room + 1):
        for rest in _shapes(rank - 1, room // first):
            yield (first, *rest)


@cache
def _unused_shapes() -> tuple[list[Shape], list[Shape]]:
    shapes = list(_shapes(4, ELEMENTS))
    random.Random(0).shuffle(shapes)
    return [s for s in shapes if math.prod(s) < ELEMENTS], [s for s in shapes if math.prod(s) == ELEMENTS]


def new_shapes(count: int) -> list[Shape]:
    """Takes shapes that this process has never used. The last fills a buffer, so all of it can be checked."""
    partial, full = _unused_shapes()
    return [*(partial.pop() for _ in range(count - 1)), full.pop()]


@cache
def runner_jobs() -> dict[str, Job]:
    """Launches that are too large for the device's own process, by workload."""
    large = Job(catalog.find("abs"), {"S": (MIB_ELEMENTS,)}, 0)
    large.arrays["x"] *= -1
    return {"runner-abs": large, "runner-nms": Job(catalog.find("nms"), {"N": 300}, 0)}


def _kept_boxes() -> NDArray[np.int32]:
    """What the NMS of `runner_jobs` writes into an output of zeros."""
    arrays = runner_jobs()["runner-nms"].arrays
    kept = references.nms(arrays["boxes"], arrays["confidence"], 0.5)
    return np.pad(kept, (0, len(arrays["boxes"]) - len(kept)))


def take(output: Floats) -> Floats:
    """Copies the array, and clears it."""
    result = output.copy()
    output.fill(0)
    return result


@dataclass(frozen=True)
class Case:
    """One way for a system to do a workload."""

    name: str
    run: Callable[[int], object]
    """Does that many operations, and returns when the server has finished them all."""
    collect: Callable[[], Floats]
    """Returns the last run's output and clears it, so that a run which does nothing cannot pass."""


@dataclass(frozen=True)
class Workload:
    title: str
    unit: str
    expected: Callable[[], Floats]
    step: int = 1
    """Every run is a multiple of this many operations."""
    limit: int = 100_000
    """The most operations in the warm-up, and again in the timed run."""
    warm_up: float = 0.3

    def in_unit(self, seconds: float) -> float:
        """Converts the time of one operation."""
        return {"/s": 1 / seconds, "MiB/s": 2 * BULK_MIB / seconds, "µs": 1e6 * seconds}[self.unit]


def _first() -> Floats:
    return np.abs(INPUTS[0])


def _loop(title: str, expected: Floats, step: int = len(ROTATION)) -> Workload:
    return Workload(title, "/s", lambda: np.abs(expected), step, limit=5_000_000)


WORKLOADS = {
    "pipelined": _loop("pipelined, best case", INPUTS),
    "malloc": _loop("a malloc and free in each 1,000", INPUTS),
    "large": _loop("a launch of 1 MiB in each 1,000", np.append(INPUTS, np.resize(INPUTS, MIB_ELEMENTS))),
    "pairs": _loop("12,000 pairs of pointers, each in one shape", INPUTS, PAIRS),
    "pairs-shapes": _loop("12,000 pairs of pointers, each in all 10 shapes", INPUTS, PAIRS * len(SHAPES)),
    "arrays": _loop("the NumPy API on device arrays", INPUTS[-1]),
    # There are about 90,000 shapes to take.
    "new-shape": Workload("pipelined, new shapes", "/s", _first, step=250, limit=40_000),
    "wait": Workload("launch and wait", "µs", _first, step=20),
    "runner-abs": Workload("Abs of 1 MiB", "µs", lambda: -runner_jobs()["runner-abs"].arrays["x"], step=20),
    "runner-nms": Workload("NMS of 300 boxes", "µs", _kept_boxes, step=20),
    "4kib": Workload("4 KiB in and out", "µs", _first, step=20, warm_up=0.8),
    "64mib": Workload("64 MiB up and down", "MiB/s", bulk, limit=200),
}
