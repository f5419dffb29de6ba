"""Stands for `multi_scale_deformable_attn_pytorch`, which mmcv's attention module calls for CPU tensors.

That function is plain PyTorch, so it has no autograd function to keep, and its slopes are those of `grid_sample`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from mlupool.torch.device import Device
from mlupool.torch.mmcv.families import attention
from mlupool.torch.serving import is_traced, run, serve
from mlupool_proto.types.errors import Refused

Plain = Callable[..., Tensor]


def attend(
    original: Plain,
    value: Tensor,
    value_spatial_shapes: Any,
    sampling_locations: Tensor,
    attention_weights: Tensor,
) -> Tensor:
    arguments = value, value_spatial_shapes, sampling_locations, attention_weights
    if is_traced():
        return original(*arguments)
    result: Tensor = serve(
        "mmcv's multi_scale_deformable_attn_pytorch", partial(_adapter, original), original, *arguments
    )
    return result


def _adapter(
    original: Plain, device: Device, value: Tensor, shapes: Any, locations: Tensor, weights: Tensor
) -> Tensor:
    shapes = torch.as_tensor(shapes, device="cpu")
    sizes = shapes.prod(-1)
    if sizes.sum() != value.shape[1]:
        raise Refused("the levels must have as many pixels as the value has keys")
    # Autocast samples in float32.
    if torch.is_autocast_enabled("cpu"):
        dtype = torch.float32
    elif value.dtype == locations.dtype:
        dtype = torch.promote_types(value.dtype, weights.dtype)
    else:
        raise Refused(f"the value is {value.dtype}, but the locations are {locations.dtype}")
    result: Tensor = _Attention.apply(
        original, device, value, shapes, sizes.cumsum(0) - sizes, locations, weights
    )  # type: ignore[no-untyped-call]
    return result.to(dtype)


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, original: Plain, device: Device, *inputs: Tensor) -> Tensor:
        context.original = original
        context.save_for_backward(*inputs)
        return attention.attend(device, *inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs = context.saved_tensors
        value, shapes, _, locations, weights = inputs
        if torch.is_grad_enabled():
            # The caller will differentiate these gradients, which only the original's graph allows.
            floats = [
                one.float() if one.requires_grad else one.detach().float().requires_grad_()
                for one in (value, locations, weights)
            ]
            result = context.original(floats[0], shapes, *floats[1:])
            found = torch.autograd.grad(result, floats, gradient, create_graph=True)
        else:
            found = run(_gradients, gradient, *inputs)
        return None, None, found[0], None, None, *found[1:]


def _gradients(device: Device, *tensors: Tensor) -> tuple[Tensor, ...]:
    return device.download(*attention.gradients(device, *tensors, as_sampling_grid=True))
