"""Deformable convolution, plain and modulated.

`columns`, `ones` and `im2col_step` concern only mmcv's scratch memory. Gradients arrive as zeros, and are overwritten.
"""

from torch import Tensor

from mlupool.torch.deformable import DeformableConvolution
from mlupool.torch.device import NHWC, Device
from mlupool.torch.mmcv.entry_points import entry_point


@entry_point
def deform_conv_forward(
    device: Device,
    input: Tensor,
    weight: Tensor,
    offset: Tensor,
    output: Tensor,
    columns: Tensor,
    ones: Tensor,
    **settings: int,
) -> None:
    device.fill((output.permute(NHWC), _plain(device, input, offset, settings).forward(weight, None)))


@entry_point
def deform_conv_backward_input(
    device: Device,
    input: Tensor,
    offset: Tensor,
    gradOutput: Tensor,
    gradInput: Tensor,
    gradOffset: Tensor,
    weight: Tensor,
    columns: Tensor,
    **settings: int,
) -> None:
    of_input, of_offset = _plain(device, input, offset, settings).backward_data(weight, gradOutput)
    device.fill((gradInput.permute(NHWC), of_input), (gradOffset.permute(NHWC), of_offset))


@entry_point
def deform_conv_backward_parameters(
    device: Device,
    input: Tensor,
    offset: Tensor,
    gradOutput: Tensor,
    gradWeight: Tensor,
    columns: Tensor,
    ones: Tensor,
    *,
    scale: float,
    **settings: int,
) -> None:
    layer, window = _plain(device, input, offset, settings), (settings["kH"], settings["kW"])
    (of_weight,) = layer.backward_weight(window, gradOutput, with_bias=False)
    device.fill((gradWeight.permute(NHWC), of_weight if scale == 1 else of_weight * scale))


@entry_point
def modulated_deform_conv_forward(
    device: Device,
    input: Tensor,
    weight: Tensor,
    bias: Tensor,
    ones: Tensor,
    offset: Tensor,
    mask: Tensor,
    output: Tensor,
    columns: Tensor,
    *,
    with_bias: bool,
    **settings: int,
) -> None:
    layer = _modulated(device, input, _used_part(offset, output), _used_part(mask, output), settings)
    device.fill((output.permute(NHWC), layer.forward(weight, bias if with_bias else None)))


@entry_point
def modulated_deform_conv_backward(
    device: Device,
    input: Tensor,
    weight: Tensor,
    bias: Tensor,
    ones: Tensor,
    offset: Tensor,
    mask: Tensor,
    columns: Tensor,
    grad_input: Tensor,
    grad_weight: Tensor,
    grad_bias: Tensor,
    grad_offset: Tensor,
    grad_mask: Tensor,
    grad_output: Tensor,
    *,
    with_bias: bool,
    **settings: int,
) -> None:
    offset, mask, grad_offset, grad_mask = (
        _used_part(one, grad_output) for one in (offset, mask, grad_offset, grad_mask)
    )
    layer = _modulated(device, input, offset, mask, settings)
    window = settings["kernel_h"], settings["kernel_w"]
    results = layer.backward_data(weight, grad_output)
    results += layer.backward_weight(window, grad_output, with_bias=with_bias)
    targets = [one.permute(NHWC) for one in (grad_input, grad_offset, grad_mask, grad_weight)]
    device.fill(*zip([*targets, grad_bias] if with_bias else targets, results, strict=True))


def _used_part(tensor: Tensor, output: Tensor) -> Tensor:
    """A view of what mmcv reads of an offset or mask that is larger than the output: the start of each image's.

    Dynamic Head relies on this, as it gives one level's offsets to the next, smaller one.
    """
    is_larger = tensor.ndim == 4 and tensor.shape[2:].numel() > output.shape[2:].numel()
    # The images need not be adjacent: its offsets are some of the channels of a wider tensor.
    if not (is_larger and tensor[:1].is_contiguous()):
        return tensor
    shape = tensor.shape[1:2] + output.shape[2:]
    return tensor.flatten(1)[:, : shape.numel()].view(len(tensor), *shape)


def _plain(device: Device, maps: Tensor, offset: Tensor, settings: dict[str, int]) -> DeformableConvolution:
    return DeformableConvolution(
        device,
        maps,
        offset,
        None,
        stride=(settings["dH"], settings["dW"]),
        padding=(settings["padH"], settings["padW"]),
        dilation=(settings["dilationH"], settings["dilationW"]),
        groups=settings["group"],
        offset_groups=settings["deformable_group"],
    )


def _modulated(
    device: Device, maps: Tensor, offset: Tensor, mask: Tensor, settings: dict[str, int]
) -> DeformableConvolution:
    return DeformableConvolution(
        device,
        maps,
        offset,
        mask,
        stride=(settings["stride_h"], settings["stride_w"]),
        padding=(settings["pad_h"], settings["pad_w"]),
        dilation=(settings["dilation_h"], settings["dilation_w"]),
        groups=settings["group"],
        offset_groups=settings["deformable_group"],
    )
