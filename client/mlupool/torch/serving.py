"""Runs a call on the pool, or hands it to the function that it replaces."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor

from mlupool import logs
from mlupool.torch import connection
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import OutOfMemory, Refused

T = TypeVar("T")

Adapter = Callable[..., Any]
"""Takes a Device, and then the arguments of the function that it stands for.

It raises Refused for a call that it cannot serve, and writes to no argument before that is settled.
"""

A = TypeVar("A", bound=Adapter)

log = logs.logger("mlupool.torch")

_NO_CPU_FORM = ("implementation for device cpu not found", "not implemented", "must be a CUDA tensor")


class Adapters(dict[str, Adapter]):
    """A library's adapters, by the names of the functions that they stand for."""

    def add(self, adapter: A) -> A:
        """A decorator, for an adapter that has its function's name."""
        self[adapter.__name__] = adapter
        return adapter


def run(adapter: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
    """Runs again without the resident copies if memory runs out, even if another thread has just freed them."""
    device = connection.current()
    try:
        return adapter(device, *arguments, **keywords)
    except OutOfMemory:
        interrupts.reraise()
        if not device.residents:
            raise
        device.residents.clear()
    return adapter(device, *arguments, **keywords)


# torch.compile must not trace the client.
@torch.compiler.disable  # type: ignore[untyped-decorator]
def serve(
    name: str, adapter: Adapter, original: Callable[..., Any] | None, /, *arguments: Any, **keywords: Any
) -> Any:
    """The adapter's result. A call that it refuses goes to the original, which may have its own error for it."""
    tensors = [one for one in (*arguments, *keywords.values()) if isinstance(one, Tensor)]
    if original and not all(one.is_cpu for one in tensors):
        return original(*arguments, **keywords)
    try:
        for tensor in tensors:
            _check(tensor)
        return run(adapter, *arguments, **keywords)
    except Refused as error:
        interrupts.reraise()
        refusal = f"the pool cannot run this call of {name}: {error.reason}"
    if original is None:
        raise NotImplementedError(f"{refusal}; nor is there a compiled form to run instead")
    log.info("%s; running the original", refusal)
    try:
        return original(*arguments, **keywords)
    except RuntimeError as error:
        interrupts.reraise()
        if any(words in str(error) for words in _NO_CPU_FORM):
            raise NotImplementedError(f"{refusal}; nor can the original on a CPU") from error
        raise


def is_traced() -> bool:
    """Whether PyTorch is recording or transforming the caller, which should then run a library's own Python code.

    Tensors being traced have no data to send, and the graph should also run without the pool.
    """
    return bool(
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
    )


def _check(tensor: Tensor) -> None:
    """Refuses what no adapter serves, before any of it is uploaded."""
    if not tensor.is_cpu:
        raise Refused(f"it takes CPU tensors, and one is on {tensor.device}")
    if tensor.dtype is torch.float64:
        raise Refused("it has no float64 kernel")
