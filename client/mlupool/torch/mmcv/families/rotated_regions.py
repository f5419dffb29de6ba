"""Bilinear sampling of feature maps in rotated regions."""

import math

import torch
from torch import Tensor

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch.device import NHWC, Device
from mlupool.torch.mmcv.entry_points import entry_point
from mlupool_proto.types.errors import Refused


@entry_point
def roi_align_rotated_forward(
    device: Device,
    input: Tensor,
    rois: Tensor,
    output: Tensor,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    aligned: bool,
    clockwise: bool,
) -> None:
    if not output.numel():
        return
    if aligned and not (rois[:, 3:5] >= 0).all():
        raise Refused("an aligned region has a side that is negative or NaN")
    bins = device.ops.roi_align_rotated_forward(
        device.upload_float32(input.permute(NHWC)),
        device.upload_float32(rois),
        pooled_height=pooled_height,
        pooled_width=pooled_width,
        sample_ratio=max(sampling_ratio, 0),
        spatial_scale=spatial_scale,
        aligned=aligned,
        clockwise=clockwise,
    )
    device.fill((output.permute(NHWC), bins))


@entry_point
def roi_align_rotated_backward(
    device: Device,
    grad_output: Tensor,
    rois: Tensor,
    grad_input: Tensor,
    /,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    aligned: bool,
    clockwise: bool,
) -> None:
    """The extension has the names of the three tensors in the wrong order, so mmcv passes them by position."""
    if not grad_output.numel():
        return
    batch, _, height, width = grad_input.shape
    gradient = device.ops.roi_align_rotated_backward(
        device.upload_float32(grad_output.permute(NHWC)),
        device.upload_float32(rois),
        batch=batch,
        height=height,
        width=width,
        sample_ratio=max(sampling_ratio, 0),
        spatial_scale=spatial_scale,
        aligned=aligned,
        clockwise=clockwise,
    )
    device.fill((grad_input.permute(NHWC), gradient))


@entry_point
def riroi_align_rotated_forward(
    device: Device,
    features: Tensor,
    rois: Tensor,
    output: Tensor,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
    num_samples: int,
    num_orientations: int,
    clockwise: bool,
) -> None:
    """Each run of `num_orientations` channels covers a full circle, and is turned by the region's angle."""
    _check_orientations(output, num_orientations)
    bins = torch.empty_like(output)
    settings = pooled_height, pooled_width, spatial_scale, num_samples, False, clockwise
    roi_align_rotated_forward(device, features, rois, bins, *settings)
    _turn(bins, rois[:, 5], num_orientations, output, backward=False)


@entry_point
def riroi_align_rotated_backward(
    device: Device,
    top_grad: Tensor,
    rois: Tensor,
    bottom_grad: Tensor,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
    num_samples: int,
    num_orientations: int,
    clockwise: bool,
) -> None:
    grads = torch.empty_like(top_grad)
    _turn(top_grad, rois[:, 5], num_orientations, grads, backward=True)
    settings = pooled_height, pooled_width, spatial_scale, num_samples, False, clockwise
    roi_align_rotated_backward(device, grads, rois, bottom_grad, *settings)


def _check_orientations(bins: Tensor, orientations: int) -> None:
    if orientations <= 0 or bins.shape[1] % orientations:
        raise Refused(f"{bins.shape[1]} channels do not divide into runs of {orientations} orientations")


def _turn(bins: Tensor, angles: Tensor, orientations: int, output: Tensor, backward: bool) -> None:
    """Rolls each region's orientations by a whole number of steps, and blends each with its neighbour by the rest."""
    steps = (angles.detach().float() * orientations).double().div(2 * math.pi).float().view(-1, 1, 1, 1, 1)
    whole, direction = steps.floor(), -1 if backward else 1
    runs = bins.detach().unflatten(1, (-1, orientations))
    first = torch.arange(orientations, device="cpu").view(-1, 1, 1) - direction * whole.long()
    near, far = (runs.gather(2, (one % orientations).expand_as(runs)) for one in (first, first + direction))
    torch.lerp(near, far, (steps - whole).to(bins.dtype), out=output.view_as(runs))


@entry_point
def rotated_feature_align_forward(
    device: Device, features: Tensor, best_bboxes: Tensor, output: Tensor, spatial_scale: float, points: int
) -> None:
    if output.numel():
        arrays = _maps_and_boxes(device, features, best_bboxes)
        refined = device.ops.rotated_feature_align_forward(
            *arrays, spatial_scale=spatial_scale, points=points
        )
        device.fill((output.permute(NHWC), refined))


@entry_point
def rotated_feature_align_backward(
    device: Device,
    top_grad: Tensor,
    best_bboxes: Tensor,
    bottom_grad: Tensor,
    spatial_scale: float,
    points: int,
) -> None:
    if bottom_grad.numel():
        arrays = _maps_and_boxes(device, top_grad, best_bboxes)
        gradient = device.ops.rotated_feature_align_backward(
            *arrays, spatial_scale=spatial_scale, points=points
        )
        device.fill((bottom_grad.permute(NHWC), gradient))


def _maps_and_boxes(device: Device, maps: Tensor, boxes: Tensor) -> tuple[DeviceArray, DeviceArray]:
    """mmcv takes the pixels' boxes in any shape, and models pass one long list."""
    shape = len(maps), *maps.shape[2:], 5
    if boxes.numel() != math.prod(shape):
        raise Refused(f"boxes of shape {tuple(boxes.shape)} are not one for each pixel, which is {shape}")
    return device.upload_float32(maps.permute(NHWC)), device.upload_float32(boxes.reshape(shape))
