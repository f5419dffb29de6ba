"""The points in 3-D boxes. mmcv's rules for NaN and infinity are the real library's, so these all set `vendor`."""

from torch import Tensor

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point


@entry_point
def points_in_boxes_part_forward(
    device: Device, boxes_tensor: Tensor, pts_tensor: Tensor, box_idx_of_points_tensor: Tensor
) -> None:
    device.fill(
        (box_idx_of_points_tensor, _points_in_boxes(device, boxes_tensor, pts_tensor, every_box=False))
    )


@entry_point
def points_in_boxes_all_forward(
    device: Device, boxes_tensor: Tensor, pts_tensor: Tensor, box_idx_of_points_tensor: Tensor
) -> None:
    """The output is given as zeros, and few of them change, so only the places of those come back."""
    is_held = _points_in_boxes(device, boxes_tensor, pts_tensor, every_box=True)
    (places,) = device.download(device.pool.array.argwhere(is_held.ravel()))
    box_idx_of_points_tensor.put_(places.long(), box_idx_of_points_tensor.new_ones(len(places)))


@entry_point
def points_in_boxes_cpu_forward(
    device: Device, boxes_tensor: Tensor, pts_tensor: Tensor, pts_indices_tensor: Tensor
) -> None:
    points_in_boxes_all_forward(device, boxes_tensor[None], pts_tensor[None], pts_indices_tensor.T[None])


def _points_in_boxes(device: Device, boxes: Tensor, points: Tensor, *, every_box: bool) -> DeviceArray:
    return device.ops.points_in_boxes(
        *map(device.upload_float32, (points, boxes)), vendor=True, from_bottom=True, every_box=every_box
    )


@entry_point
def roiaware_pool3d_forward(
    device: Device,
    rois: Tensor,
    pts: Tensor,
    pts_feature: Tensor,
    argmax: Tensor,
    pts_idx_of_voxels: Tensor,
    pooled_features: Tensor,
    pool_method: int,
) -> None:
    """The lists of points are nearly all zeros, as they were given. One more round trip spares copying those."""
    if not (pooled_features.numel() and len(pts)):
        argmax.fill_(0 if pool_method else -1)
        return
    _, out_x, out_y, out_z, room = pts_idx_of_voxels.shape
    winners, lists, pooled = device.ops.roi_aware_pool3d_forward(
        *map(device.upload_float32, (rois, pts, pts_feature)),
        pool_method=pool_method,
        max_pts_each_voxel=room,
        out_x=out_x,
        out_y=out_y,
        out_z=out_z,
        vendor=True,
    )
    used = 1 + int(lists[..., 0].max())
    device.fill(
        (argmax, winners), (pts_idx_of_voxels[..., :used], lists[..., :used]), (pooled_features, pooled)
    )


@entry_point
def roiaware_pool3d_backward(
    device: Device,
    pts_idx_of_voxels: Tensor,
    argmax: Tensor,
    grad_out: Tensor,
    grad_in: Tensor,
    pool_method: int,
) -> None:
    if not (grad_out.numel() and grad_in.numel()):
        return
    zeros = device.pool.zeros
    if pool_method:
        used = 1 + int(pts_idx_of_voxels[..., 0].max())
        lists, winners = device.upload(pts_idx_of_voxels[..., :used]), zeros(argmax.shape, "int32")
    else:
        lists, winners = zeros((*argmax.shape[:4], 1), "int32"), device.upload(argmax)
    sums = device.ops.roi_aware_pool3d_backward(
        lists, winners, device.upload_float32(grad_out), pool_method=pool_method, pts_num=len(grad_in)
    )
    device.fill((grad_in, sums))


@entry_point
def roipoint_pool3d_forward(
    device: Device,
    xyz: Tensor,
    boxes3d: Tensor,
    pts_feature: Tensor,
    pooled_features: Tensor,
    pooled_empty_flag: Tensor,
) -> None:
    if not (xyz.numel() and pooled_features.numel()):
        pooled_empty_flag.fill_(1)
        return
    points, boxes = map(device.upload_float32, (xyz, boxes3d))
    # The operator needs some feature, so the coordinates stand in for none.
    features = device.upload_float32(pts_feature) if pts_feature.numel() else points
    pooled, is_empty = device.ops.roi_point_pool3d(
        points, features, boxes, sampled_pts_num=pooled_features.shape[2], vendor=True
    )
    device.fill(
        (pooled_features, pooled if pts_feature.numel() else pooled[..., :3]), (pooled_empty_flag, is_empty)
    )
