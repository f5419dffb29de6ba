"""The five workloads and their data, the same for every system."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Shape = tuple[int, ...]

ELEMENTS = 1024
BULK_MIB = 64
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


def take(output: Floats) -> Floats:
    """Its contents, which it then loses."""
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
    warm_up: float = 0.5


def _first() -> Floats:
    return np.abs(INPUTS[0])


WORKLOADS = {
    "pipelined": Workload(
        "pipelined launches", "/s", lambda: np.abs(INPUTS), step=len(ROTATION), limit=5_000_000
    ),
    # There are about 90,000 shapes to take.
    "new-shape": Workload("pipelined, new shapes", "/s", _first, step=250, limit=40_000),
    "wait": Workload("launch and wait", "µs", _first, step=20),
    "4kib": Workload("4 KiB in and out", "µs", _first, step=20, warm_up=1.2),
    "64mib": Workload("64 MiB up and down", "MiB/s", bulk, limit=200),
}
