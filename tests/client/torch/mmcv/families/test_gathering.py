import pytest
import torch
from mmcv import ops

import mlupool
from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")
each_dtype = pytest.mark.parametrize(
    ("dtype", "atol"), [(torch.float32, 1e-4), (torch.float16, 0.03)], ids=str
)


def inputs(dtype, *shape):
    """Features of 11 points, and indices of that shape."""
    torch.manual_seed(0)
    return torch.randn(2, 5, 11).to(dtype).requires_grad_(), torch.randint(11, shape, dtype=torch.int32)


def gathered(features, indices):
    return torch.stack([cloud[:, rows] for cloud, rows in zip(features, indices, strict=True)])


@each_dtype
@pytest.mark.parametrize("count", [0, 1, 20])
def test_gather_and_group(dtype, atol, count):
    assert_same(ops.gather_points, *inputs(dtype, 2, count), reference=gathered, atol=atol)
    assert_same(ops.grouping_operation, *inputs(dtype, 2, count, 4), reference=gathered, atol=atol)


@each_dtype
@pytest.mark.parametrize("count", [0, 20])
def test_three_interpolate(dtype, atol, count):
    def reference(features, indices, weights):
        return (gathered(features, indices) * weights[:, None]).sum(3)

    tensors = *inputs(dtype, 2, count, 3), torch.rand(2, count, 3).to(dtype)
    assert_same(ops.three_interpolate, *tensors, reference=reference, atol=atol)


def test_a_point_that_does_not_exist():
    with pytest.raises(mlupool.Fault, match="11"):
        ops.gather_points(torch.ones(1, 2, 11), torch.tensor([[11]], dtype=torch.int32))


@each_dtype
def test_stacked_grouping(dtype, atol):
    """An index may stray into the next cloud, as in mmcv, and gives zeros outside all of them."""
    indices = torch.tensor([[0, 2, 2], [-1, 0, 0], [3, 1, -1], [4, 0, 9]], dtype=torch.int32)
    rows = torch.tensor([[0, 2, 2], [7, 0, 0], [6, 4, 2], [7, 3, 7]])
    counts = torch.tensor([[3, 0, 4], [2, 0, 2]], dtype=torch.int32)
    assert_same(
        lambda features: ops.grouping_operation(features, indices, *counts),
        torch.randn(7, 5).to(dtype).requires_grad_(),
        reference=lambda features: torch.cat([features, features.new_zeros(1, 5)])[rows].mT,
        atol=atol,
    )


@pytest.mark.parametrize("radius", [0.5, None])
def test_query_and_group(radius):
    features, _ = inputs(torch.float32, 0)
    points = torch.rand(2, 11, 3)
    centres = points[:, :4].contiguous()
    grouped, indices = ops.QueryAndGroup(radius, 3, return_grouped_idx=True)(points, centres, features)
    offsets = gathered(points.mT, indices) - centres.mT[..., None]
    torch.testing.assert_close(grouped, torch.cat([offsets, gathered(features, indices)], 1))
    assert (offsets.norm(dim=1) < radius).all() if radius else not offsets[..., 0].any()
