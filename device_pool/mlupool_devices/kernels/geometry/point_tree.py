"""A k-d tree over each cloud of a batch, which finds the points near a position without testing the rest.

Every split is at a median, so neither clusters nor outliers unbalance it. Nodes are numbered as in a heap: the root is
1, the children of `n` are `2 * n` and `2 * n + 1`, and the later half are the leaves. A tree is a private copy, and no
search's result depends on its shape.
"""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
from numba import typeof
from numba.cpython.unsafe.numbers import trailing_zeros

from mlupool_devices.kernels.geometry.cuboids import Point
from mlupool_devices.kernels.jit import F3, F4, I1, I2, I3, L1, L2, compiled, inlined
from mlupool_devices.kernels.threads import spread

LEAF = 32
"""The places in a leaf: enough for loops over them to be vectorized."""
MAX_DEPTH = 32

_NO_POINT = 2**31 - 1
_FEW_SEARCHES = 32
_SAMPLES = 16


class _Trees(NamedTuple):
    points: F4
    """By cloud, leaf, axis and place. Spare places hold NaN."""
    indices: I3
    """By cloud, leaf and place."""
    bounds: F3
    """By cloud and node: the least x, y and z below it, then the greatest."""
    earliest: I2
    """By cloud and node: the least index below it."""


def _allocate(clouds: int, leaves: int) -> _Trees:
    return _Trees(
        np.empty((clouds, leaves, 3, LEAF), np.float32),
        np.empty((clouds, leaves, LEAF), np.int32),
        np.empty((clouds, 2 * leaves, 6), np.float32),
        np.empty((clouds, 2 * leaves), np.int32),
    )


Trees = Annotated[_Trees, typeof(_allocate(1, 1))]


