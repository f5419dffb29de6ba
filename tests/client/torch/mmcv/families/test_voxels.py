import pytest
import torch
from mmcv import ops

from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")


def cloud(count, dtype):
    """Points in and around the grid. Half of them are on the walls of cells, and a few are nowhere."""
    torch.manual_seed(0)
    points = torch.rand(count, 5) * 6 - 2
    points[::2] = (points[::2] * 5).round() / 5
    points[1:2, 0], points[3:4, 1], points[5:6, 2] = torch.nan, torch.inf, -1e30
    return points.to(dtype)


GRID = [0.4, 0.6, 2], [-1, -1, -1, 3, 3, 4]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
@pytest.mark.parametrize("count", [0, 1, 2000])
@pytest.mark.parametrize(("max_points", "max_voxels"), [(3, 5000), (40, 20), (-1, -1), (3, 0)])
@pytest.mark.usefixtures("as_for_lite")
def test_voxelization(dtype, count, max_points, max_voxels):
    assert_same(ops.Voxelization(*GRID, max_points, max_voxels), cloud(count, dtype))


def test_voxels_of_no_points_are_left_to_mmcv(fallbacks):
    assert_same(ops.Voxelization([0.03] * 3, GRID[1], 0), cloud(100, torch.float32))
    assert "max_points is 0" in fallbacks()[0]


def test_voxelization_that_need_not_be_deterministic():
    loose, strict = (ops.Voxelization(*GRID, 3, 50, deterministic) for deterministic in (False, True))
    assert_same(loose, cloud(500, torch.float32), reference=strict)


@pytest.mark.parametrize(("dtype", "atol"), [(torch.float32, 1e-4), (torch.float16, 0.01)], ids=str)
@pytest.mark.parametrize(("count", "least"), [(200, -1), (200, 0), (4, -100), (0, 0)])
@pytest.mark.parametrize(
    ("name", "reduce"),
    [("max", lambda rows, axis: rows.max(axis).values), ("mean", torch.mean), ("sum", torch.sum)],
)
def test_dynamic_scatter(dtype, atol, count, least, name, reduce):
    torch.manual_seed(0)
    cells = torch.randint(least, 3, (count, 3), dtype=torch.int32)

    def reference(features):
        voxels = cells[(cells >= 0).all(1)].unique(dim=0)
        rows = [reduce(features[(cells == voxel).all(1)], 0)[None] for voxel in voxels]
        return torch.cat([features[:0], *rows]), voxels

    # Whole numbers tie, and the earliest point must take the gradient of their maximum.
    features = torch.randint(-3, 3, (count, 4)).to(dtype).requires_grad_()
    assert_same(
        lambda features: ops.dynamic_scatter(features, cells, name), features, reference=reference, atol=atol
    )


def test_a_batch_of_lidar_sweeps_with_int64_cells():
    cells = torch.zeros(400_000, 4, dtype=torch.int64)
    cells[200_000:, 0] = 1
    features = torch.arange(400_000.0)[:, None].requires_grad_()
    maxima, voxels = ops.DynamicScatter(*GRID, average_points=False)(features, cells)
    maxima.sum().backward()
    torch.testing.assert_close(voxels, cells[[0, -1]])
    assert maxima.tolist() == features.grad[:, 0].nonzero().tolist() == [[199_999], [399_999]]
