"""Trains a small detector of cars in point clouds, on a CPU, where mmcv alone has no sparse convolution.

The model is ordinary mmcv code: voxels, sparse convolutions, a head that proposes a box at each site, and rotated NMS.
`mlupool.torch.install()` is the only line that it would not have on a GPU. It works with mmcv and with mmcv-lite.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

import mlupool.torch

mlupool.torch.install()

from mmcv import ops  # noqa: E402  With mmcv-lite, this can only be imported after the line above.

SIDE, HEIGHT, VOXEL = 32, 2, 0.25
CAR = torch.tensor([4.0, 1.8, 1.5])
STEPS = 60


def scene() -> tuple[Tensor, Tensor]:
    """Points on four cars and on the ground, and the cars' boxes: the bottom's centre, three sides and an angle."""
    places = torch.tensor([[8, 8], [8, 24], [24, 8], [24, 24]]) + 8 * torch.rand(4, 2) - 4
    angles = torch.rand(4, 1) - 0.5
    x, y, z = ((torch.rand(4, 400, 3) - torch.tensor([0.5, 0.5, 0])) * CAR).unbind(2)
    cos, sin = angles.cos(), angles.sin()
    cars = torch.stack([x * cos - y * sin + places[:, :1], x * sin + y * cos + places[:, 1:], z], 2)
    ground = torch.rand(600, 3) * torch.tensor([SIDE, SIDE, 0.2])
    boxes = torch.cat([places, torch.zeros(4, 1), CAR.expand(4, 3), angles], 1)
    return torch.cat([cars.flatten(0, 1), ground]), boxes


def block(convolution: nn.Module) -> nn.Module:
    return ops.SparseSequential(convolution, nn.BatchNorm1d(convolution.out_channels), nn.ReLU())


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.voxelize = ops.Voxelization([VOXEL] * 3, [0, 0, 0, SIDE, SIDE, HEIGHT], max_num_points=4)
        self.backbone = ops.SparseSequential(
            block(ops.SubMConv3d(2, 16, 3)),
            block(ops.SparseConv3d(16, 32, 3, stride=2, padding=1)),
            block(ops.SparseConv3d(32, 32, (4, 3, 3), stride=2, padding=(0, 1, 1))),
            block(ops.SubMConv3d(32, 32, (1, 5, 5))),
        )
        self.head = nn.Linear(32, 4)

    def forward(self, points: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The places of the sites on the ground, the logit that each is on a car, and that car's x, y and angle."""
        voxels, cells, counts = self.voxelize(points)
        features = torch.stack([voxels[..., 2].sum(1) / counts, counts], 1)
        grid = self.voxelize.grid_size.flip(0).tolist()
        sites = self.backbone(ops.SparseConvTensor(features, functional.pad(cells, (1, 0)), grid, 1))
        places = functional.pad(sites.indices[:, [3, 2]] * 4 * VOXEL, (0, 1))
        outputs = self.head(sites.features)
        return places, outputs[:, 0], places + outputs[:, 1:]


def loss_of(model: Detector, points: Tensor, boxes: Tensor) -> Tensor:
    places, logits, poses = model(points)
    owners = ops.points_in_boxes_part(places[None], boxes[None])[0]
    on_car = owners >= 0
    misplaced = functional.l1_loss(poses[on_car], boxes[owners[on_car]][:, [0, 1, 6]])
    return functional.binary_cross_entropy_with_logits(logits, on_car.float()) + misplaced


def detect(model: Detector, points: Tensor) -> Tensor:
    """The cars from above, as x, y, length, width, angle and score."""
    _, logits, poses = model(points)
    boxes = torch.cat([poses[:, :2], CAR[:2].expand(len(poses), 2), poses[:, 2:]], 1)
    found, _ = ops.nms_rotated(boxes[logits > 0], logits[logits > 0].sigmoid(), iou_threshold=0.1)
    return found


def main() -> None:
    torch.manual_seed(0)
    model = Detector()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for step in range(STEPS + 1):
        loss = loss_of(model, *scene())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 10 == 0:
            print(f"step {step:3}: loss {loss.item():.3f}")

    points, cars = scene()
    with torch.no_grad():
        found = detect(model.eval(), points)
    for x, y, *_, score in found.tolist():
        miss = (cars[:, :2] - torch.tensor([x, y])).norm(dim=1).min()
        print(f"a car at ({x:4.1f}, {y:4.1f}) with score {score:.2f}, {miss:.2f} m from a real one")


if __name__ == "__main__":
    main()
