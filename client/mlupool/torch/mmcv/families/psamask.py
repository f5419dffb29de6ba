"""PSANet's attention masks. The sizes besides the mask's follow from it and from the tensors."""

from torch import Tensor

from mlupool.torch.device import NHWC, Device
from mlupool.torch.mmcv.entry_points import entry_point


@entry_point
def psamask_forward(
    device: Device, input: Tensor, output: Tensor, *, psa_type: int, h_mask: int, w_mask: int, **sizes: int
) -> None:
    masks = device.upload_float32(input.permute(NHWC))
    pairs = device.ops.psamask_forward(masks, psa_type=int(psa_type != 0), h_mask=h_mask, w_mask=w_mask)
    device.fill((output.permute(NHWC), pairs))


@entry_point
def psamask_backward(
    device: Device,
    grad_output: Tensor,
    grad_input: Tensor,
    *,
    psa_type: int,
    h_mask: int,
    w_mask: int,
    **sizes: int,
) -> None:
    pairs = device.upload_float32(grad_output.permute(NHWC))
    masks = device.ops.psamask_backward(pairs, psa_type=int(psa_type != 0), h_mask=h_mask, w_mask=w_mask)
    device.fill((grad_input.permute(NHWC), masks))
