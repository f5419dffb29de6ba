"""The temporal shift. mmcv moves the gradient in the same direction as the frames, which is not the true one."""

from torch import Tensor

from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point


@entry_point
def tin_shift_forward(device: Device, input: Tensor, shift: Tensor, output: Tensor) -> None:
    if input.numel():
        device.fill(
            (output, device.ops.tin_shift_forward(device.upload_float32(input), device.upload(shift)))
        )


@entry_point
def tin_shift_backward(device: Device, grad_output: Tensor, shift: Tensor, grad_input: Tensor) -> None:
    tin_shift_forward(device, grad_output, shift, grad_input)
