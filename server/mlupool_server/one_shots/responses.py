"""Encodes a one-shot response straight from the outputs' bytes, which it copies once."""

import ctypes
from collections.abc import Iterable, Sequence
from functools import cached_property
from io import BytesIO
from itertools import repeat
from math import prod
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from mlupool_proto.encoding import wire
from mlupool_proto.protocol.plans import Plan, Returned
from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import KIB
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


class _Field(NamedTuple):
    """An output's field in the response."""

    output: Returned
    head: bytes
    """All of the field that comes before the elements."""
    elements: int
    """How many are sent."""
    stored: slice
    """Where they are in the staging buffer."""


class Responder:
    """Encodes the responses of one plan: with `data` if it `is_packed`, and else with `values`."""

    def __init__(self, response: type[Message], plan: Plan, is_packed: bool) -> None:
        self._numbers = response.DESCRIPTOR.fields_by_name
        self._plan = plan
        self._is_packed = is_packed
        self.stored_bytes = sum(one.spec.bytes for one in plan.returned)
        """The most that the outputs take on the device."""
        self.sent_bytes = sum(one.spec.count * self._width(one) for one in plan.returned)
        """The most that their elements take in a response."""

    def encode(self, staging: memoryview, counts: Sequence[int]) -> bytes:
        """The response with the outputs that lie end to end in `staging`. `counts` is Result.counts."""
        fields = self._fields(counts) if counts else self._uncut
        if self._is_packed and self.sent_bytes <= SMALL_BYTES:
            return b"".join([part for field in fields for part in (field.head, staging[field.stored])])
        return self._join(
            [(field.head, self._items(field.output, staging[field.stored])) for field in fields]
        )

    def encode_blank(self) -> bytes:
        """The response to a call that had nothing to do."""
        parts = []
        for output, head, count, _ in self._uncut:
            element = self._items(output, self._plan.blank(output).tobytes() if count else b"")
            parts.append((head, np.broadcast_to(element, (count, len(element)))))
        return self._join(parts)

    def encode_shapes(self) -> bytes:
        """The response with no elements. A length that the data decides is -1."""
        fields = self._fields(repeat(0 if self._plan.call.idle else -1), has_elements=False)
        return b"".join([field.head for field in fields])

    @cached_property
    def _uncut(self) -> list[_Field]:
        return self._fields([])

    def _fields(self, counts: Iterable[int], has_elements: bool = True) -> list[_Field]:
        fields, start = [], 0
        carrier = Tensor.DATA_FIELD_NUMBER if self._is_packed else Tensor.VALUES_FIELD_NUMBER
        for output, shape in zip(self._plan.returned, self._plan.shapes(counts), strict=True):
            tensor = Tensor(dtype=output.spec.dtype, dims=shape).SerializeToString()  # type: ignore[arg-type]
            count = prod(shape) if has_elements else 0
            if size := count * self._width(output):
                tensor += wire.opening(carrier, size)
            number = self._numbers[output.member_of or output.name].number
            stop = start + count * dtypes.size_of(output.spec.dtype)
            head = wire.opening(number, len(tensor) + size) + tensor
            fields.append(_Field(output, head, count, slice(start, stop)))
            start = stop
        return fields

    def _width(self, output: Returned) -> int:
        """The bytes of an element in a response."""
        if self._is_packed:
            return dtypes.size_of(output.spec.dtype)
        return DOUBLE.itemsize * (2 if output.spec.dtype in _COMPLEX_PARTS else 1)

    def _items(self, output: Returned, stored: bytes | memoryview) -> NDArray[Any]:
        """An output as the items that are sent one by one: bytes, or numbers."""
        return np.frombuffer(
            stored, _BYTE if self._is_packed else dtypes.to_numpy(part_of(output.spec.dtype))
        )

    def _join(self, parts: list[tuple[bytes, NDArray[Any]]]) -> bytes:
        """Each head, and then its items. Large copies release the GIL."""
        sent = _BYTE if self._is_packed else DOUBLE
        if self.sent_bytes <= SMALL_BYTES:
            return b"".join([head + items.astype(sent, copy=False).tobytes() for head, items in parts])
        # BytesIO takes over a `bytes` that nothing else refers to, lets it be written, and hands it back uncopied.
        size = sum(len(head) + items.size * sent.itemsize for head, items in parts)
        response = BytesIO(_unwritten_bytes(None, size))
        with response.getbuffer() as buffer:
            start = 0
            for head, items in parts:
                buffer[start : start + len(head)] = head
                np.ndarray(items.shape, sent, buffer, start + len(head))[...] = items
                start += len(head) + items.size * sent.itemsize
        return response.getvalue()
