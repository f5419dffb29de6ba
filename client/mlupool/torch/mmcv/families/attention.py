"""Multi-scale deformable attention. `im2col_step` does not change the result."""

import torch
from torch import Tensor

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point
from mlupool_proto.types.errors import Refused


@entry_point
def ms_deform_attn_forward(
    device: Device,
    value: Tensor,
    value_spatial_shapes: Tensor,
    value_level_start_index: Tensor,
    sampling_locations: Tensor,
    attention_weights: Tensor,
    im2col_step: int,
) -> Tensor:
    inputs = value, value_spatial_shapes, value_level_start_index, sampling_locations, attention_weights
    return attend(device, *inputs).to(value.dtype)


@entry_point
def ms_deform_attn_backward(
    device: Device,
    value: Tensor,
    value_spatial_shapes: Tensor,
    value_level_start_index: Tensor,
    sampling_locations: Tensor,
    attention_weights: Tensor,
    grad_output: Tensor,
    grad_value: Tensor,
    grad_sampling_loc: Tensor,
    grad_attn_weight: Tensor,
    im2col_step: int,
) -> None:
    inputs = value, value_spatial_shapes, value_level_start_index, sampling_locations, attention_weights
    results = gradients(device, grad_output, *inputs, as_sampling_grid=False)
    device.fill(*zip((grad_value, grad_sampling_loc, grad_attn_weight), results, strict=True))


def attend(device: Device, *inputs: Tensor) -> Tensor:
    """The result in float32, for the first five arguments of `ms_deform_attn_forward`."""
    sums = device.ops.ms_deform_attn_forward(*_upload(device, *inputs))
    batch, queries, heads, channels = sums.shape
    # Not a view of the downloaded tensor, as autograd would forbid writing to that in place.
    result = inputs[0].new_empty((batch, queries, heads * channels), dtype=torch.float32)
    device.fill((result.view(sums.shape), sums))
    return result


def gradients(
    device: Device, gradient: Tensor, *inputs: Tensor, as_sampling_grid: bool
) -> tuple[DeviceArray, ...]:
    """Those of the values, of the locations and of the weights."""
    by_head = device.upload_float32(gradient.unflatten(2, inputs[0].shape[2:]))
    return device.ops.ms_deform_attn_backward(
        *_upload(device, *inputs), by_head, as_sampling_grid=as_sampling_grid
    )


def _upload(
    device: Device, value: Tensor, shapes: Tensor, starts: Tensor, locations: Tensor, weights: Tensor
) -> tuple[DeviceArray, DeviceArray, DeviceArray, DeviceArray, DeviceArray]:
    if value.ndim != 4 or shapes.shape != (*starts.shape, 2):
        raise Refused("the value must have 4 axes, and each level a height, a width and a start")
    if (shapes < 0).any() or (starts < 0).any() or (starts + shapes.prod(1) > value.shape[1]).any():
        raise Refused(f"a level does not lie within the value's {value.shape[1]} keys")
    return (
        device.upload_float32(value),
        device.upload(shapes.int()),
        device.upload(starts.int()),
        device.upload_float32(locations),
        device.upload_float32(weights),
    )
