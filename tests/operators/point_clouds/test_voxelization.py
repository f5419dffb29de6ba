import numpy as np
import pytest

from tests.operators.checks import faults, refused

NAN, INF = np.nan, np.inf
UNIT = {"voxel_size": [1, 1, 1], "coors_range": [0, 0, 0, 4, 4, 4]}


def reference(points, size, bounds, max_points, max_voxels):
    low, high = np.reshape(bounds, (2, 3))
    places = np.floor((points[:, :3].astype(np.float64) - low) / size)
    inside = ((places >= 0) & (places < np.floor((high - low) / size + 0.5))).all(1)
    members = {}
    for index, cell in zip(inside.nonzero()[0], places[inside, ::-1].astype(int).tolist(), strict=True):
        members.setdefault(tuple(cell), []).append(index)
    lists = [indices[:max_points] for indices in members.values()][:max_voxels]
    voxels = np.zeros((len(lists), max_points, points.shape[1]), np.float32)
    for voxel, indices in zip(voxels, lists, strict=True):
        voxel[: len(indices)] = points[indices]
    return voxels, np.int32(list(members)[:max_voxels]), np.int32(list(map(len, lists)))


@pytest.mark.parametrize(
    ("count", "values", "size", "max_points", "max_voxels"),
    [
        (50, 3, [4, 4, 4], 35, 100),
        (500, 4, [2, 1, 4], 2, 1000),
        (500, 5, [1, 1, 1], 3, 7),
        (500, 4, [3, 5, 2.5], 1, 1),
        (60_000, 4, [0.125, 0.125, 1], 5, 40_000),
    ],
)
def test_against_float64(pool, random, count, values, size, max_points, max_voxels):
    """The points lie on a lattice, so that many are exactly on the border of a cell."""
    points = random.integers(-160, 160, (count, values)).astype(np.float32) / 16
    bounds = [-8, -8, -4, 8, 8, 4]
    result = pool.ops.voxelization(points, size, bounds, max_points=max_points, max_voxels=max_voxels)
    for actual, expected in zip(result, reference(points, size, bounds, max_points, max_voxels), strict=True):
        np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize(
    "rejected",
    [[-0.01, 0, 0], [0, 4, 0], [0, 0, 1e30], [NAN, 0, 0], [0, INF, 0], [0, 0, -INF], [0.5] * 3, [3, 3, 3]],
    ids=["below", "on the far face", "far above", "NaN", "inf", "-inf", "full voxel", "one voxel too many"],
)
def test_points_after_a_rejected_one_are_placed(pool, rejected):
    points = [[0, 0, 0], [0, 0, 0.5], [1, 2, 3], rejected, [1, 2, 3.5]]
    result = pool.ops.voxelization(points, **UNIT, max_points=2, max_voxels=2)
    assert result.voxels.tolist() == [points[:2], points[2::2]]
    assert result.coors.tolist() == [[0, 0, 0], [3, 2, 1]]


@pytest.mark.parametrize(("size", "cells"), [(4, 3), (3, 3), (6, 2), (7, 1), (20, 1), (21, 0), (2.5, 4)])
@pytest.mark.parametrize("axis", range(3))
def test_a_rounded_number_of_cells_decides_which_points_are_kept(pool, size, cells, axis):
    """The range is 10 long. A grid that is rounded up keeps points beyond it, and one rounded down drops some in it."""
    points, sizes = np.full((100, 3), -2, np.float32), np.full(3, 10, np.float32)
    points[:, axis], sizes[axis] = np.arange(-3, 22, 0.25), size
    result = pool.ops.voxelization(points, sizes, [-2] * 3 + [8] * 3, max_points=100)
    kept = [
        x
        for voxel, n in zip(result.voxels, result.num_points_per_voxel, strict=True)
        for x in voxel[:n, axis]
    ]
    assert kept == np.arange(-2, -2 + cells * size, 0.25).tolist()


def test_a_huge_grid(pool):
    """The keys of these cells differ only in their highest bits."""
    points = np.zeros((1 << 16, 3), np.float32)
    points[:, 2] = np.arange(len(points))
    result = pool.ops.voxelization(
        points, [1] * 3, [0, 0, 0, 2**22, 2**23, 2**16], max_points=1, max_voxels=1 << 16
    )
    np.testing.assert_array_equal(result.coors, points[:, ::-1])


@pytest.mark.parametrize(
    ("points", "settings"), [((0, 4), {}), ((3, 4), {"max_voxels": 0}), ((3, 4), {"coors_range": [1] * 6})]
)
def test_nothing(pool, points, settings):
    result = pool.ops.voxelization(np.zeros(points, np.float32), **{**UNIT, **settings})
    assert [array.shape for array in result] == [(0, 35, 4), (0, 3), (0,)]


@pytest.mark.parametrize("size", [0, -1, NAN, 1e-20])
def test_a_grid_that_cannot_be(pool, size):
    with faults("the sizes must be positive"):
        pool.ops.voxelization([[1, 1, 1]], [1, size, 1], UNIT["coors_range"])


@pytest.mark.parametrize("name", ["max_points", "max_voxels"])
def test_a_negative_limit(pool, name):
    with refused(f"{name} is -1"):
        pool.ops.voxelization([[1, 1, 1]], **UNIT, **{name: -1})
