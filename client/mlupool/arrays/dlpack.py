"""DLPack with bfloat16, which NumPy lacks. NumPy exchanges the bits as uint16, and the capsule is relabelled here."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool_proto.types import dtypes

CPU = 1, 0
"""DLPack's type and ordinal for the host's memory."""

_UINT, _BFLOAT = 1, 4
# A versioned capsule has a version, a context, a deleter and flags before its tensor.
_TENSOR_OFFSETS = {b"dltensor": 0, b"dltensor_versioned": 32}

_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Tensor(ctypes.Structure):
    """The fields of a DLTensor, as far as its type."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
    )


def _relabel(capsule: object, old: int, new: int) -> bool:
    """Changes the type code of a capsule's 16-bit elements, if it is `old`. Tells whether it was."""
    if (name := _name_of(capsule)) not in _TENSOR_OFFSETS:
        return False
    tensor = _Tensor.from_address(_pointer_of(capsule, name) + _TENSOR_OFFSETS[name])
    if (tensor.code, tensor.bits) != (old, 16):
        return False
    tensor.code = new
    return True


class _AsBits:
    """Passes a producer's capsule on, with uint16 in place of bfloat16."""

    def __init__(self, producer: Any) -> None:
        self._producer = producer
        self.was_bfloat16 = False

    def __dlpack__(self, **options: Any) -> Any:
        capsule = self._producer.__dlpack__(**options)
        self.was_bfloat16 = _relabel(capsule, _BFLOAT, _UINT)
        return capsule


def from_dlpack(producer: Any) -> NDArray[Any]:
    array = np.from_dlpack(bits := _AsBits(producer))
    return array.view(dtypes.to_numpy(dtypes.BFLOAT16)) if bits.was_bfloat16 else array


def to_dlpack(array: NDArray[Any], **options: Any) -> Any:
    if dtypes.from_numpy(array.dtype) != dtypes.BFLOAT16:
        return array.__dlpack__(**options)
    _relabel(capsule := array.view(np.uint16).__dlpack__(**options), _UINT, _BFLOAT)
    return capsule
