"""The adapters for the CPU kernels of torchvision's operators."""

from typing import TypeVar

import torch
from torch import Tensor

from mlupool.torch.serving import Adapter
from mlupool_proto.types.errors import Refused

A = TypeVar("A", bound=Adapter)

ADAPTERS: dict[str, Adapter] = {}


def cpu_kernel(adapter: A) -> A:
    """Makes the adapter stand for the operator of its name in `torch.ops.torchvision`."""
    ADAPTERS[adapter.__name__] = adapter
    return adapter


def check_dtypes(*tensors: Tensor) -> None:
    """Refuses the dtypes that torchvision has an error of its own for."""
    if (found := {one.dtype for one in tensors}) not in ({torch.float32}, {torch.float16}):
        names = " and ".join(sorted(map(str, found)))
        raise Refused(f"its tensors must be all float32 or all float16, and are {names}")
