"""The adapters for the CPU kernels of torchvision's operators."""

import torch
from torch import Tensor

from mlupool.torch.serving import Adapters
from mlupool_proto.types.errors import Refused

ADAPTERS = Adapters()
"""For the operators in `torch.ops.torchvision`."""
cpu_kernel = ADAPTERS.add


def check_dtypes(*tensors: Tensor) -> None:
    """Refuses the dtypes that torchvision has an error of its own for."""
    if (found := {one.dtype for one in tensors}) not in ({torch.float32}, {torch.float16}):
        names = " and ".join(sorted(map(str, found)))
        raise Refused(f"its tensors must be all float32 or all float16, and are {names}")
