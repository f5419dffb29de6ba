"""BoxIouRotated. The exact overlap is computed only for pairs whose axis-aligned bounds touch."""

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import box_tree, quadrilaterals, upright_boxes
from mlupool_devices.kernels.geometry.box_tree import BoxTree
from mlupool_devices.kernels.jit import D2, F1, F2, compiled
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.boxes.box_iou_rotated import BoxIouRotated


@kernel(BoxIouRotated)
def box_iou_rotated(call: BoxIouRotated, bbox1: Array, bbox2: Array, ious: Array) -> None:
    over_first = call.mode == 1
    if call.aligned:
        spread(_pairs, len(ious), 1000 * len(ious), bbox1, bbox2, over_first, call.loose_corners, ious)
        return
    first = quadrilaterals.loosened(quadrilaterals.from_rotated(bbox1), call.loose_corners)
    second = quadrilaterals.loosened(quadrilaterals.from_rotated(bbox2), call.loose_corners)
    tree = box_tree.build(quadrilaterals.upright_bounds(second))
    reach = quadrilaterals.upright_bounds(first)
    spread(_matrix, len(ious), 40 * ious.size, first, reach, second, tree, over_first, ious)


@compiled
def _pairs(
    start: int, stop: int, bbox1: F2, bbox2: F2, over_first: bool, loose_corners: bool, ious: F1
) -> None:
    for block in range(start, stop, 1024):
        end = min(block + 1024, stop)
        first = quadrilaterals.loosened(quadrilaterals.from_rotated(bbox1[block:end]), loose_corners)
        second = quadrilaterals.loosened(quadrilaterals.from_rotated(bbox2[block:end]), loose_corners)
        for i in range(end - block):
            ious[block + i] = quadrilaterals.overlap(first, i, second, i, over_first)


@compiled
def _matrix(
    start: int, stop: int, first: D2, reach: F2, second: D2, tree: BoxTree, over_first: bool, ious: F2
) -> None:
    order, _, boxes, leaves, branches = tree
    near = box_tree.new_list(boxes)
    for i in range(start, stop):
        ious[i] = 0
        for k in range(box_tree.boxes_near(boxes, leaves, branches, upright_boxes.in_column(reach, i), near)):
            j = order[near[k]]
            ious[i, j] = quadrilaterals.overlap(first, i, second, j, over_first)
