"""The adapters for the extension's functions."""

from typing import TypeVar

from mlupool.torch.serving import Adapter

A = TypeVar("A", bound=Adapter)

ADAPTERS: dict[str, Adapter] = {}
FOR_LITE: dict[str, Adapter] = {}


def entry_point(adapter: A) -> A:
    """Makes the adapter stand for the extension's function of its name."""
    ADAPTERS[adapter.__name__] = adapter
    return adapter


def lite_entry_point(adapter: A) -> A:
    """The same for mmcv-lite alone. The pool has no kernel for the function, and mmcv's beats a chain of operations."""
    FOR_LITE[adapter.__name__] = adapter
    return adapter
