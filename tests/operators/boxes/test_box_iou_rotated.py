import numpy as np
import pytest

from mlupool_proto.declare.contents import rotated_boxes
from tests.operators.boxes.references import loose_ious, rotated_ious
from tests.operators.checks import assert_close, refused

PI = np.pi


@pytest.mark.parametrize("mode", [0, 1])
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (9, 7), (65, 33), (60, 1500)])
def test_every_pair_against_float64(pool, random, mode, rows, columns):
    first, second = np.split(rotated_boxes(random, rows + columns), [rows])
    expected = [rotated_ious(box, second, mode == 1) for box in first]
    assert_close(pool.ops.box_iou_rotated(first, second, mode=mode), expected, 1e-6)


@pytest.mark.parametrize("mode", [0, 1])
@pytest.mark.parametrize("count", [5, 20_000])
def test_aligned_against_float64(pool, random, mode, count):
    first, second = rotated_boxes(random, count), rotated_boxes(random, count)
    second[:, :2] = first[:, :2] + random.normal(0, 8, (count, 2))
    result = pool.ops.box_iou_rotated(first, second, mode=mode, aligned=True)
    assert_close(result, rotated_ious(first, second, mode == 1), 1e-6)


def test_a_tree_of_many_levels_misses_no_pair(pool, random):
    boxes = rotated_boxes(random, 40_000)
    every_pair = pool.ops.box_iou_rotated(
        np.repeat(boxes[:8], 40_000, 0), np.tile(boxes, (8, 1)), aligned=True
    )
    np.testing.assert_array_equal(pool.ops.box_iou_rotated(boxes[:8], boxes).ravel(), every_pair)


def test_symmetric_and_from_zero_to_one(pool, random):
    boxes = rotated_boxes(random, 600) * np.float32([0.1, 0.1, 1, 1, 1])
    boxes[:, 2:4] *= 10 ** random.uniform(-4, 3, (600, 2))
    boxes[::2, 4] = random.integers(-4, 4, 300) * PI / 2
    ious = pool.ops.box_iou_rotated(boxes, boxes)
    assert ious.min() >= 0 and ious.max() <= 1
    assert_close(ious, ious.T, 1e-6)
    assert_close(ious.diagonal(), np.ones(600), 1e-6)


@pytest.mark.parametrize(
    ("first", "second", "iou"),
    [
        pytest.param(*[[0, 0, 180.6422271729, 136.3633728027, 0.9559648633]] * 2, 1, id="identical"),
        pytest.param([5, 5, 4, 2, 0.3], [5, 5, 2, 4, 0.3 + PI / 2], 1, id="identical, sides swapped"),
        pytest.param([5, 5, 4, 2, 0.3], [5, 5, 4, 2, 0.3 - PI], 1, id="identical, half a turn"),
        pytest.param([0, 0, 2, 2, 0], [0, 0, 2, 2, PI / 4], 0.5**0.5, id="an octagon"),
        pytest.param([0, 0, 2, 2, 0], [1, 0, 2, 2, 0], 1 / 3, id="two sides in line"),
        pytest.param([0, 0, 4, 4, 0], [1, 1, 2, 2, 0], 1 / 4, id="inside, in a corner"),
        pytest.param([0, 0, 2, 2, 0], [2, 0, 2, 2, 0], 0, id="a shared side"),
        pytest.param([0, 0, 2, 2, 0], [2, 2, 2, 2, 0], 0, id="a shared corner"),
        pytest.param([1e7, 1e7, 2, 2, 0], [1e7 + 1, 1e7, 2, 2, 0], 1 / 3, id="far from the origin"),
        pytest.param([0, 0, 2e30, 2e30, 1], [0, 0, 1e30, 1e30, 1], 1 / 4, id="areas past float32"),
        pytest.param([0, 0, 2e-6, 2e-6, 1], [0, 0, 1e-6, 1e-6, 1], 1 / 4, id="minute"),
        pytest.param([0, 0, 2, 2, 0], [0, 0, 0, 2, 0], 0, id="flat"),
        pytest.param([0, 0, 2, 2, 0], [0, 0, 2, 2, np.nan], 0, id="NaN"),
        pytest.param([0, 0, 2, 2, 0], [0, 0, np.inf, 2, 0], 0, id="infinite"),
    ],
)
def test_known_overlaps(pool, first, second, iou):
    ious = pool.ops.box_iou_rotated([first, second], [second, first])
    assert ious.diagonal() == pytest.approx([iou, iou], rel=1e-6)


def test_nearly_identical_far_from_the_origin(pool):
    box = np.float32([296.66202, 458.73883, 23.51573, 47.677, -0.00153505])
    directions = np.indices((3,) * 5, np.float32).reshape(5, -1).T - 1
    assert pool.ops.box_iou_rotated(box[None], np.nextafter(box, box + directions)).min() > 0.9999


@pytest.mark.parametrize("width", [7.9445e-7, 1e-4, 1e-2])
def test_a_sliver(pool, width):
    boxes = np.float32(
        [[135.07, 406.72, width, 1971.1, 1.7708], [151.008, 436.2173, 302.0159, 313.7347, 3.1184]]
    )
    ious = pool.ops.box_iou_rotated(boxes, boxes[::-1], aligned=True)
    assert ious == pytest.approx([2.6e-9 * width / 7.9445e-7] * 2, rel=0.02)


@pytest.mark.parametrize("side", [1e3, 1e6, 1e9])
def test_a_small_box_lies_wholly_in_a_vast_one(pool, side):
    assert pool.ops.box_iou_rotated([[1, 2, 1, 1, 0.3]], [[0, 0, side, side, 1]], mode=1) == pytest.approx(1)


def test_loose_corners(pool, random):
    first, second = np.float32(random.uniform(0.02, [0.3, 0.3, 0.2, 0.2, 3], (2, 30, 5)))
    expected = np.array([loose_ious(box, second) for box in first])
    assert_close(pool.ops.box_iou_rotated(first, second, loose_corners=True), expected, 1e-5)
    aligned = pool.ops.box_iou_rotated(first, second, aligned=True, loose_corners=True)
    assert_close(aligned, expected.diagonal(), 1e-5)


@pytest.mark.parametrize(("gap", "area"), [(0.008, 0.008), (0.012, 0)])
def test_loose_corners_bridge_a_small_gap(pool, gap, area):
    shared = pool.ops.box_iou_rotated([[0, 0, 1, 1, 0]], [[1 + gap, 0, 1, 1, 0]], mode=1, loose_corners=True)
    assert shared.item() == pytest.approx(area, abs=1e-6)


def test_nothing(pool):
    none, some = np.empty((0, 5), np.float32), np.ones((3, 5), np.float32)
    assert pool.ops.box_iou_rotated(none, some).shape == (0, 3)
    assert pool.ops.box_iou_rotated(some, []).shape == (3, 0)
    assert pool.ops.box_iou_rotated(none, none, aligned=True).shape == (0,)


def test_aligned_boxes_come_in_pairs(pool, random):
    with refused("N (an extent of bbox1) is 2 and M (an extent of bbox2) is 3"):
        pool.ops.box_iou_rotated(rotated_boxes(random, 2), rotated_boxes(random, 3), aligned=True)
