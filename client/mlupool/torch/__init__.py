"""The pool's operators for PyTorch, and `install`, which runs torchvision's and mmcv's there. See docs/pytorch.md."""

import torch

if torch.__version__ < "2.9.0.dev0":
    raise ImportError(f"mlupool.torch needs PyTorch 2.9 or later, and this is {torch.__version__}")

from mlupool.torch.connection import connect
from mlupool.torch.generated import ops
from mlupool.torch.installing import install, uninstall

__all__ = ["connect", "install", "ops", "uninstall"]
