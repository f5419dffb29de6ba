"""The places where mmcv's Python code takes a GPU for granted, or keeps CPU tensors from the extension."""

from importlib import import_module
from types import ModuleType, SimpleNamespace

import torch

from mlupool.torch.patches import Patches


def patch(patches: Patches) -> None:
    _skip_choosing_a_gpu(patches)


def _skip_choosing_a_gpu(patches: Patches) -> None:
    """These modules make their tensors' GPU the current one. That ignores a CPU tensor, but fails with no GPU."""
    if not torch.cuda.is_available():
        without_gpu = ModuleType("torch")
        vars(without_gpu).update(vars(torch), cuda=SimpleNamespace(current_device=lambda: -1))
        for name in ("knn", "points_in_boxes"):
            patches.set(import_module(f"mmcv.ops.{name}"), "torch", without_gpu)
