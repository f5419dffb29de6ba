"""The CPU kernels of torchvision's operators, replaced in PyTorch's dispatcher."""

from mlupool.torch.patches import Patches


def patch(patches: Patches) -> None:
    pass
