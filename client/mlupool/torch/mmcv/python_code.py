"""The places where mmcv's Python code takes a GPU for granted, or keeps CPU tensors from the extension."""

from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from mlupool.torch.mmcv import batched_nms, plain_attention
from mlupool.torch.patches import Patches


def patch(patches: Patches) -> None:
    _skip_choosing_a_gpu(patches)
    _serve_plain_attention(patches)
    _allow_naive_carafe_backward(patches)
    patches.wrap_in_place(import_module("mmcv.ops.nms").batched_nms, batched_nms.batched_nms)


def _skip_choosing_a_gpu(patches: Patches) -> None:
    """These modules make their tensors' GPU the current one. That ignores a CPU tensor, but fails with no GPU."""
    if not torch.cuda.is_available():
        without_gpu = ModuleType("torch")
        vars(without_gpu).update(vars(torch), cuda=SimpleNamespace(current_device=lambda: -1))
        for name in ("knn", "points_in_boxes"):
            patches.set(import_module(f"mmcv.ops.{name}"), "torch", without_gpu)


def _serve_plain_attention(patches: Patches) -> None:
    function = import_module("mmcv.ops.multi_scale_deform_attn").multi_scale_deformable_attn_pytorch
    patches.wrap_in_place(function, plain_attention.attend)


class _SaysCuda(Tensor):
    """A CPU tensor that passes `assert tensor.is_cuda`. Operations on it give ordinary tensors."""

    is_cuda = True
    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]


def _allow_naive_carafe_backward(patches: Patches) -> None:
    function = import_module("mmcv.ops.carafe").CARAFENaiveFunction
    original = function.backward

    def backward(context: Any, gradient: Tensor) -> Any:
        return original(context, gradient.as_subclass(_SaysCuda) if gradient.is_cpu else gradient)

    patches.set(function, "backward", staticmethod(backward))
