import pytest
import torch
from mmcv import ops

from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")
each_dtype = pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)


def lattice(*shape, dtype=torch.float32):
    """Small whole coordinates, so that distances are exact, and tie with each other and with radii."""
    return torch.randint(6, shape, generator=torch.Generator().manual_seed(sum(shape))).to(dtype)


def squared_distances(centres, points):
    return (centres[..., None, :] - points[..., None, :, :]).square().sum(-1)


def earliest(is_member, length, if_empty):
    rows = [row.nonzero()[:length, 0].tolist() or if_empty for row in is_member]
    return torch.tensor([row + row[:1] * (length - len(row)) for row in rows], dtype=torch.int32)


@each_dtype
@pytest.mark.parametrize("count", [0, 5, 200])
@pytest.mark.parametrize("inner", [0, 1, -1])
def test_ball_query(dtype, count, inner):
    points, centres = lattice(2, count, 3, dtype=dtype), lattice(2, 40, 3, dtype=dtype)
    gaps = squared_distances(centres, points).flatten(0, 1)
    expected = earliest((gaps == 0) | (gaps >= inner**2) & (gaps < 4), 6, [0]).view(2, 40, 6)
    torch.testing.assert_close(ops.ball_query(inner, 2, 6, points, centres), expected)


@each_dtype
def test_stacked_ball_query(dtype):
    sizes, queries = [3, 0, 90, 7], [20, 2, 30, 0]
    points, centres = lattice(100, 3, dtype=dtype), lattice(52, 3, dtype=dtype)
    centres[0] = points[0]
    gaps = map(squared_distances, centres.split(queries), points.split(sizes))
    expected = earliest([row < 4 for cloud in gaps for row in cloud], 4, [-1, 0, 0, 0])
    counts = torch.tensor([sizes, queries], dtype=torch.int32)
    torch.testing.assert_close(ops.ball_query(0, 2, 4, points, centres, *counts), expected)


def test_stacked_counts_must_add_up(fallbacks):
    counts = torch.tensor([2, 2], dtype=torch.int32)
    with pytest.raises(NotImplementedError, match=r"the clouds have \[2, 2\] points, but there are 5"):
        ops.ball_query(0, 2, 4, lattice(5, 3), lattice(4, 3), counts, counts)
    assert len(fallbacks()) == 1


def nearest(centres, points, count):
    """Distances and indices. Where the points run out, those are infinity and 0."""
    gaps = torch.nn.functional.pad(squared_distances(centres, points), (0, count), value=torch.inf)
    gaps, order = (one[..., :count] for one in gaps.sort(stable=True))
    return gaps, order.where(gaps.isfinite(), 0).int()


@each_dtype
@pytest.mark.parametrize(("targets", "sources"), [(50, 70), (4, 2), (4, 0), (0, 4)])
def test_three_nn(dtype, targets, sources):
    clouds = lattice(2, targets, 3, dtype=dtype), lattice(2, sources, 3, dtype=dtype)
    gaps, order = nearest(*clouds, 3)
    torch.testing.assert_close(ops.three_nn(*clouds), (gaps.sqrt(), order))


@pytest.mark.parametrize(("centres", "points"), [(50, 70), (4, 2), (4, 0), (0, 4), (300, 2000)])
def test_knn(centres, points):
    centres, points = lattice(2, centres, 3), lattice(2, points, 3)
    points[:, 1:2] = torch.nan
    torch.testing.assert_close(ops.knn(5, points, centres), nearest(centres, points, 5)[1].mT)


@each_dtype
def test_chamfer_distance(dtype):
    def reference(first, second):
        gaps = squared_distances(first, second)
        (forth, ahead), (back, behind) = gaps.min(2), gaps.min(1)
        return forth, back, ahead.int(), behind.int()

    clouds = (lattice(2, count, 2, dtype=dtype).requires_grad_() for count in (9, 30))
    tolerance = 0.03 if dtype == torch.float16 else 1e-4
    assert_same(ops.chamfer_distance, *clouds, reference=reference, atol=tolerance)
