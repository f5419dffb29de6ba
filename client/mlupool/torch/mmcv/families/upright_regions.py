"""Pooling of feature maps in upright regions, and along their borders."""

from torch import Tensor

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch.device import NHWC, Device
from mlupool.torch.mmcv.entry_points import entry_point


@entry_point
def deform_roi_pool_forward(
    device: Device,
    input: Tensor,
    rois: Tensor,
    offset: Tensor,
    output: Tensor,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    gamma: float,
) -> None:
    if not output.numel():
        return
    bins = device.ops.deform_roi_pool_forward(
        *_deform_inputs(device, input, rois, offset, output),
        pooled_height=pooled_height,
        pooled_width=pooled_width,
        spatial_scale=spatial_scale,
        sampling_ratio=sampling_ratio,
        gamma=gamma,
    )
    device.fill((output.permute(NHWC), bins))


@entry_point
def deform_roi_pool_backward(
    device: Device,
    grad_output: Tensor,
    input: Tensor,
    rois: Tensor,
    offset: Tensor,
    grad_input: Tensor,
    grad_offset: Tensor,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    gamma: float,
) -> None:
    if not grad_output.numel():
        return
    # With `vendor`, the offsets' gradient at the map's edge is mmcv's, which is not the derivative.
    for_maps, for_offset = device.ops.deform_roi_pool_backward(
        device.upload_float32(grad_output.permute(NHWC)),
        *_deform_inputs(device, input, rois, offset, grad_output),
        spatial_scale=spatial_scale,
        sampling_ratio=sampling_ratio,
        gamma=gamma,
        vendor=True,
    )
    if for_offset is None:
        device.fill((grad_input.permute(NHWC), for_maps))
    else:
        device.fill((grad_input.permute(NHWC), for_maps), (grad_offset.view(for_offset.shape), for_offset))


def _deform_inputs(
    device: Device, maps: Tensor, rois: Tensor, offset: Tensor, bins: Tensor
) -> tuple[DeviceArray, DeviceArray, DeviceArray | None]:
    """mmcv takes the offsets in any shape, and an empty tensor for none."""
    planes = device.upload_float32(offset.reshape(-1, 2, *bins.shape[2:])) if offset.numel() else None
    return device.upload_float32(maps.permute(NHWC)), device.upload_float32(rois), planes


@entry_point
def border_align_forward(
    device: Device, input: Tensor, boxes: Tensor, output: Tensor, argmax_idx: Tensor, pool_size: int
) -> None:
    if output.numel():
        arrays = device.upload_float32(input.permute(NHWC)), device.upload_float32(boxes)
        maxima, steps = device.ops.border_align_forward(*arrays, pool_size=pool_size, any_boxes=True)
        device.fill((output.permute(NHWC), maxima), (argmax_idx.permute(NHWC), steps))


@entry_point
def border_align_backward(
    device: Device, grad_output: Tensor, boxes: Tensor, argmax_idx: Tensor, grad_input: Tensor, pool_size: int
) -> None:
    if not grad_output.numel():
        return
    gradient = device.ops.border_align_backward(
        device.upload_float32(grad_output.permute(NHWC)),
        device.upload_float32(boxes),
        device.upload(argmax_idx.permute(NHWC)),
        height=grad_input.shape[2],
        width=grad_input.shape[3],
        pool_size=pool_size,
        any_boxes=True,
    )
    device.fill((grad_input.permute(NHWC), gradient))
