"""What launches cost before and after their context has begun to use its float status."""

import os
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import mlupool
from benchmarks.tables import table

_ROUNDS = 15
_STEPS = {
    "Abs of 6.4 M floats": (np.float32, 32 * 64 * 56 * 56, 1),
    "Abs of 6.4 M halves": (np.float16, 32 * 64 * 56 * 56, 1),
    "1,000 Abs of 1,024 floats": (np.float32, 1024, 1000),
}


def _seconds(pool: mlupool.Pool, launch: Callable[[], object], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        launch()
    pool.sync()
    return time.perf_counter() - start


def main() -> None:
    os.environ.pop("MLUPOOL_ADDRESS", None)
    with mlupool.connect() as plain, mlupool.connect() as watched:
        watched.ascend.alloc_float_status()
        rows = []
        for name, (dtype, size, count) in _STEPS.items():
            steps = [
                partial(_seconds, pool, partial(pool.ops.abs, pool.to_device(np.ones(size, dtype))), count)
                for pool in (plain, watched)
            ]
            off, on = np.median([[step() for step in steps] for _ in range(_ROUNDS)], axis=0)
            rows.append([name, f"{1e3 * off:.2f}", f"{1e3 * on:.2f}", f"{on / off:.2f}x"])
    print(table(["step", "unused (ms)", "in use (ms)", "slowdown"], rows))


if __name__ == "__main__":
    main()
