"""Sorts points into the cells of a grid."""

import torch
from torch import Tensor

from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point, lite_entry_point
from mlupool_proto.types.errors import Refused


@entry_point
def hard_voxelize_forward(
    device: Device,
    points: Tensor,
    voxel_size: Tensor,
    coors_range: Tensor,
    voxels: Tensor,
    coors: Tensor,
    num_points_per_voxel: Tensor,
    voxel_num: Tensor,
    max_points: int,
    max_voxels: int,
    NDim: int = 3,
    deterministic: bool = True,
) -> None:
    """The deterministic result is one of those that the other mode may give."""
    if not max_points:
        raise Refused("max_points is 0, but a voxel needs a point")
    if not len(points):
        return
    grid = map(device.upload, (voxel_size, coors_range))
    results = device.ops.voxelization(
        device.upload_float32(points), *grid, max_points=max_points, max_voxels=min(max_voxels, len(points))
    )
    count = len(results.coors)
    device.fill(*zip((voxels[:count], coors[:count], num_points_per_voxel[:count]), results, strict=True))
    voxel_num.fill_(count)


@lite_entry_point
def dynamic_voxelize_forward(
    device: Device, points: Tensor, voxel_size: Tensor, coors_range: Tensor, coors: Tensor, NDim: int = 3
) -> None:
    """Gives each point's cell as (z, y, x), or three times -1 outside the grid."""
    grid = (((coors_range[3:] - coors_range[:3]) / voxel_size).double() + 0.5).floor().float()
    columns = torch.stack([coors_range[:3], voxel_size, grid])[..., None]
    least, size, cells = map(device.upload, columns)
    places = (device.upload_float32(points[:, :3].T) - least) / size
    inside = ((places >= 0) & (places < cells)).all(0)
    device.fill((coors.T, device.pool.where(inside, places[::-1], -1).astype("int32")))


@entry_point
def dynamic_point_to_voxel_forward(
    device: Device, feats: Tensor, coors: Tensor, reduce_type: str
) -> list[Tensor]:
    results = device.ops.dynamic_point_to_voxel_forward(
        device.upload_float32(feats), device.upload(coors), reduce_type=_reduce_mode(reduce_type)
    )
    voxel_feats, voxel_coors, *numbers = device.download(*results)
    return [voxel_feats.to(feats.dtype), voxel_coors.to(coors.dtype), *numbers]


@entry_point
def dynamic_point_to_voxel_backward(
    device: Device,
    grad_feats: Tensor,
    grad_reduced_feats: Tensor,
    feats: Tensor,
    reduced_feats: Tensor,
    coors_idx: Tensor,
    reduce_count: Tensor,
    reduce_type: str,
) -> None:
    of_voxels, points, voxels = map(device.upload_float32, (grad_reduced_feats, feats, reduced_feats))
    voxel_of, counts = map(device.upload, (coors_idx, reduce_count))
    grads = device.ops.dynamic_point_to_voxel_backward(
        of_voxels,
        points,
        voxels,
        voxel_of,
        counts,
        [len(reduced_feats)],
        reduce_type=_reduce_mode(reduce_type),
    )
    device.fill((grad_feats, grads))


def _reduce_mode(reduce_type: str) -> str:
    if reduce_type not in ("max", "mean", "sum"):
        raise Refused(f"reduce_type is {reduce_type!r}, but must be 'max', 'mean' or 'sum'")
    return f"d{reduce_type}"
