"""The sigmoid focal loss. mmcv reduces the losses, and multiplies the derivatives by the incoming gradient."""

from typing import Any

from torch import Tensor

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


def _upload(device: Device, input: Tensor, target: Tensor, weight: Tensor) -> dict[str, Any]:
    return {
        "input": device.upload_float32(input),
        "target": device.upload(target.clamp(min=-1).int()),
        "weight": device.upload_float32(weight) if weight.numel() else None,
    }
