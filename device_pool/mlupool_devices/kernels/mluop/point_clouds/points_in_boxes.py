"""PointsInBoxes. Tests a k-d tree's leaf of points at a time, against the boxes whose bounds touch it."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mlupool_devices.kernels.algorithms.elements import clear
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import box_tree, cuboids, point_tree
from mlupool_devices.kernels.geometry.point_tree import LEAF, Trees
from mlupool_devices.kernels.jit import F2, I1, U2, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.point_clouds.points_in_boxes import PointsInBoxes

_MARGIN = 1e-5
_NO_BOX = np.uint32(2**32 - 1)
"""Above every box's number, and -1 as an int32."""
_BOXES_IN_A_SEARCH = 6
"""So many tests of every point take as long as one search of an unsorted tree."""
_NO_INDICES, _NO_FLAGS = np.empty(0, np.int32), np.empty((0, 0), np.uint8)


@kernel(PointsInBoxes)
def points_in_boxes(call: PointsInBoxes, points: Array, boxes: Array, points_indices: Array) -> None:
    trees = point_tree.build(points, boxes.shape[1] // _BOXES_IN_A_SEARCH)
    leaves, cost = trees.points.shape[1], points.shape[1] * (20 + 2 * min(boxes.shape[1], 100))
    if call.every_box:
        clear(points_indices)
    for cloud, result in enumerate(points_indices):
        tree = box_tree.build(_planes(boxes[cloud], call.from_bottom))
        results = (_NO_INDICES, result.view(np.uint8)) if call.every_box else (result, _NO_FLAGS)
        spread(_find_boxes, leaves, cost, trees, cloud, tree, call.vendor, *results)


@compiled
def _planes(boxes: F2, from_bottom: bool) -> F2:
    """Each box's outline, and then its cuboid."""
    planes = np.empty((14, len(boxes)), np.float32)
    for m in range(len(boxes)):
        centre, half, cos, sin, reach, _ = cuboids.cuboid(
            boxes[m], from_bottom, 0.0 if from_bottom else _MARGIN, False
        )
        outline = centre[0] - reach[0], centre[1] - reach[1], centre[0] + reach[0], centre[1] + reach[1]
        for plane, value in enumerate((*outline, *centre, *half, cos, sin, *reach)):
            planes[plane, m] = value
    return planes


@inlined
def _cuboid_at(planes: F2, at: np.uint64, vendor: bool) -> cuboids.Cuboid:
    centre, half = (
        (planes[4, at], planes[5, at], planes[6, at]),
        (planes[7, at], planes[8, at], planes[9, at]),
    )
    reach = planes[12, at], planes[13, at]
    return cuboids.Cuboid(centre, half, planes[10, at], planes[11, at], reach, vendor)


@compiled
def _find_boxes(
    start: int,
    stop: int,
    trees: Trees,
    cloud: int,
    boxes: box_tree.BoxTree,
    vendor: bool,
    result: I1,
    flags: U2,
) -> None:
    """Writes each point's first box to `result`, or if that is empty, marks all its boxes in `flags`."""
    order, _, planes, leaves, branches = boxes
    points, indices, bounds, _ = trees
    near, firsts = box_tree.new_list(planes), np.empty(LEAF, np.uint32)
    for leaf in range(start, stop):
        around = bounds[cloud, points.shape[1] + leaf]
        outline = around[0], around[1], around[3], around[4]
        firsts.fill(_NO_BOX)
        for n in range(box_tree.boxes_near(planes, leaves, branches, outline, near)):
            at = np.uint64(near[n])
            box, number = _cuboid_at(planes, at, vendor), np.uint32(order[at])
            if len(result):
                for k in range(LEAF):
                    inside = cuboids.holds(box, point_tree.point_at(points, cloud, np.uint32(leaf), k))
                    firsts[k] = min(firsts[k], number if inside else _NO_BOX)
                continue
            held = np.uint32(0)
            for k in range(LEAF):
                inside = cuboids.holds(box, point_tree.point_at(points, cloud, np.uint32(leaf), k))
                held = np.uint32(held | np.uint32(inside) << np.uint32(k))
            while held:
                index = indices[cloud, leaf, trailing_zeros(held)]
                held = np.uint32(held & (held - 1))
                if index < len(flags):
                    flags[index, number] = 1
        for k in range(LEAF):
            if indices[cloud, leaf, k] < len(result):
                result[indices[cloud, leaf, k]] = firsts[k]
