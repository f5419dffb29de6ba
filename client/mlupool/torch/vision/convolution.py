"""deform_conv2d. Without `use_mask`, the mask is a placeholder."""

import torch
from torch import Tensor

from mlupool.torch.deformable import DeformableConvolution
from mlupool.torch.device import NCHW, Device
from mlupool.torch.vision.kernels import check_dtypes, cpu_kernel


@cpu_kernel
def deform_conv2d(
    device: Device, input: Tensor, weight: Tensor, offset: Tensor, mask: Tensor, bias: Tensor, *settings: int
) -> Tensor:
    check_dtypes(input, weight, offset, bias)
    output = _layer(device, input, offset, mask, *settings).forward(weight, bias)
    return device.download(output.transpose(*NCHW))[0]


@cpu_kernel
def _deform_conv2d_backward(
    device: Device,
    grad: Tensor,
    input: Tensor,
    weight: Tensor,
    offset: Tensor,
    mask: Tensor,
    bias: Tensor,
    *settings: int,
) -> tuple[Tensor, ...]:
    check_dtypes(grad, input, weight, offset, bias)
    layer = _layer(device, input, offset, mask, *settings)
    of_weight, of_bias = layer.backward_weight((weight.shape[2], weight.shape[3]), grad, with_bias=True)
    channels_last = of_weight, *layer.backward_data(weight, grad, slope_at_edge=True)
    grad_bias, grad_weight, grad_input, grad_offset, *grad_mask = device.download(
        of_bias, *(one.transpose(*NCHW) for one in channels_last)
    )
    return grad_input, grad_weight, grad_offset, *(grad_mask or [torch.zeros_like(mask)]), grad_bias


def _layer(
    device: Device, input: Tensor, offset: Tensor, mask: Tensor, *settings: int
) -> DeformableConvolution:
    stride_h, stride_w, pad_h, pad_w, dilation_h, dilation_w, groups, offset_groups, use_mask = settings
    return DeformableConvolution(
        device,
        input,
        offset,
        mask if use_mask else None,
        stride=(stride_h, stride_w),
        padding=(pad_h, pad_w),
        dilation=(dilation_h, dilation_w),
        groups=groups,
        offset_groups=offset_groups,
    )
