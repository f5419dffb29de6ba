import numpy as np
import pytest

from mlupool import cnrt, mluop
from mlupool_proto.declare.contents import quadrilaterals, rotated_boxes
from tests.operators.boxes.references import best_first, quadrilateral_ious, rotated_corners, suppress
from tests.operators.checks import refused
from tests.support.c_style import describe, download, handle_and_queue, ok, upload

SQUARE = [0, 0, 4, 0, 4, 4, 0, 4]
DART = [0, 0, 4, 0, 1, 1, 0, 4]


@pytest.mark.parametrize("count", [1, 33, 300])
@pytest.mark.parametrize("threshold", [1e-9, 0.1, 0.4])
def test_against_float64(pool, random, count, threshold):
    boxes = quadrilaterals(random, count)
    expected = suppress(boxes, best_first(boxes[:, 8]), quadrilateral_ious, threshold)
    assert pool.ops.poly_nms(boxes, iou_threshold=threshold).tolist() == sorted(expected)


@pytest.mark.parametrize(("vendor", "kept"), [(False, [1, 2]), (True, [2])])
def test_odd_scores(pool, vendor, kept):
    apart = [[*np.add(SQUARE, 9 * i), score] for i, score in enumerate([np.nan, -np.inf, -1])]
    assert pool.ops.poly_nms(apart, vendor=vendor).tolist() == kept


def test_rectangles_fare_as_in_nms_rotated(pool, random):
    boxes, scores = rotated_boxes(random, 9769), random.random(9769, np.float32)
    rows = np.column_stack([np.ascontiguousarray(rotated_corners(boxes.astype(float))).view(float), scores])
    expected = np.sort(pool.ops.nms_rotated(boxes, scores, iou_threshold=0.3))
    np.testing.assert_array_equal(pool.ops.poly_nms(rows.astype(np.float32), iou_threshold=0.3), expected)


@pytest.mark.parametrize(
    ("first", "second", "iou"),
    [
        pytest.param(SQUARE, SQUARE, 1, id="identical"),
        pytest.param(DART, DART, 1, id="identical and concave"),
        pytest.param(SQUARE, DART, 1 / 4, id="concave, inside"),
        pytest.param(SQUARE, [2, 0, 6, 0, 6, 4, 2, 4], 1 / 3, id="two sides in line"),
        pytest.param(SQUARE, [0, 0, 4, 0, 4, 4, 4, 4], 1 / 2, id="a triangle"),
        pytest.param(SQUARE, [4, 0, 8, 0, 8, 4, 4, 4], 0, id="a shared side"),
        pytest.param(DART, [1, 1, 4, 0, 4, 4, 0, 4], 0, id="in the hollow"),
        pytest.param(SQUARE, [0, 0, 1, 1, 2, 2, 3, 3], 0, id="flat"),
        pytest.param(SQUARE, [*SQUARE[:7], np.nan], 0, id="NaN"),
        pytest.param(SQUARE, [*SQUARE[:7], np.inf], 0, id="infinite"),
    ],
)
@pytest.mark.parametrize("shift", [0, 1e6])
def test_known_overlaps_from_any_corner_in_either_direction(pool, first, second, iou, shift):
    iou, corners = np.float32(iou), np.reshape(second, (4, 2))
    for turn, direction in np.ndindex(4, 2):
        turned = np.roll(corners[:: 2 * direction - 1], turn, 0).ravel()
        boxes = np.float32([[*first, turn % 2], [*turned, 0.5]]) + np.float32(shift)
        assert len(pool.ops.poly_nms(boxes, iou_threshold=iou)) == 2
        assert len(pool.ops.poly_nms(boxes, iou_threshold=np.nextafter(iou, np.float32(-1)))) == 1


def test_of_equal_scores_the_lower_index_wins(pool):
    assert pool.ops.poly_nms([[*SQUARE, 1], [*SQUARE, 2], [*SQUARE, 2]]).tolist() == [1]


def test_only_the_vendor_limits_the_boxes(pool):
    boxes = np.tile(np.float32([*SQUARE, 1]), (9770, 1))
    assert pool.ops.poly_nms(boxes).tolist() == [0]
    with refused("is 9770, but the rule is N <= 9769"):
        pool.ops.poly_nms(boxes, vendor=True)


def test_nothing(pool):
    assert pool.ops.poly_nms([]).shape == (0,)


def test_no_boxes_set_the_count(runtime):
    (handle, queue), count = handle_and_queue(), upload(np.int32([7]))
    output = describe((0,), mluop.MLUOP_DTYPE_INT32)
    ok(mluop.mluOpPolyNms(handle, describe((0, 9)), None, 0.5, None, 0, output, None, count))
    ok(cnrt.cnrtQueueSync(queue))
    assert download(count, 1, np.int32) == 0


def test_workspace_size(runtime):
    handle, _ = handle_and_queue()
    assert ok(mluop.mluOpGetPolyNmsWorkspaceSize(handle, describe((33, 9)))) == 528
