"""BallQuery and ThreeNN, as searches in a k-d tree."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import point_tree
from mlupool_devices.kernels.geometry.cuboids import Point
from mlupool_devices.kernels.geometry.point_tree import LEAF, Trees
from mlupool_devices.kernels.jit import F3, I3, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.point_clouds.neighbours import BallQuery, ThreeNNForward

Shell = tuple[Point, np.float32, np.float32]
"""A centre, and the squares of the inner and the outer radius."""

_NO_NEIGHBOUR = 0x7F800000 << 32
"""The rank of index 0 at an infinite distance."""


@inlined
def _squared_distance(a: Point, b: Point) -> np.float32:
    x, y, z = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return x * x + y * y + z * z


@inlined
def _reaches(shell: Shell, point: Point) -> bool:
    return bool(_squared_distance(shell[0], point) <= shell[2])


@inlined
def _holds(shell: Shell, point: Point) -> bool:
    centre, inner, outer = shell
    distance = _squared_distance(centre, point)
    return bool((distance == 0) | (distance >= inner) & (distance < outer))


_earliest_in_shell = point_tree.earliest_search(_reaches, _holds)


@kernel(BallQuery)
def ball_query(call: BallQuery, new_xyz: Array, xyz: Array, idx: Array) -> None:
    trees = point_tree.build(xyz, new_xyz.shape[1])
    inner, outer = np.float32(call.min_radius) ** 2, np.float32(call.max_radius) ** 2
    balls = new_xyz.size // 3
    spread(_balls, balls, 5000 * balls, trees, new_xyz, inner, outer, idx)


@compiled
def _balls(
    start: int, stop: int, trees: Trees, centres: F3, inner: np.float32, outer: np.float32, idx: I3
) -> None:
    marks, found = point_tree.new_marks(trees), np.empty(idx.shape[2], np.int32)
    for ball in range(start, stop):
        cloud, m = divmod(ball, centres.shape[1])
        centre = centres[cloud, m, 0], centres[cloud, m, 1], centres[cloud, m, 2]
        count = _earliest_in_shell(trees, cloud, (centre, inner, outer), marks, found)
        for k in range(len(found) if count else 0):
            idx[cloud, m, k] = found[k if k < count else 0]


@kernel(ThreeNNForward)
def three_nn(call: ThreeNNForward, unknown: Array, known: Array, dist2: Array, idx: Array) -> None:
    trees = point_tree.build(known, unknown.shape[1])
    searches = unknown.size // 3
    spread(_three_nearest, searches, 2000 * searches, trees, unknown, dist2, idx)


@inlined
def _rank(a: Point, b: Point, index: int) -> int:
    """One number that sorts by distance and then by index. NaN comes after infinity."""
    bits = np.float32(_squared_distance(a, b)).view(np.int32) & 0x7FFFFFFF
    return int(bits << 32 | np.uint32(index))


@inlined
def _distance_and_index(rank: int) -> tuple[np.float32, np.int32]:
    return np.int32(rank >> 32).view(np.float32), np.int32(rank)


@compiled
def _three_nearest(start: int, stop: int, trees: Trees, unknown: F3, dist2: F3, idx: I3) -> None:
    """A node's bound is the `_rank` of its closest position and its least index, so even ties are pruned."""
    points, indices, bounds, earliest = trees
    leaves = points.shape[1]
    postponed = np.empty((point_tree.MAX_DEPTH, 2), np.int64)
    for search in range(start, stop):
        cloud, n = divmod(search, unknown.shape[1])
        here = unknown[cloud, n, 0], unknown[cloud, n, 1], unknown[cloud, n, 2]
        first = second = third = _NO_NEIGHBOUR
        postponed[0, 0], postponed[0, 1], waiting = 1, 0, 1
        while waiting:
            waiting -= 1
            node, rank = postponed[waiting, 0], postponed[waiting, 1]
            while rank < third and node < leaves:
                left, right = np.uint32(2 * node), np.uint32(2 * node + 1)
                of_left = _rank(here, point_tree.closest_in(bounds, cloud, left, here), earliest[cloud, left])
                of_right = _rank(
                    here, point_tree.closest_in(bounds, cloud, right, here), earliest[cloud, right]
                )
                node, rank = 2 * node + (of_right < of_left), min(of_left, of_right)
                postponed[waiting, 0], postponed[waiting, 1] = node ^ 1, max(of_left, of_right)
                waiting += 1
            if rank >= third:
                continue
            leaf, near, farthest = np.uint32(node - leaves), np.uint32(0), _distance_and_index(third)[0]
            for k in range(LEAF):
                is_near = _squared_distance(here, point_tree.point_at(points, cloud, leaf, k)) <= farthest
                near = np.uint32(near | np.uint32(is_near) << np.uint32(k))
            while near:
                k = trailing_zeros(near)
                near = np.uint32(near & (near - 1))
                rank = _rank(here, point_tree.point_at(points, cloud, leaf, k), indices[cloud, leaf, k])
                third = min(third, max(second, rank))
                second = min(second, max(first, rank))
                first = min(first, rank)
        for k, rank in enumerate((first, second, third)):
            dist2[cloud, n, k], idx[cloud, n, k] = _distance_and_index(rank)
