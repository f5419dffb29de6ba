"""Encodes a response's tensors straight from the outputs' bytes, which it copies once."""

import ctypes
from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool_proto.encoding import wire
from mlupool_proto.protocol.plans import Plan, Returned
from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import KIB
from mlupool_proto.types.tensors import Shape
from mlupool_proto.v1.tensor_pb2 import Tensor

DOUBLE = np.dtype("<f8")
_BYTE = np.dtype(np.uint8)
_COMPLEX_PARTS: dict[int, int] = {dtypes.COMPLEX_FLOAT: dtypes.FLOAT, dtypes.COMPLEX_HALF: dtypes.HALF}

SMALL_BYTES = 64 * KIB
"""Up to this size, a plain copy that holds the GIL is quicker than one by NumPy."""

# Given NULL, it makes a `bytes` without writing it. `bytes(size)` would make a pass over it, holding the GIL.
_unwritten_bytes = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_char_p, ctypes.c_ssize_t)(
    ("PyBytes_FromStringAndSize", ctypes.pythonapi)
)


def part_of(dtype: int) -> int:
    """The type of the numbers that `values` holds for an element of this type."""
    return _COMPLEX_PARTS.get(dtype, dtype)


Bytes = bytes | memoryview | NDArray[np.uint8]
"""An output's elements. Only a large `blank` is an array."""


def width(dtype: int, is_packed: bool) -> int:
    """The bytes of an element in a response, which has `data` if it `is_packed` and else `values`."""
    if is_packed:
        return dtypes.size_of(dtype)
    return DOUBLE.itemsize * (2 if dtype in _COMPLEX_PARTS else 1)


@lru_cache(maxsize=4096)
def head(number: int, dtype: int, shape: Shape, is_packed: bool | None) -> bytes:
    """All of a tensor's field that comes before its elements. With None for `is_packed`, it will have none."""
    tensor = Tensor(dtype=dtype, dims=shape).SerializeToString()  # type: ignore[arg-type]
    if size := 0 if is_packed is None else prod(shape) * width(dtype, is_packed):
        tensor += wire.opening(Tensor.DATA_FIELD_NUMBER if is_packed else Tensor.VALUES_FIELD_NUMBER, size)
    return wire.opening(number, len(tensor) + size) + tensor


def blank(plan: Plan, output: Returned, shape: Shape) -> Bytes:
    """An output of a call with nothing to do. A large one takes no memory."""
    element = plan.blank(output).tobytes() if (count := prod(shape)) else b""
    if count * len(element) <= SMALL_BYTES:
        return element * count
    return np.broadcast_to(np.frombuffer(element, _BYTE), (count, len(element)))


def join(fields: Sequence[tuple[bytes, int, Bytes]], is_packed: bool, most_bytes: int) -> bytes:
    """Takes each tensor's `head`, dtype and elements, at most `most_bytes` in all. Large copies release the GIL."""
    if is_packed and most_bytes <= SMALL_BYTES:
        return b"".join([part for head, _, elements in fields for part in (head, elements)])  # type: ignore[misc]
    sent = _BYTE if is_packed else DOUBLE
    parts = [
        (head, _items(elements, _BYTE if is_packed else _number_type(dtype)))
        for head, dtype, elements in fields
    ]
    if most_bytes <= SMALL_BYTES:
        return b"".join([head + items.astype(sent, copy=False).tobytes() for head, items in parts])
    # BytesIO takes over a `bytes` that nothing else refers to, lets it be written, and hands it back uncopied.
    size = sum(len(head) + items.size * sent.itemsize for head, items in parts)
    response = BytesIO(_unwritten_bytes(None, size))
    with response.getbuffer() as buffer:
        start = 0
        for opening, items in parts:
            buffer[start : start + len(opening)] = opening
            np.ndarray(items.shape, sent, buffer, start + len(opening))[...] = items
            start += len(opening) + items.size * sent.itemsize
    return response.getvalue()


def _number_type(dtype: int) -> np.dtype[Any]:
    return dtypes.to_numpy(part_of(dtype))


def _items(elements: Bytes, kind: np.dtype[Any]) -> NDArray[Any]:
    return elements.view(kind) if isinstance(elements, np.ndarray) else np.frombuffer(elements, kind)
