"""A packed R-tree of axis-aligned boxes, which finds the boxes near a given one without testing the rest.

Boxes are stored as *planes*: a row of all their x1, a row of all their y1, and so on.
"""

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mlupool_devices.kernels.geometry.upright_boxes import Box
from mlupool_devices.kernels.jit import F2, L1, compiled, inlined

LEAF = 32
"""The boxes in a leaf, and the leaves in a branch: enough for loops over them to be vectorized."""

# With fewer boxes, sorting costs more than it saves.
_WORTH_SORTING = 8 * LEAF


class BoxTree(NamedTuple):
    order: L1
    """The index of the box at each position. Leaf `k` has the positions from `k * LEAF`."""
    position: L1
    """The inverse of `order`."""
    boxes: F2
    """The planes by position, padded with NaN to whole leaves."""
    leaves: F2
    branches: F2


def build(bounds: F2) -> BoxTree:
    """Builds a tree from planes of x1, y1, x2, y2 and any extras. Sorts into strips along x, and each strip along y."""
    count = bounds.shape[1]
    order = np.arange(count)
    if count > _WORTH_SORTING:
        strip = LEAF * math.ceil(math.sqrt(count / LEAF))
        order = np.argsort(bounds[0] + bounds[2])
        middle = (bounds[1] + bounds[3])[order]
        for start in range(0, count, strip):
            part = slice(start, start + strip)
            order[part] = order[part][np.argsort(middle[part])]
    return BoxTree(order, *_pack(bounds, order))


@inlined
def _whole_runs(planes: int, count: int) -> F2:
    """Allocates planes for `count` boxes, padded with NaN to a multiple of LEAF."""
    result = np.empty((planes, -(-count // LEAF) * LEAF), np.float32)
    for plane in range(planes):
        for k in range(count, result.shape[1]):
            result[plane, k] = np.nan
    return result


@inlined
def _enclose(planes: F2) -> F2:
    """The bounds of each run of LEAF boxes, as padded planes. A box with NaN is ignored, and touches nothing."""
    runs = planes.shape[1] // LEAF
    result = _whole_runs(4, runs)
    for run in range(runs):
        for axis in range(2):
            low, high = np.float32(np.inf), np.float32(-np.inf)
            for k in range(run * LEAF, (run + 1) * LEAF):
                low = planes[axis, k] if planes[axis, k] < low else low
                high = planes[axis + 2, k] if planes[axis + 2, k] > high else high
            result[axis, run], result[axis + 2, run] = low, high
    return result


@compiled
def _pack(bounds: F2, order: L1) -> tuple[L1, F2, F2, F2]:
    position = np.empty(len(order), np.int64)
    boxes = _whole_runs(len(bounds), len(order))
    for k in range(len(order)):
        position[order[k]] = k
        for plane in range(len(bounds)):
            boxes[plane, k] = bounds[plane, order[k]]
    leaves = _enclose(boxes)
    return position, boxes, leaves, _enclose(leaves)


@inlined
def touching(planes: F2, run: int, box: Box) -> int:
    """A bit for each of a run's LEAF boxes that touches `box`."""
    mask = np.uint32(0)
    first = np.uint64(run * LEAF)
    for k in range(LEAF):
        at = first + np.uint64(k)
        in_x = (planes[0, at] <= box[2]) & (planes[2, at] >= box[0])
        in_y = (planes[1, at] <= box[3]) & (planes[3, at] >= box[1])
        mask = np.uint32(mask | np.uint32(in_x & in_y) << k)
    return np.int64(mask).item()


@inlined
def leaves_near(leaves: F2, branches: F2, box: Box, found: L1) -> int:
    """Lists the leaves that `box` touches, and returns how many. `found` has room for every leaf."""
    count = 0
    for run in range(branches.shape[1] // LEAF):
        near_branches = touching(branches, run, box)
        while near_branches:
            branch = run * LEAF + trailing_zeros(near_branches)
            near_branches &= near_branches - 1
            near_leaves = touching(leaves, branch, box)
            while near_leaves:
                found[count] = branch * LEAF + trailing_zeros(near_leaves)
                near_leaves &= near_leaves - 1
                count += 1
    return count


@inlined
def boxes_near(boxes: F2, leaves: F2, branches: F2, box: Box, found: L1) -> int:
    """Lists the positions of the boxes that `box` touches, and returns how many. `found` is from `new_list`."""
    near = found[boxes.shape[1] :]
    count = 0
    for k in range(leaves_near(leaves, branches, box, near)):
        mask = touching(boxes, near[k], box)
        while mask:
            found[count] = near[k] * LEAF + trailing_zeros(mask)
            mask &= mask - 1
            count += 1
    return count


@inlined
def new_list(boxes: F2) -> L1:
    return np.empty(boxes.shape[1] + boxes.shape[1] // LEAF, np.int64)
