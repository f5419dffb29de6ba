from functools import partial

import numpy as np
import pytest

from mlupool import mluop
from mlupool_proto.declare.contents import rotated_boxes
from tests.operators.boxes.references import best_first, loose_ious, rotated_ious, suppress
from tests.operators.checks import refused
from tests.support.c_style import describe, handle_and_queue, ok

NAN, INF = np.nan, np.inf


def scored(random, count):
    """Many of the scores are equal, and half are negative."""
    return rotated_boxes(random, count), random.integers(-30, 30, count).astype(np.float32)


@pytest.mark.parametrize("count", [1, 33, 400])
@pytest.mark.parametrize("threshold", [-1, 0, 0.1, 0.5, 1])
def test_against_float64(pool, random, count, threshold):
    boxes, scores = scored(random, count)
    expected = suppress(boxes, best_first(scores), rotated_ious, threshold)
    assert pool.ops.nms_rotated(boxes, scores, iou_threshold=threshold).tolist() == expected


def test_a_tree_of_many_levels(pool, random):
    boxes, scores = scored(random, 40_000)
    boxes[:, 2:4] += 400
    expected = suppress(boxes, best_first(scores), lambda a, b: pool.ops.box_iou_rotated(a[None], b)[0], 0.1)
    assert pool.ops.nms_rotated(boxes, scores, iou_threshold=0.1).tolist() == expected


@pytest.mark.parametrize("threshold", [-1, 0, 0.2])
def test_each_label_is_suppressed_on_its_own_except_by_the_vendor(pool, random, threshold):
    (boxes, scores), labels = scored(random, 400), random.integers(3, size=400).astype(np.float32)
    order = best_first(scores)
    kept = [suppress(boxes, order[labels[order] == label], rotated_ious, threshold) for label in range(3)]
    nms = partial(pool.ops.nms_rotated, np.column_stack([boxes, labels]), scores, iou_threshold=threshold)
    assert nms().tolist() == order[np.isin(order, np.concatenate(kept))].tolist()
    assert nms(vendor=True).tolist() == suppress(boxes, order, rotated_ious, threshold) != nms().tolist()


@pytest.mark.parametrize("scale", [1e-6, 1, 1e18, 1e30])
def test_identical_boxes_of_any_size(pool, random, scale):
    boxes = rotated_boxes(random, 50) * np.float32([scale] * 4 + [1])
    kept = pool.ops.nms_rotated(np.tile(boxes, (2, 1)), np.ones(100, np.float32), iou_threshold=0.9999)
    assert kept.tolist() == list(range(50))


def test_nearly_identical_far_from_the_origin(pool):
    box = np.float32([296.66202, 458.73883, 23.51573, 47.677, -0.00153505])
    boxes = np.stack([box, np.nextafter(box, box + 1), np.nextafter(box, box - 1)])
    assert pool.ops.nms_rotated(boxes, [3, 2, 1], iou_threshold=0.9999).tolist() == [0]


@pytest.mark.parametrize("centre", [0, 1e7])
@pytest.mark.parametrize("angle", [0, 0.6, np.pi / 2])
def test_iou_exactly_at_the_threshold(pool, centre, angle):
    boxes, iou = [[centre, centre, 10, 10, angle], [centre, centre, 7, 10, angle]], np.float32(0.7)
    assert pool.ops.nms_rotated(boxes, [2, 1], iou_threshold=iou).tolist() == [0, 1]
    assert pool.ops.nms_rotated(boxes, [2, 1], iou_threshold=np.nextafter(iou, 0 * iou)).tolist() == [0]


@pytest.mark.parametrize("threshold", [NAN, INF])
def test_a_threshold_that_nothing_passes(pool, threshold):
    assert pool.ops.nms_rotated([[0, 0, 4, 2, 1]] * 2, [1, 2], iou_threshold=threshold).tolist() == [1, 0]


@pytest.mark.parametrize(
    "odd", [[NAN] * 5, [50, 50, 90, 90, NAN], [50, 50, INF, 90, 1], [INF, 0, 9, 9, 0], [50, 50, 0, 90, 1]]
)
def test_an_odd_box_neither_drops_nor_is_dropped(pool, random, odd):
    boxes, scores = scored(random, 300)
    boxes[::30] = odd
    kept, order = pool.ops.nms_rotated(boxes, scores, iou_threshold=0), best_first(scores)
    assert sorted(kept[kept % 30 == 0]) == list(range(0, 300, 30))
    assert kept[kept % 30 != 0].tolist() == suppress(boxes, order[order % 30 != 0], rotated_ious, 0)


@pytest.mark.parametrize(("vendor", "kept"), [(False, [2, 4, 1, 3]), (True, [2, 4, 1])])
def test_odd_scores(pool, vendor, kept):
    apart = [[3 * i, 0, 1, 1, 0] for i in range(5)]
    assert pool.ops.nms_rotated(apart, [NAN, -3e38, INF, -INF, 0], vendor=vendor).tolist() == kept


@pytest.mark.parametrize("threshold", [0, 0.3, 0.8])
def test_loose_corners(pool, random, threshold):
    boxes = np.float32(random.uniform(0.02, [0.1, 0.1, 0.06, 0.06, 3], (60, 5)))
    nms = partial(pool.ops.nms_rotated, boxes, np.zeros(60, np.float32), iou_threshold=threshold)
    assert nms(loose_corners=True).tolist() == suppress(boxes, np.arange(60), loose_ious, threshold)


def test_nothing(pool):
    assert pool.ops.nms_rotated([], []).shape == (0,)


def test_a_box_has_five_or_six_values(pool):
    with refused("boxes has shape (1, 4), but must have shape (N, 5)"):
        pool.ops.nms_rotated([[0, 0, 1, 1]], [1])


def test_workspace_size(runtime):
    handle, _ = handle_and_queue()
    assert ok(mluop.mluOpGetNmsRotatedWorkspaceSize(handle, describe((10, 6)))) == 280
