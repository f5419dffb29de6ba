"""The places where mmcv's Python code takes a GPU for granted, or keeps CPU tensors from the extension."""

from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from mlupool.torch.mmcv import batched_nms, plain_attention
from mlupool.torch.patches import Patches


def patch(patches: Patches) -> None:
    _do_without_a_gpu(patches)
    _make_rotated_filters_contiguous(patches)
    _serve_plain_attention(patches)
    _allow_naive_carafe_backward(patches)
    patches.wrap_in_place(import_module("mmcv.ops.nms").batched_nms, batched_nms.batched_nms)


def _do_without_a_gpu(patches: Patches) -> None:
    """Lets the modules that use `torch.cuda` even for CPU tensors reach the extension.

    Two make their tensors' GPU the current one. The third allocates on it, and so would fail before the extension
    could name the function that is missing.
    """
    if not torch.cuda.is_available():
        without_gpu = ModuleType("torch")
        cuda = SimpleNamespace(
            current_device=lambda: -1, IntTensor=torch.IntTensor, FloatTensor=torch.FloatTensor
        )
        vars(without_gpu).update(vars(torch), cuda=cuda)
        for name in ("knn", "points_in_boxes", "furthest_point_sample"):
            patches.set(import_module(f"mmcv.ops.{name}"), "torch", without_gpu)


def _make_rotated_filters_contiguous(patches: Patches) -> None:
    """This backward function stays with compiled mmcv, which ignores strides: it would overrun a sum's gradient."""
    extension = import_module("mmcv._ext")
    original = extension.active_rotated_filter_backward

    def backward(grad_out: Tensor, indices: Tensor, grad_in: Tensor) -> None:
        original(grad_out.contiguous(), indices.contiguous(), result := grad_in.contiguous())
        grad_in.copy_(result)

    patches.set(extension, "active_rotated_filter_backward", backward)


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
