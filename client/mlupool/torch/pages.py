"""Huge pages for large results. PyTorch asks for none, and faulting in small ones costs several times the copy."""

import ctypes
import mmap
import sys
from typing import Any

from numpy.typing import NDArray

from mlupool_proto.types.limits import MIB

_HUGE_PAGE = 2 * MIB

if sys.platform == "linux":
    _madvise = ctypes.CDLL(None).madvise
    _madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


def advise_huge(host: NDArray[Any]) -> None:
    """For a contiguous array that is about to be written in full. Pages that it has already stay as they are."""
    if sys.platform == "linux" and host.nbytes >= 2 * _HUGE_PAGE:
        start = host.ctypes.data
        margin = -start % _HUGE_PAGE
        _madvise(start + margin, (host.nbytes - margin) // _HUGE_PAGE * _HUGE_PAGE, mmap.MADV_HUGEPAGE)
