"""Combines the rows that share a label. One thread takes each group, in row order, so threads change no sum.

A thread takes its rows as they lie in memory, which is several times quicker than taking them group by group.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlupool_devices.kernels import threads
from mlupool_devices.kernels.jit import F2, I1, compiled, inlined
from mlupool_devices.kernels.simd.addresses import fetch_row

_SAMPLES = 1000
_ROWS_AHEAD = 8


def spread_groups(function: Callable[..., None], labels: I1, cost: int, *arguments: Any) -> None:
    """Calls `function(members, labels, *arguments)` on each thread. `members` lists the rows of some whole groups.

    The labels must be private. A row with the label -1 is in no group.
    """
    edges = [0, 2**31 - 1]
    if cost >= threads.WORTH_SHARING and len(sample := labels[:: len(labels) // _SAMPLES + 1]):
        sample = np.sort(sample[sample >= 0])
        edges[1:1] = [part[0] for part in np.array_split(sample, threads.count())[1:] if len(part)]

    def own(start: int, stop: int) -> None:
        function(_members(labels, edges[start], edges[stop]), labels, *arguments)

    threads.spread(own, len(edges) - 1, cost)


@compiled
def _members(labels: I1, low: int, high: int) -> I1:
    span, count = np.uint32(high - low), 0
    for row in range(len(labels)):
        count += bool(np.uint32(labels[row] - low) < span)
    members, count = np.empty(count + 1, np.int32), 0
    for row in range(len(labels)):
        members[np.uint64(count)] = row
        count += bool(np.uint32(labels[row] - low) < span)
    return members[:count]


@inlined
def coming(members: I1, k: int) -> np.uint32:
    """The row to fetch while working on `members[k]`."""
    return np.uint32(members[np.uint64(min(k + _ROWS_AHEAD, len(members) - 1))])


def combine(rows: F2, labels: I1, results: F2, *, largest: bool) -> None:
    """Adds each row to `results[label]` or, with `largest`, keeps the maxima there and ignores NaN."""
    spread_groups(_combine, labels, rows.nbytes + 50 * len(rows), rows, largest, results)


@compiled
def _combine(members: I1, labels: I1, rows: F2, largest: bool, results: F2) -> None:
    for k in range(len(members)):
        later = coming(members, k)
        fetch_row(rows, later)
        fetch_row(results, labels[later])
        row = np.uint32(members[k])
        at = np.uint32(labels[row])
        for c in range(rows.shape[1]):
            old, new = results[at, c], rows[row, c]
            results[at, c] = (new if new > old else old) if largest else old + new
