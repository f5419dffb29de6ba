"""Replaces the CPU kernels of torchvision's operators in PyTorch's dispatcher.

Every way to call an operator ends there, so torchvision's own autograd, autocast and meta kernels stay in force.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from mlupool.torch.patches import Patches
from mlupool.torch.serving import Adapter, serve
from mlupool.torch.vision import boxes, convolution, regions  # noqa: F401
from mlupool.torch.vision.kernels import ADAPTERS


def patch(patches: Patches) -> None:
    library = torch.library.Library("torchvision", "IMPL")
    patches.callback(library._destroy)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for name, adapter in ADAPTERS.items():
            library.impl(name, _kernel(name, adapter), "CPU", with_keyset=True)
    boxes.patch(patches)


def _kernel(name: str, adapter: Adapter) -> Callable[..., Any]:
    original = torch.library.get_kernel(f"torchvision::{name}", "CPU")

    def kernel(keys: torch.DispatchKeySet, *arguments: Any) -> Any:
        return serve(f"torchvision's {name}", adapter, partial(original.call_boxed, keys), *arguments)

    return kernel
