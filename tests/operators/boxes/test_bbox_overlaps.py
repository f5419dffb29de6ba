import numpy as np
import pytest

from mlupool import mluop
from mlupool_proto.declare.contents import upright_boxes
from tests.operators.boxes.references import upright_ious
from tests.operators.checks import assert_close, assert_status, refused
from tests.support.c_style import describe, handle_and_queue


@pytest.mark.parametrize("mode", [0, 1])
@pytest.mark.parametrize("offset", [0, 1])
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (300, 7), (130, 1100)])
def test_against_float64(pool, random, mode, offset, rows, columns):
    first, second = np.split(upright_boxes(random, rows + columns) / np.float32(7), [rows])
    ious = pool.ops.bbox_overlaps(first, second, mode=mode, offset=offset)
    assert_close(ious, [upright_ious(box, second, offset, mode == 1) for box in first])
    pairs = first.repeat(columns, 0), np.tile(second, (rows, 1))
    aligned = pool.ops.bbox_overlaps(*pairs, mode=mode, offset=offset, aligned=True)
    np.testing.assert_array_equal(aligned, ious.ravel())


@pytest.mark.parametrize("scale", [1, 150, 1e-6])
def test_areas_beyond_half(pool, scale):
    boxes = (np.float64([[0, 0, 400, 400], [2, 2, 400, 400]]) * scale).astype(np.float16)
    ious = pool.ops.bbox_overlaps(boxes, boxes)
    assert ious.dtype == np.float16
    assert_close(ious, [upright_ious(box, boxes) for box in boxes], 1e-3)


@pytest.mark.parametrize("mode", [0, 1])
def test_the_divisor_is_at_least_the_offset(pool, mode):
    inverted, point = [[0, 0, -0.5, -0.5]], [[3, 3, 3, 3]]
    assert pool.ops.bbox_overlaps(inverted, inverted, mode=mode, offset=1) == 0.25
    assert np.isnan(pool.ops.bbox_overlaps(point, point, mode=mode, vendor=True))


@pytest.mark.parametrize("mode", [0, 1])
def test_a_box_without_area_overlaps_nothing(pool, mode):
    boxes = [[3, 3, 3, 3], [0, 1, 9, 1], [9, 0, 0, 9], [0, 0, 9, 9]]
    assert pool.ops.bbox_overlaps(boxes, boxes, mode=mode).tolist() == np.diag([0, 0, 0, 1]).tolist()
    assert pool.ops.bbox_overlaps(boxes, boxes, mode=mode, aligned=True).tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("mode", [0, 1])
@pytest.mark.parametrize("column", range(4))
def test_nan_spoils_only_its_own_row_and_column(pool, random, mode, column):
    boxes = upright_boxes(random, 40)
    expected = pool.ops.bbox_overlaps(boxes, boxes, mode=mode).copy()
    boxes[5, column] = expected[5] = expected[:, 5] = np.nan
    np.testing.assert_array_equal(pool.ops.bbox_overlaps(boxes, boxes, mode=mode), expected)


def test_nothing(pool):
    some = np.ones((3, 4), np.float32)
    assert pool.ops.bbox_overlaps([], some).shape == (0, 3)
    assert pool.ops.bbox_overlaps(some, []).shape == (3, 0)
    assert pool.ops.bbox_overlaps([], [], aligned=True).shape == (0,)


@pytest.mark.parametrize(
    ("dims", "status"),
    [
        ((0, 1), "SUCCESS"),
        ((0, 5, 1), "SUCCESS"),
        ((0,), "BAD_PARAM"),
        ((1,), "BAD_PARAM"),
        ((0, 2), "BAD_PARAM"),
    ],
)
def test_c_wants_a_column_for_no_aligned_boxes(runtime, dims, status):
    (handle, _), none = handle_and_queue(), (describe((0, 4)), None)
    assert_status(mluop.mluOpBboxOverlaps(handle, 0, True, 0, *none, *none, describe(dims), None), status)


def test_aligned_boxes_come_in_pairs(pool):
    with refused("aligned boxes come in pairs"):
        pool.ops.bbox_overlaps([[0, 0, 1, 1]], [[0, 0, 1, 1]] * 2, aligned=True)
