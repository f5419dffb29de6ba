"""Focal losses. mmcv reduces the losses, and multiplies the derivatives by the incoming gradient.

A sample's softmax loss is the sigmoid loss of a single logit: the log-odds of its own class.
"""

from typing import Any

import torch
from torch import Tensor

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point
from mlupool_proto.types.errors import Refused


@entry_point
def sigmoid_focal_loss_forward(
    device: Device, input: Tensor, target: Tensor, weight: Tensor, output: Tensor, gamma: float, alpha: float
) -> None:
    if target.numel() and (highest := int(target.max())) > input.shape[1]:
        raise Refused(
            f"a target is {highest}, but the background's is {input.shape[1]}, and none may be higher"
        )
    arrays = _upload(device, input, target, weight)
    device.fill(
        (output, device.ops.focal_loss_sigmoid_forward(**arrays, alpha=alpha, gamma=gamma, saturate=True))
    )


@entry_point
def sigmoid_focal_loss_backward(
    device: Device,
    input: Tensor,
    target: Tensor,
    weight: Tensor,
    grad_input: Tensor,
    gamma: float,
    alpha: float,
) -> None:
    arrays = _upload(device, input, target, weight)
    device.fill((grad_input, device.ops.focal_loss_sigmoid_backward(**arrays, alpha=alpha, gamma=gamma)))


@entry_point
def softmax_focal_loss_forward(
    device: Device, input: Tensor, target: Tensor, weight: Tensor, output: Tensor, gamma: float, alpha: float
) -> None:
    own, scale = _own_class(input, target, weight)
    losses = device.ops.focal_loss_sigmoid_forward(*_as_one_class(device, own), alpha=alpha, gamma=gamma)
    output.copy_((device.download(losses)[0] * scale)[:, 0])


@entry_point
def softmax_focal_loss_backward(
    device: Device,
    input: Tensor,
    target: Tensor,
    weight: Tensor,
    buff: Tensor,
    grad_input: Tensor,
    gamma: float,
    alpha: float,
) -> None:
    own, scale = _own_class(input, target, weight)
    slopes = device.ops.focal_loss_sigmoid_backward(*_as_one_class(device, own), alpha=alpha, gamma=gamma)
    by_log = device.download(slopes)[0] * scale / (1 - own)
    # The derivative of log(own) by a logit is minus that class's probability, plus 1 for the sample's own class.
    grad_input.copy_((input * -by_log).scatter_add_(1, target.clamp(min=0)[:, None], by_log))


def _own_class(softmax: Tensor, target: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """Columns of each sample's probability, short of 0 and 1, and of its weight. A negative target is ignored."""
    if (target >= softmax.shape[1]).any():
        raise Refused(f"a target is {int(target.max())}, but there are {softmax.shape[1]} classes")
    classes, counts, floats = target.clamp(min=0)[:, None], target[:, None] >= 0, torch.finfo(torch.float32)
    own = softmax.gather(1, classes).float().clamp(floats.tiny, 1 - floats.eps / 2)
    return own, counts * weight[classes] if weight.numel() else counts


def _as_one_class(device: Device, probabilities: Tensor) -> tuple[DeviceArray, DeviceArray]:
    return device.upload(probabilities.logit()), device.pool.zeros(len(probabilities), "int32")


def _upload(device: Device, input: Tensor, target: Tensor, weight: Tensor) -> dict[str, Any]:
    return {
        "input": device.upload_float32(input),
        "target": device.upload(target.clamp(min=-1).int()),
        "weight": device.upload_float32(weight) if weight.numel() else None,
    }
