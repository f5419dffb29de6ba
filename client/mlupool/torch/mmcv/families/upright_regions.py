"""Pooling of feature maps in upright regions, and along their borders."""

import torch
from torch import Tensor

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch import bins
from mlupool.torch.device import NHWC, Device
from mlupool.torch.mmcv.entry_points import entry_point
from mlupool_proto.types.errors import Refused

_MAXIMUM = 0
"""The `pool_mode` that takes the greatest sample of a bin."""

# On a CPU, mmcv's search for that sample starts from here.
_LEAST_MAXIMUM = -10000


@entry_point
def roi_align_forward(
    device: Device,
    input: Tensor,
    rois: Tensor,
    output: Tensor,
    argmax_y: Tensor,
    argmax_x: Tensor,
    aligned_height: int,
    aligned_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    pool_mode: int,
    aligned: bool,
) -> None:
    if not output.numel():
        return
    if aligned and not (rois[:, 3:] >= rois[:, 1:3]).all():
        raise Refused("an aligned region has a side that is negative or NaN")
    # With `vendor`, a bin without samples gives the lowest float, and one whose y is -1 has no gradient.
    results = device.ops.roi_align_forward(
        device.upload_float32(input.permute(NHWC)),
        device.upload_float32(rois),
        pooled_height=aligned_height,
        pooled_width=aligned_width,
        sampling_ratio=sampling_ratio,
        spatial_scale=spatial_scale,
        pool_mode=pool_mode,
        aligned=aligned,
        vendor=True,
    )
    if pool_mode != _MAXIMUM:
        device.fill((output.permute(NHWC), results))
        return
    device.fill(*zip((one.permute(NHWC) for one in (output, argmax_x, argmax_y)), results, strict=True))
    if output.min() <= _LEAST_MAXIMUM:
        unfound = output <= _LEAST_MAXIMUM
        output[unfound], argmax_x[unfound], argmax_y[unfound] = _LEAST_MAXIMUM, -1, -1


@entry_point
def roi_align_backward(
    device: Device,
    grad_output: Tensor,
    rois: Tensor,
    argmax_y: Tensor,
    argmax_x: Tensor,
    grad_input: Tensor,
    aligned_height: int,
    aligned_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    pool_mode: int,
    aligned: bool,
) -> None:
    if not grad_output.numel():
        return
    batch, _, height, width = grad_input.shape
    places = (argmax_x, argmax_y) if pool_mode == _MAXIMUM else ()
    gradient = device.ops.roi_align_backward(
        device.upload_float32(grad_output.permute(NHWC)),
        device.upload_float32(rois),
        *(device.upload_float32(one.permute(NHWC)) for one in places),
        batch=batch,
        height=height,
        width=width,
        spatial_scale=spatial_scale,
        sampling_ratio=sampling_ratio,
        aligned=aligned,
    )
    device.fill((grad_input.permute(NHWC), gradient))


@entry_point
def roi_pool_forward(
    device: Device,
    input: Tensor,
    rois: Tensor,
    output: Tensor,
    argmax: Tensor,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
) -> None:
    """mmcv passes over a region without area. Its argmax stays 0, so the map's first pixel gets its gradient."""
    if not output.numel():
        return
    if not rois.is_floating_point():
        raise Refused(f"it takes regions of floats, and these are {rois.dtype}")
    scale = rois.new_tensor(spatial_scale)
    starts = rois.detach()[:, 1:3] * scale
    sides = _multiply_add(rois.detach()[:, 3:] + 1, scale, -starts)
    down, across = (
        _edges(starts[:, 1], sides[:, 1], pooled_height),
        _edges(starts[:, 0], sides[:, 0], pooled_width),
    )
    bins.fill_maxima(device, input, rois, down, across, output, argmax)
    flat = (sides <= 0).any(dim=1).nonzero()[:, 0]
    output[flat], argmax[flat] = 0, 0


def _edges(starts: Tensor, sides: Tensor, count: int) -> bins.Edges:
    edges = _multiply_add(sides[:, None] / count, torch.arange(count + 1, device="cpu"), starts[:, None])
    return edges.float().numpy()


def _multiply_add(value: Tensor, factor: Tensor, term: Tensor) -> Tensor:
    """Rounds as a GPU does: once for float32, and after each step for narrower floats."""
    exact = value.double() if value.dtype is torch.float32 else value
    return (exact * factor + term).to(value.dtype)


@entry_point
def roi_pool_backward(
    device: Device,
    grad_output: Tensor,
    rois: Tensor,
    argmax: Tensor,
    grad_input: Tensor,
    pooled_height: int,
    pooled_width: int,
    spatial_scale: float,
) -> None:
    if grad_output.numel():
        batch, _, height, width = grad_input.shape
        gradient = bins.maxima_backward(device, grad_output.float(), rois, argmax, batch, height, width)
        device.fill((grad_input, gradient))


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
    means = device.ops.deform_roi_pool_forward(
        *_deform_inputs(device, input, rois, offset, output),
        pooled_height=pooled_height,
        pooled_width=pooled_width,
        spatial_scale=spatial_scale,
        sampling_ratio=sampling_ratio,
        gamma=gamma,
    )
    device.fill((output.permute(NHWC), means))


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
    device: Device, maps: Tensor, rois: Tensor, offset: Tensor, output: Tensor
) -> tuple[DeviceArray, DeviceArray, DeviceArray | None]:
    """mmcv takes the offsets in any shape, and an empty tensor for none."""
    planes = device.upload_float32(offset.reshape(-1, 2, *output.shape[2:])) if offset.numel() else None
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
