"""Stands in for C_Tensor.h, which the header includes and Kneron does not publish."""

from collections.abc import Sequence
from typing import TypeAlias

from mlupool.launching.tensors import FloatTensor

__all__ = ["C_Shape", "C_Tensor"]

C_Shape: TypeAlias = Sequence[int]


class C_Tensor(FloatTensor):
    """Contiguous float32 elements at a device pointer."""

    __slots__ = ()
