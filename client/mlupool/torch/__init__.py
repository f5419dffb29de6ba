"""The pool's operators for PyTorch, and `install`, which runs torchvision's and mmcv's there. See docs/pytorch.md."""

from mlupool.torch.connection import connect
from mlupool.torch.generated import ops
from mlupool.torch.installing import install, uninstall

__all__ = ["connect", "install", "ops", "uninstall"]
