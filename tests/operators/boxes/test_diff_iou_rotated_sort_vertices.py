from itertools import permutations

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from tests.operators.boxes.samples import polygons
from tests.operators.checks import faults

CORNERS = np.float32([[2, 1], [-1, 2], [-2, -1], [1, -2]])


def reference(vertices, mask):
    valid, padding = np.flatnonzero(mask), 8 + mask[8:].argmin()
    order = valid[np.argsort(np.arctan2(*vertices[valid].astype(np.float64).T[::-1]) % (2 * np.pi))]
    return [*order, order[0], *[padding] * 9][:9] if len(order) >= 3 else [padding] * 9


def sort_one(pool, points, num_valid=None, vendor=False):
    """The points come first among the vertices, and are the valid ones."""
    vertices, mask = np.zeros((1, 1, 24, 2), np.float32), np.arange(24) < len(points)
    vertices[0, 0, mask] = points
    count = [[len(points) if num_valid is None else num_valid]]
    sort = pool.ops.diff_iou_rotated_sort_vertices_forward
    return sort(vertices, mask[None, None], count, vendor=vendor).ravel().tolist()


def area(pool, points):
    """By the shoelace formula on the sorted row, as a differentiable IoU takes it."""
    points = np.float32(points)
    x, y = np.pad(np.float64(points), [(0, 24 - len(points)), (0, 0)])[sort_one(pool, points)].T
    return (x[:-1] * y[1:] - x[1:] * y[:-1]).sum() / 2


@pytest.mark.parametrize("vendor", [False, True])
def test_against_float64(pool, random, vendor):
    call = polygons(random, 3, 200)
    expected = [list(map(reference, *image)) for image in zip(call["vertices"], call["mask"], strict=True)]
    assert pool.ops.diff_iou_rotated_sort_vertices_forward(**call, vendor=vendor).tolist() == expected


@pytest.mark.parametrize("vendor", [False, True])
def test_identical_boxes_give_the_lower_index_of_each_corner(pool, vendor):
    for order in permutations(range(4)):
        first, *rest = np.argsort(order)
        assert sort_one(pool, [*CORNERS[list(order)], *CORNERS], vendor=vendor) == [
            first,
            *rest,
            first,
            8,
            8,
            8,
            8,
        ]


@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_only_the_vendor_passes_over_a_vertex_on_the_x_axis(pool, zero):
    diamond = [[2, zero], [-2, zero], [0, -2], [0, 2]]
    assert sort_one(pool, diamond) == [0, 3, 1, 2, 0, 8, 8, 8, 8]
    assert area(pool, diamond) == 8
    assert sort_one(pool, diamond, vendor=True) == [3, 2, 0, 0, 3, 8, 8, 8, 8]


@pytest.mark.parametrize("scale", [[1e-20, 1e-20], [1e30, 1e30], [1, 1e-4], [1, 1e-12], [1e-12, 1]], ids=str)
def test_a_polygon_of_any_size_or_thinness(pool, scale):
    assert area(pool, CORNERS * scale) / np.prod(scale) == pytest.approx(10)


@pytest.mark.parametrize("blur", [0, 1e-6])
def test_vertices_that_coincide_or_nearly_do(pool, random, blur):
    """Boxes that share a corner or a side have such, and boxes that are nearly identical have up to 16."""
    for _ in range(50):
        corners = np.exp(1j * (np.arange(8) * np.pi / 4 + random.choice([0, random.random()])))
        points = random.permutation([*corners, *random.choice(corners, random.integers(1, 9))])
        points = points[:, None].view(float) + blur * random.standard_normal((len(points), 2))
        assert area(pool, points) == pytest.approx(ConvexHull(points).volume, rel=1e-5)


@pytest.mark.parametrize("odd", [[np.nan, 1], [1, np.nan], [np.inf, 1]])
def test_a_vertex_that_is_not_finite_is_left_out(pool, odd):
    assert sort_one(pool, [odd, *CORNERS]) == [1, 2, 3, 4, 1, 8, 8, 8, 8]


def test_of_more_than_eight_the_vendor_gives_the_first_nine(pool):
    angles = np.linspace(6, 0.1, 12)
    assert sort_one(pool, np.column_stack([np.cos(angles), np.sin(angles)]), vendor=True) == list(
        range(11, 2, -1)
    )


def test_with_no_invalid_crossing_the_padding_is_zero(pool):
    assert sort_one(pool, CORNERS.repeat(6, 0), 4) == [0, 6, 12, 18, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("count", [-5, 0, 2])
def test_too_few_give_only_padding(pool, count):
    assert sort_one(pool, CORNERS, count) == [8] * 9


def test_an_impossible_count(pool):
    with faults("num_valid holds 25"):
        sort_one(pool, CORNERS, 25)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0)])
def test_nothing(pool, random, shape):
    assert pool.ops.diff_iou_rotated_sort_vertices_forward(**polygons(random, *shape)).shape == (*shape, 9)
