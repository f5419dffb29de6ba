"""The limit of a copy: one thread moves the bytes to another buffer and back."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from benchmarks.transport.workloads import Case, Floats, bulk, take


@contextmanager
def connect() -> Iterator[dict[str, list[Case]]]:
    source, device, target = bulk(), np.zeros_like(bulk()), np.zeros_like(bulk())

    def run(count: int) -> None:
        for _ in range(count):
            np.copyto(device, source)
            np.copyto(target, device)

    def collect() -> Floats:
        device.fill(0)
        return take(target)

    yield {"64mib": [Case("NumPy", run, collect)]}
