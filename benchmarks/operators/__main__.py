"""Times each operator beside its peers, with equal threads, at a real model's size and at a small one."""

import argparse
import os
import sys
import timeit
from importlib import metadata
from statistics import geometric_mean

import numpy as np
import torch

import mlupool
from benchmarks.operators.jobs import Benchmark, every_benchmark
from benchmarks.operators.timing import Timing, measure
from benchmarks.tables import Row, table, verdict

_GEOMETRIC = ("boxes", "regions", "feature_maps", "point_clouds")
_HEADER = ["operator", "model size", "ms", "fastest peer", "ms", "ratio", "target", "small: µs", "peer's"]


def _fastest(timing: Timing) -> tuple[str, float]:
    return min(timing.peers.items(), key=lambda item: item[1])


def _row(one: Benchmark, size: str, large: Timing, small: Timing) -> Row:
    peer, seconds = _fastest(large)
    is_mluop = "." not in one.operator
    ratio, least = seconds / large.ours, 2 if is_mluop and not one.limit else 0.9
    limit = f" ({one.limit}, {large.bytes / seconds / 1e9:.0f} GB/s)" if one.limit and is_mluop else ""
    return [
        one.operator,
        size,
        f"{1e3 * large.ours:.2f}",
        peer + limit,
        f"{1e3 * seconds:.2f}",
        f"{ratio:.1f}x",
        f"{least}x {verdict(ratio >= least)}",
        f"{1e6 * small.ours:.0f}",
        f"{1e6 * _fastest(small)[1]:.0f}",
    ]


def _copy_rate() -> float:
    source = torch.from_numpy(np.ones(1 << 25, np.float32))
    target = source.clone()
    return 2 * source.nbytes / min(timeit.repeat(lambda: target.copy_(source), number=1, repeat=5))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.operators", description=__doc__)
    parser.add_argument("names", nargs="*", help="operators, families or other libraries; default: all")
    parser.add_argument("--rounds", type=int, default=3, help="default: 3")
    options = parser.parse_args()
    chosen = [
        one
        for one in every_benchmark()
        if not options.names or {one.family, one.operator, one.operator.partition(".")[0]} & {*options.names}
    ]

    threads = len(os.sched_getaffinity(0))
    torch.set_num_threads(threads)
    os.environ.pop("MLUPOOL_ADDRESS", None)  # The embedded server also takes every core.
    rows, ratios = [], []
    with mlupool.connect() as pool:
        for one in chosen:
            print(one.operator, file=sys.stderr)
            job = one.make(True)
            large = measure(pool, one.operator, job, options.rounds)
            small = measure(pool, one.operator, one.make(False), options.rounds)
            rows.append(_row(one, job.size, large, small))
            if one.family in _GEOMETRIC:
                ratios.append(_fastest(large)[1] / large.ours)

    versions = ", ".join(
        f"{name} {metadata.version(name)}" for name in ("torch", "torchvision", "mmcv", "scipy")
    )
    print(f"{threads} threads; {versions}. A plain copy reads and writes {_copy_rate() / 1e9:.0f} GB/s.\n")
    print(table(_HEADER, rows))
    if ratios:
        mean, low = geometric_mean(ratios), sum(ratio < 2 for ratio in ratios)
        print(
            f"\nBoxes, regions, feature maps and point clouds: geometric mean {mean:.1f}x, "
            f"10x {verdict(mean >= 10)}; {low} of {len(ratios)} under 2x, none {verdict(not low)}."
        )


if __name__ == "__main__":
    main()
