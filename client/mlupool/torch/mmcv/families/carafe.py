"""Content-aware upsampling. mmcv's naive form gives the same results, and needs no scratch tensors."""

from torch import Tensor

from mlupool.torch.device import NHWC, Device
from mlupool.torch.mmcv.entry_points import entry_point


@entry_point
def carafe_naive_forward(
    device: Device,
    features: Tensor,
    masks: Tensor,
    output: Tensor,
    kernel_size: int,
    group_size: int,
    scale_factor: int,
) -> None:
    maps, weights = (device.upload_float32(one.permute(NHWC)) for one in (features, masks))
    result = device.ops.carafe_forward(
        maps, weights, kernel_size=kernel_size, group_size=group_size, scale_factor=scale_factor
    )
    device.fill((output.permute(NHWC), result))


@entry_point
def carafe_naive_backward(
    device: Device,
    top_grad: Tensor,
    features: Tensor,
    masks: Tensor,
    bottom_grad: Tensor,
    mask_grad: Tensor,
    kernel_size: int,
    group_size: int,
    scale_factor: int,
) -> None:
    maps, weights, gradient = (
        device.upload_float32(one.permute(NHWC)) for one in (features, masks, top_grad)
    )
    of_maps, of_weights = device.ops.carafe_backward(
        maps, weights, gradient, kernel_size=kernel_size, group_size=group_size, scale_factor=scale_factor
    )
    device.fill((bottom_grad.permute(NHWC), of_maps), (mask_grad.permute(NHWC), of_weights))


@entry_point
def carafe_forward(
    device: Device,
    features: Tensor,
    masks: Tensor,
    rfeatures: Tensor,
    routput: Tensor,
    rmasks: Tensor,
    output: Tensor,
    **settings: int,
) -> None:
    carafe_naive_forward(device, features, masks, output, **settings)
    # The backward pass gets this scratch tensor in place of the features, so it becomes a view of them.
    rfeatures.data = features.detach()


@entry_point
def carafe_backward(
    device: Device,
    top_grad: Tensor,
    rfeatures: Tensor,
    masks: Tensor,
    rtop_grad: Tensor,
    rbottom_grad_hs: Tensor,
    rbottom_grad: Tensor,
    rmask_grad: Tensor,
    bottom_grad: Tensor,
    mask_grad: Tensor,
    **settings: int,
) -> None:
    carafe_naive_backward(device, top_grad, rfeatures, masks, bottom_grad, mask_grad, **settings)