def build(clouds: F3, searches: int) -> Trees:
    """Builds a tree for each cloud. With only a few `searches` in each, splitting does not pay, and is skipped."""
    count = clouds.shape[1]
    depth = (max(count - 1, 0) // LEAF).bit_length()
    places = -(-count >> depth) << depth
    trees = _allocate(len(clouds), 1 << depth)

    def build_some(start: int, stop: int) -> None:
        keys = np.empty((stop - start, places), np.int64)
        keys[:] = np.arange(places)
        for level in range(depth if searches > _FEW_SEARCHES else 0):
            size = places >> level
            _key_by_widest_axis(clouds[start:stop], keys, size)
            keys.reshape(-1, size).partition(size // 2)
        _pack(start, clouds, keys, trees)

    spread(build_some, len(clouds), 200 * len(clouds) * count)
    return trees


@inlined
def _index_in(key: int) -> int:
    return key & _NO_POINT


@inlined
def _sortable(value: np.float32) -> int:
    bits = int(np.float32(value).view(np.int32))
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


@inlined
def _extent_along(clouds: F3, cloud: int, axis: int, keys: L1) -> np.float32:
    """The spread of the points along an axis, estimated from a sample so that most outliers are missed."""
    low, high = np.float32(np.inf), np.float32(-np.inf)
    for sample in range(_SAMPLES):
        index = min(_index_in(keys[sample * len(keys) // _SAMPLES]), clouds.shape[1] - 1)
        value = clouds[cloud, index, axis]
        low = value if value < low else low
        high = value if value > high else high
    return high - low


@compiled
def _key_by_widest_axis(clouds: F3, keys: L2, size: int) -> None:
    """Makes each run of `size` keys sort along its widest axis: a coordinate above, and the point's index below."""
    last = clouds.shape[1] - 1
    for cloud in range(len(clouds)):
        for first in range(0, keys.shape[1], size):
            run = keys[cloud, first : first + size]
            widest, width = 0, np.float32(0)
            for axis in range(3):
                extent = _extent_along(clouds, cloud, axis, run)
                if extent > width:
                    widest, width = axis, extent
            for k in range(size):
                index = _index_in(run[k])
                run[k] = _sortable(clouds[cloud, np.uint32(min(index, last)), widest]) << 32 | index


@compiled
def _pack(start: int, clouds: F3, keys: L2, trees: Trees) -> None:
    points, indices, bounds, earliest = trees
    leaves = points.shape[1]
    size = keys.shape[1] // leaves
    for cloud in range(start, start + len(keys)):
        for leaf in range(leaves):
            node, least = leaves + leaf, _NO_POINT
            for k in range(LEAF):
                index = _index_in(keys[cloud - start, leaf * size + k]) if k < size else _NO_POINT
                indices[cloud, leaf, k], least = index, min(least, index)
                for axis in range(3):
                    points[cloud, leaf, axis, k] = (
                        clouds[cloud, index, axis] if index < clouds.shape[1] else np.float32(np.nan)
                    )
            earliest[cloud, node] = least
            for axis in range(3):
                low, high = np.float32(np.inf), np.float32(-np.inf)
                for k in range(size):
                    value = points[cloud, leaf, axis, k]
                    low = value if value < low else low
                    high = value if value > high else high
                bounds[cloud, node, axis], bounds[cloud, node, axis + 3] = low, high
        for node in range(leaves - 1, 0, -1):
            left, right = 2 * node, 2 * node + 1
            earliest[cloud, node] = min(earliest[cloud, left], earliest[cloud, right])
            for axis in range(3):
                bounds[cloud, node, axis] = min(bounds[cloud, left, axis], bounds[cloud, right, axis])
                far = axis + 3
                bounds[cloud, node, far] = max(bounds[cloud, left, far], bounds[cloud, right, far])


@inlined
def point_at(points: F4, cloud: int, leaf: np.uint32, place: int) -> Point:
    return points[cloud, leaf, 0, place], points[cloud, leaf, 1, place], points[cloud, leaf, 2, place]


@inlined
def _clamp(value: np.float32, low: np.float32, high: np.float32) -> np.float32:
    value = value if value > low else low
    return value if value < high else high


@inlined
def closest_in(bounds: F3, cloud: int, node: np.uint32, to: Point) -> Point:
    """The place in a node's bounds that is closest to a point, along every axis."""
    return (
        _clamp(to[0], bounds[cloud, node, 0], bounds[cloud, node, 3]),
        _clamp(to[1], bounds[cloud, node, 1], bounds[cloud, node, 4]),
        _clamp(to[2], bounds[cloud, node, 2], bounds[cloud, node, 5]),
    )


@inlined
def new_marks(trees: Trees) -> L1:
    """An empty two-level bitset of indices: a bit for each index, and then a bit for each word that is not 0."""
    words = trees.indices.shape[1] * LEAF // 64 + 1
    return np.zeros(words + words // 64 + 1, np.int64)


@inlined
def _mark(marks: L1, words: int, index: np.uint32) -> None:
    marks[index >> 6] |= 1 << (index & 63)
    marks[np.uint32(words + (index >> 12))] |= 1 << (index >> 6 & 63)


@inlined
def _drain(marks: L1, words: int, limit: int, found: I1) -> int:
    """Empties the bitset, whose indices are below `limit`. Puts the least in `found`, and returns how many fitted."""
    count = 0
    for group in range((limit + 4095) >> 12):
        used, marks[words + group] = marks[words + group], 0
        while used:
            word = np.uint32(64 * group + trailing_zeros(used))
            used &= used - 1
            bits, marks[word] = marks[word], 0
            while bits and count < len(found):
                found[np.uint32(count)] = 64 * word + trailing_zeros(bits)
                bits &= bits - 1
                count += 1
    return count


def earliest_search(
    reaches: Callable[[Any, Point], bool], holds: Callable[[Any, Point], bool]
) -> Callable[[Trees, int, Any, L1, I1], int]:
    """Makes a search for the lowest-numbered points in one kind of region: a tuple that begins with its centre.

    `holds` tests a point. `reaches` prunes nodes, so it must accept any position that is, along every axis, at least as
    close to the centre as a point that is held.
    """

    @inlined
    def search(trees: Trees, cloud: int, region: Any, marks: L1, found: I1) -> int:
        """Lists as many indices as fit in `found`, rising, and returns how many. `found` must be private."""
        points, indices, bounds, earliest = trees
        leaves = points.shape[1]
        words = leaves * LEAF // 64 + 1
        count, limit = 0, leaves * LEAF  # Once the list is full, no index from `limit` on can get in.
        node = 1
        while node:
            at = np.uint32(node)
            if earliest[cloud, at] < limit and reaches(region, closest_in(bounds, cloud, at, region[0])):
                if node < leaves:
                    node *= 2
                    continue
                leaf, held = np.uint32(node - leaves), np.uint32(0)
                for k in range(LEAF):
                    inside = holds(region, point_at(points, cloud, leaf, k))
                    inside &= indices[cloud, leaf, k] <= np.int32(limit - 1)
                    held = np.uint32(held | np.uint32(inside) << np.uint32(k))
                while held:
                    _mark(marks, words, np.uint32(indices[cloud, leaf, trailing_zeros(held)]))
                    held = np.uint32(held & (held - 1))
                    count += 1
                if count > 2 * len(found) + LEAF:
                    count = _drain(marks, words, limit, found)
                    limit = found[-1] + 1
                    for k in range(count):
                        _mark(marks, words, np.uint32(found[k]))
            node >>= trailing_zeros(node + 1)  # Up to the nearest left child, or past the root.
            node += node > 0
        return _drain(marks, words, limit, found)

    return search
