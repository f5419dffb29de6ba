"""The adapters for the extension's functions."""

from typing import TypeVar

from mlupool.torch.serving import Adapter

A = TypeVar("A", bound=Adapter)

ADAPTERS: dict[str, Adapter] = {}


def entry_point(adapter: A) -> A:
    """Makes the adapter stand for the extension's function of its name."""
    ADAPTERS[adapter.__name__] = adapter
    return adapter
