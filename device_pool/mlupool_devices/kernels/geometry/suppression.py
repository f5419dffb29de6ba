"""Greedy suppression: in the order given, keep a box unless a kept one overlaps it by more than a threshold."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mlupool_devices.kernels.geometry import box_tree, quadrilaterals, upright_boxes
from mlupool_devices.kernels.geometry.box_tree import LEAF, BoxTree
from mlupool_devices.kernels.jit import D2, F1, F2, L1, compiled, inlined

# Far more than the rounding of an IoU in float32.
_SLACK = 1e-4

_LOWEST_FINITE = float(np.finfo(np.float32).min)
_NO_LABELS = np.empty(0, np.float32)
_NO_SHAPES = np.empty((0, quadrilaterals.COLUMNS))


def by_falling_score(scores: F1, lowest: float = _LOWEST_FINITE, most: int | None = None) -> L1:
    """The indices of the `most` best scores from `lowest` up, best first, and of equals the earliest first."""
    keys = np.empty(len(scores), np.int64)
    keys = keys[: _sort_keys(scores, lowest, keys)]
    if most is not None and most < len(keys):
        keys.partition(most)
        keys = keys[:most]
    keys.sort()  # NumPy sorts plain integers with vector instructions.
    keys &= 0xFFFFFFFF
    return keys


def lowest_score(vendor: bool) -> float:
    """The `lowest` for an operator that has no threshold on scores. The vendor drops a score of -inf."""
    return _LOWEST_FINITE if vendor else -np.inf


@compiled
def _sort_keys(scores: F1, lowest: float, keys: L1) -> int:
    count = 0
    for i in range(len(scores)):
        score = scores[i] + np.float32(0)  # Makes -0 equal to 0.
        bits = np.int64(np.float32(score).view(np.int32))
        rising = bits if bits >= 0 else -1 - (bits & 0x7FFFFFFF)
        keys[count] = (-1 - rising) << 32 | i
        count += score >= lowest
    return count


class Suppressor(NamedTuple):
    """Boxes or quadrilaterals, ready to be suppressed in any order."""

    tree: BoxTree
    """The tree's last five planes are each box's x1, y1, x2, y2 and area."""
    shapes: D2
    threshold: float
    offset: float
    labels: F1 = _NO_LABELS
    """If there are labels, a shape suppresses only those with the same label."""

    def suppress(self, candidates: L1, most: int) -> L1:
        if self.threshold < 0:  # Then even boxes that lie apart suppress each other.
            labels = self.labels[candidates] if len(self.labels) else np.zeros(len(candidates[:1]))
            return candidates[np.sort(np.unique(labels, return_index=True, equal_nan=False)[1])[:most]]
        kept = np.empty(min(most, len(candidates)), np.int64)
        count = _keep(self.tree, self.shapes, self.labels, self.threshold, self.offset, candidates, kept)
        return kept[:count]


def of_boxes(corners: F2, threshold: float, offset: float) -> Suppressor:
    """A Suppressor for rows of x1, y1, x2 and y2. `offset` is added to every width and height."""
    planes = _cores_and_boxes(corners, max(threshold, 0), offset)
    return Suppressor(box_tree.build(planes), _NO_SHAPES, threshold, offset)


def of_quadrilaterals(shapes: D2, threshold: float, labels: F1 = _NO_LABELS) -> Suppressor:
    return Suppressor(box_tree.build(quadrilaterals.upright_bounds(shapes)), shapes, threshold, 0, labels)


@compiled
def _cores_and_boxes(corners: F2, threshold: float, offset: float) -> F2:
    """Planes of cores, boxes and areas. A core is a box shrunk by (1 - t) / (1 + t): if IoU > t, two cores touch."""
    share = (1 - threshold) / (1 + threshold) + _SLACK
    planes = np.empty((9, len(corners)), np.float32)
    for i in range(len(corners)):
        box = upright_boxes.in_row(corners, i)
        for axis in range(2):
            low, high = np.float64(box[axis]), np.float64(box[axis + 2])
            side = share * (high - low + offset)
            planes[axis, i], planes[axis + 2, i] = (low + high - side) / 2, (low + high + side) / 2
            planes[axis + 4, i], planes[axis + 6, i] = low, high
        planes[8, i] = upright_boxes.at_least(upright_boxes.area(box, np.float32(offset)), np.float32(0))
    return planes


@inlined
def _crowded(boxes: F2, i: int, leaf: int, threshold: np.float32, offset: np.float32) -> int:
    """A bit for each box of a leaf whose IoU with box `i` is above the threshold. For shapes it is only a bound."""
    box, area = upright_boxes.in_column(boxes, i), boxes[4, i]
    mask = np.uint32(0)
    for lane in range(LEAF):
        j = np.uint64(leaf * LEAF) + np.uint64(lane)
        shared = upright_boxes.intersection(box, upright_boxes.in_column(boxes, j), offset)
        shared = upright_boxes.at_most(shared, upright_boxes.at_most(area, boxes[4, j]))
        mask = np.uint32(mask | np.uint32(shared / (area + boxes[4, j] - shared) > threshold) << lane)
    return np.int64(mask).item()


@compiled
def _keep(
    tree: BoxTree, shapes: D2, labels: F1, threshold: float, offset: float, candidates: L1, kept: L1
) -> int:
    """Fills `kept`, and returns the count. Shapes' exact overlap is computed only if their bounds overlap enough."""
    order, position, planes, leaves, branches = tree
    boxes, limit = planes[-5:], np.float32(threshold * (1 - _SLACK) if len(shapes) else threshold)
    if len(shapes) and shapes[0, quadrilaterals.MARGIN]:  # Such shapes can share more than their areas.
        limit = np.float32(0)
    near = np.empty(leaves.shape[1], np.int64)
    waiting = np.empty(leaves.shape[1], np.int64)  # A bit for each of a leaf's undecided candidates.
    waiting.fill(0)
    for candidate in candidates:
        waiting[position[candidate] // LEAF] |= 1 << position[candidate] % LEAF
    count = 0
    for candidate in candidates:
        if count == len(kept):
            break
        i = position[candidate]
        if not waiting[i // LEAF] >> i % LEAF & 1:
            continue
        waiting[i // LEAF] ^= 1 << i % LEAF
        kept[count] = candidate
        count += 1
        for k in range(box_tree.leaves_near(leaves, branches, upright_boxes.in_column(planes, i), near)):
            leaf = near[k]
            if not waiting[leaf]:
                continue
            dropped = waiting[leaf] & _crowded(boxes, i, leaf, limit, np.float32(offset))
            unsure = dropped if len(shapes) else 0
            while unsure:
                lane = trailing_zeros(unsure)
                unsure &= unsure - 1
                other = order[leaf * LEAF + lane]
                competes = len(labels) == 0 or labels[other] == labels[candidate]
                iou = quadrilaterals.overlap(shapes, candidate, shapes, other, False) if competes else 0.0
                dropped ^= int(not np.float32(iou) > threshold) << lane
            waiting[leaf] ^= dropped
    return count
