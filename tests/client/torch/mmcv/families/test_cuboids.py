import pytest
import torch
from mmcv import ops

from tests.support.stock import assert_same, stock

pytestmark = pytest.mark.usefixtures("installed")
each_dtype = pytest.mark.parametrize(
    ("dtype", "atol"), [(torch.float32, 1e-4), (torch.float16, 0.01)], ids=str
)
each_size = pytest.mark.parametrize(("points", "boxes"), [(300, 9), (0, 2), (5, 0)])


def scene(points, boxes, dtype=torch.float32):
    """Two clouds and their boxes. The last box of each is far from every point."""
    torch.manual_seed(0)
    cuboids = torch.rand(2, boxes, 7) * torch.tensor([6, 6, 2, 4, 4, 3, 7])
    cuboids[:, -1:, 0] = 100
    return (torch.rand(2, points, 3) * torch.tensor([6, 6, 3])).to(dtype), cuboids.to(dtype)


def held(points, boxes):
    with stock():
        return ops.points_in_boxes_cpu(points, boxes)


def check_points_in_boxes(points, boxes):
    assert_same(ops.points_in_boxes_cpu, points, boxes)
    expected = held(points, boxes)
    torch.testing.assert_close(ops.points_in_boxes_all(points, boxes), expected)
    first = torch.nn.functional.pad(expected, (0, 1), value=1).argmax(2).int()
    torch.testing.assert_close(ops.points_in_boxes_part(points, boxes), first.where(expected.any(2), -1))


@each_size
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
def test_points_in_boxes(points, boxes, dtype):
    check_points_in_boxes(*scene(points, boxes, dtype))


def test_points_on_faces_and_odd_boxes():
    steps = torch.tensor([-1, 0, 1 - 2e-6, 1, 1 + 2e-6, 2, torch.nan, torch.inf])
    boxes = torch.tensor([0.0, 0, 0, 2, 2, 2, 0]).repeat(29, 1)
    for number, odd in enumerate((0, -2, torch.nan, torch.inf)):
        boxes[7 * number : 7 * number + 7].fill_diagonal_(odd)
    check_points_in_boxes(torch.cartesian_prod(steps, steps, steps)[None], boxes[None])


def test_uninstalling_gives_the_modules_their_torch_back():
    with stock():
        assert ops.points_in_boxes_part.__globals__["torch"] is torch


@each_size
@each_dtype
@pytest.mark.parametrize("channels", [0, 4])
def test_roipoint_pool(points, boxes, dtype, atol, channels):
    points, boxes = scene(points, boxes, dtype)
    features = torch.randn(*points.shape[:2], channels).to(dtype)
    inside, rows = held(points, boxes).mT.bool(), torch.cat([points, features], 2)
    expected = rows.new_zeros(*boxes.shape[:2], 16, 3 + channels)
    for cloud, box in inside.any(2).nonzero():
        expected[cloud, box] = rows[cloud, inside[cloud, box]].repeat(16, 1)[:16]
    torch.testing.assert_close(
        ops.RoIPointPool3d(16)(points, features, boxes), (expected, 1 - inside.any(2).int())
    )


@each_size
@each_dtype
@pytest.mark.parametrize(("mode", "reduce"), [("max", torch.amax), ("avg", torch.mean)])
def test_roiaware_pool(points, boxes, dtype, atol, mode, reduce):
    points, boxes = (one[0] for one in scene(points, boxes, dtype))
    inside, grid = held(points[None], boxes[None])[0].T, torch.tensor([2, 3, 1])

    def reference(features):
        pooled = features.new_zeros(len(boxes), *grid, 4) + 0 * features.sum()
        for number, box in enumerate(boxes.float()):
            x, y, z = (points - box[:3]).T
            cos, sin = box[6].cos(), box[6].sin()
            local = torch.stack([x * cos + y * sin + box[3] / 2, y * cos - x * sin + box[4] / 2, z], 1)
            cells = (local / box[3:6] * grid).long().clamp(max=grid - 1)
            for cell in cells[inside[number] == 1].unique(dim=0):
                members = (cells == cell).all(1) & (inside[number] == 1)
                pooled[number, *cell] = reduce(features[members][:3], 0)
        return pooled

    layer = ops.RoIAwarePool3d((2, 3, 1), max_pts_per_voxel=4, mode=mode)
    features = torch.randn(len(points), 4).to(dtype).requires_grad_()
    assert_same(lambda features: layer(boxes, points, features), features, reference=reference, atol=atol)
