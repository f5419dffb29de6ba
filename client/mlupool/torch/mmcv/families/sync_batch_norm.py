"""The steps of SyncBatchNorm, between which mmcv exchanges sums among processes.

Activations come as (batch, channel, pixel). The host does the arithmetic that has one number for each channel.
"""

import torch
from torch import Tensor

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point


@entry_point
def sync_bn_forward_mean(device: Device, input: Tensor, mean: Tensor) -> None:
    device.fill((mean, device.ops.sync_batch_norm_stats(_rows(device, input)).mean))


@entry_point
def sync_bn_forward_var(device: Device, input: Tensor, mean: Tensor, var: Tensor) -> None:
    """The mean square distance from `mean`, which is that of all the processes."""
    own_mean, invstd = device.download(*device.ops.sync_batch_norm_stats(_rows(device, input), eps=0))
    var.copy_(torch.where(invstd == 0, 0, invstd**-2) + (own_mean - mean) ** 2)


@entry_point
def sync_bn_forward_output(
    device: Device,
    input: Tensor,
    mean: Tensor,
    var: Tensor,
    weight: Tensor,
    bias: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    norm: Tensor,
    std: Tensor,
    output: Tensor,
    eps: float,
    momentum: float,
    group_size: int,
) -> None:
    deviation = (var + eps).sqrt()
    if input.numel():
        arrays = _rows(device, input), device.upload(mean), device.upload(1 / deviation)
        gain, offset = device.upload_float32(weight), device.upload_float32(bias)
        device.fill(
            (norm.mT, device.ops.sync_batch_norm_elemt(*arrays)),
            (output.mT, device.ops.sync_batch_norm_elemt(*arrays, filter=gain, bias=offset)),
        )
    std.copy_(deviation)
    if running_mean is not None and running_var is not None:
        count = _count(input) * group_size
        unbiased = var * (count / (count - 1)) if count > 1 else var
        for average, latest in (running_mean, mean), (running_var, unbiased):
            average.copy_(average.float().lerp(latest, momentum))


@entry_point
def sync_bn_backward_param(
    device: Device, grad_output: Tensor, norm: Tensor, grad_weight: Tensor, grad_bias: Tensor
) -> None:
    sums = device.ops.sync_batch_norm_backward_reduce(*_normalized(device, grad_output, norm))
    assert sums.dfilter is not None
    assert sums.dbias is not None
    device.fill((grad_weight, sums.dfilter), (grad_bias, sums.dbias))


@entry_point
def sync_bn_backward_data(
    device: Device,
    grad_output: Tensor,
    weight: Tensor,
    grad_weight: Tensor,
    grad_bias: Tensor,
    norm: Tensor,
    std: Tensor,
    grad_input: Tensor,
) -> None:
    result = device.ops.sync_batch_norm_backward_elemt(
        *_normalized(device, grad_output, norm),
        filter=device.upload(weight / std),
        mean_dy=device.upload(grad_bias.float() / _count(norm)),
        mean_dy_xmu=device.upload(grad_weight.float() / _count(norm)),
    )
    device.fill((grad_input.mT, result))


def _rows(device: Device, activations: Tensor) -> DeviceArray:
    return device.upload_float32(activations.mT)


def _count(activations: Tensor) -> int:
    """The elements in a channel."""
    return activations.shape[0] * activations.shape[2]


def _normalized(
    device: Device, gradient: Tensor, norm: Tensor
) -> tuple[DeviceArray, DeviceArray, DeviceArray, DeviceArray]:
    """The first inputs of a backward step. mmcv saves normalized activations, so the mean is 0 and invstd is 1."""
    channels = norm.shape[1:2].numel()
    return (
        _rows(device, gradient),
        _rows(device, norm),
        device.pool.zeros(channels),
        device.pool.full(channels, 1.0),
    )
