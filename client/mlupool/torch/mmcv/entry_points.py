"""The adapters for the extension's functions."""

from collections.abc import Callable
from typing import TypeVar

from mlupool.torch.serving import Adapter

A = TypeVar("A", bound=Adapter)

ADAPTERS: dict[str, Adapter] = {}
QUICKER_COMPILED: dict[str, Callable[..., bool]] = {}
"""For some functions, a test of the arguments for a call that mmcv's own CPU form does faster than any pool."""


def entry_point(adapter: A) -> A:
    """Makes the adapter stand for the extension's function of its name."""
    ADAPTERS[adapter.__name__] = adapter
    return adapter


def quicker_compiled(when: Callable[..., bool]) -> Callable[[A], A]:
    """Leaves those calls to the compiled extension, if there is one. mmcv-lite still runs them on the pool."""

    def mark(adapter: A) -> A:
        QUICKER_COMPILED[adapter.__name__] = when
        return adapter

    return mark
