"""The adapters for the extension's functions."""

from mlupool.torch.serving import Adapters

ADAPTERS = Adapters()
entry_point = ADAPTERS.add

FOR_LITE = Adapters()
"""For mmcv-lite alone. The pool has no kernel for these functions, and mmcv's beat a chain of operations."""
lite_entry_point = FOR_LITE.add
