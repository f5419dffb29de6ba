"""The places where mmcv's Python code takes a GPU for granted, or keeps CPU tensors from the extension."""

from mlupool.torch.patches import Patches


def patch(patches: Patches) -> None:
    pass
