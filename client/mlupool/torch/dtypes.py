"""The element types that PyTorch and the pool share."""

from typing import Any

import ml_dtypes
import numpy as np
import torch

from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Refused

_NAMES = [
    "bool",
    "uint8",
    "int8",
    "int16",
    "int32",
    "uint32",
    "int64",
    "float16",
    "float32",
    "float64",
    "complex64",
]

NUMPY_DTYPES: dict[torch.dtype, np.dtype[Any]] = {getattr(torch, name): np.dtype(name) for name in _NAMES}
NUMPY_DTYPES[torch.bfloat16] = np.dtype(ml_dtypes.bfloat16)
NUMPY_DTYPES[torch.complex32] = dtypes.to_numpy(dtypes.COMPLEX_HALF)
TORCH_DTYPES = {theirs: ours for ours, theirs in NUMPY_DTYPES.items()}


def numpy_dtype(dtype: torch.dtype) -> np.dtype[Any]:
    if dtype not in NUMPY_DTYPES:
        raise Refused(f"the pool has no {dtype}")
    return NUMPY_DTYPES[dtype]


def torch_dtype(declared: int) -> torch.dtype:
    """PyTorch's name for one of the contract's DataTypes."""
    return TORCH_DTYPES[dtypes.to_numpy(declared)]
