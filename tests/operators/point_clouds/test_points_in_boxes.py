import numpy as np
import pytest

from tests.operators.point_clouds import clouds, references

NAN, INF = np.nan, np.inf
CUBE = [0, 0, 0, 2, 2, 2, 0]


@clouds.every_kind
@pytest.mark.parametrize(("count", "scale"), [(1, 2), (20, 1), (1100, 0.2)])
def test_against_float64(pool, random, cloud, count, scale):
    points, boxes = cloud(random, 2, 300), clouds.boxes(random, 2, count)
    boxes[..., 3:5] *= scale
    expected = references.points_in_boxes(points, boxes)
    np.testing.assert_array_equal(pool.ops.points_in_boxes(points, boxes), expected, strict=True)


@clouds.every_kind
def test_every_box(pool, random, cloud):
    points, boxes = cloud(random, 2, 300), clouds.boxes(random, 2, 40)
    expected = np.stack([references.points_in_boxes(points, boxes[:, [m]]) == 0 for m in range(40)], 2)
    np.testing.assert_array_equal(
        pool.ops.points_in_boxes(points, boxes, every_box=True), expected, strict=True
    )


def test_boxes_from_the_bottom_have_no_margin(pool):
    points = [[[0, 0, 0], [0, 0, 2], [0, 0, -0.5], [1, 0, 1], [0.99999, 0, 1]]]
    assert pool.ops.points_in_boxes(points, [[CUBE]], from_bottom=True).tolist() == [[0, 0, -1, -1, 0]]


@pytest.mark.parametrize(
    ("point", "box"),
    [
        ([0, 0, 1], 0),
        ([0, 0, -1], 0),
        ([0, 0, 1.000005], -1),
        ([1.000005, -1.000005, 0], 0),
        ([0, 1.00002, 0], -1),
        ([NAN, 0, 0], -1),
        ([0, 0, INF], -1),
        ([0, 0, NAN], -1),
    ],
)
def test_faces(pool, point, box):
    assert pool.ops.points_in_boxes([[point]], [[CUBE]]).item() == box


@pytest.mark.parametrize(
    ("box", "holds"),
    [
        ([0, 0, 0, INF, 2, 2, 0], True),
        ([0, 0, 0, INF, INF, INF, 1], True),
        ([0, 0, 0, 3e38, 3e38, 3e38, 0.8], True),
        ([0, 0, 0, -2, -2, 2, 0], False),
        ([NAN, 0, 0, 2, 2, 2, 0], False),
        ([0, 0, 0, NAN, 2, 2, 0], False),
        ([0, 0, 0, 2, 2, 2, INF], False),
    ],
)
def test_an_odd_box_harms_no_other(pool, box, holds):
    assert pool.ops.points_in_boxes([[[0.5, 0.5, 0.5]]], [[box, CUBE]]).item() == (0 if holds else 1)


@pytest.mark.parametrize("on_device", [False, True])
@pytest.mark.parametrize(("count", "boxes"), [(0, 2), (3, 0)])
def test_nothing(pool, count, boxes, on_device):
    points = np.zeros((2, count, 3), np.float32)
    result = pool.ops.points_in_boxes(
        pool.to_device(points) if on_device else points, np.ones((2, boxes, 7), np.float32)
    )
    np.testing.assert_array_equal(np.asarray(result), np.full((2, count), -1, np.int32), strict=True)
