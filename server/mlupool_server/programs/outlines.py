"""Takes the tensors' elements out of an encoded request, without parsing or copying them.

What is left is the request's *outline*: a valid request, with a short marker in place of each run of elements. So
protobuf still decides what a repeated or unusual field means, and calls that differ only in elements have one outline.
"""

import struct
from collections.abc import Container, Iterator

from google.protobuf.message import DecodeError, Message

from mlupool_proto.encoding import fields, wire
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import MAX_FIELDS, MIB
from mlupool_proto.v1.tensor_pb2 import Tensor

Span = tuple[int, int]
"""Where some bytes start and stop."""

# More than the shapes and settings of any valid request take. A long string would be copied many times over.
_MOST_BYTES = 2 * MIB
# Where the elements start and stop in the request. They are doubles, so that they can stand in `values` too.
_MARKER = struct.Struct("<dd")
_DATA, _VALUES = Tensor.DATA_FIELD_NUMBER, Tensor.VALUES_FIELD_NUMBER
_OPENINGS = {
    _DATA << 3 | fields.SIZED: wire.opening(_DATA, _MARKER.size),
    _VALUES << 3 | fields.SIZED: wire.opening(_VALUES, _MARKER.size),
    _VALUES << 3 | fields.FIXED64: wire.opening(_VALUES, _MARKER.size),
}


def outline(request: memoryview, tensor_tags: Container[int], name: str) -> tuple[bytes, list[Span]]:
    """The outline, and where the elements that it leaves out are. `name` is the request's type.

    Raises Malformed if it has too many fields, and DecodeError if it is invalid.
    """
    locate = fields.locate
    parts: list[bytes | memoryview] = []
    elements: list[Span] = []
    at, left = 0, MAX_FIELDS
    try:
        while at < len(request) and left >= 0:
            tag, inner, stop = locate(request, at)
            left -= 1
            if tag in tensor_tags:
                tensor: list[bytes | memoryview] = []
                while inner < stop and left >= 0:
                    inner_tag, start, end = locate(request, inner)
                    left -= 1
                    if opening := _OPENINGS.get(inner_tag):
                        tensor.append(opening + _MARKER.pack(start, end))
                        elements.append((start, end))
                    else:
                        tensor.append(request[inner:end])
                    inner = end
                if inner > stop:
                    raise IndexError
                parts += wire.opening(tag >> 3, sum(map(len, tensor))), *tensor
            else:
                parts.append(request[at:stop])
            at = stop
        if at > len(request):
            raise IndexError
    except LookupError:
        raise DecodeError(f"the bytes are not a valid {name}") from None
    if left < 0:
        raise Malformed(f"the {name} has more than {MAX_FIELDS} fields, which is the limit")
    if len(request) > _MOST_BYTES and sum(map(len, parts)) > _MOST_BYTES:
        raise Malformed(f"the {name} has more than {_MOST_BYTES} bytes beside its tensors' elements")
    return b"".join(parts), elements


def tensor_tags(kind: type[Message]) -> set[int]:
    tensors = (field for field in kind.DESCRIPTOR.fields if field.message_type is Tensor.DESCRIPTOR)
    return {field.number << 3 | fields.SIZED for field in tensors}


def split(
    message: memoryview, start: int, stop: int, most: int, excess: str
) -> list[tuple[int, int, int, int]]:
    """The fields from `start` to `stop`: each one's tag, where it starts, and where its value starts and stops.

    Raises Malformed, with `excess` as the reason, if there are more than `most`, and DecodeError if they are invalid.
    """
    found: list[tuple[int, int, int, int]] = []
    try:
        while start < stop:
            if len(found) == most:
                raise Malformed(excess)
            tag, value, end = fields.locate(message, start)
            found.append((tag, start, value, end))
            start = end
        if start > stop:
            raise IndexError
    except LookupError:
        raise DecodeError("a field has a wire type that the protocol does not use, or is cut short") from None
    return found


class Stencil:
    """Recognizes, in one step, a message of the same length that differs from this one only in the `holes`."""

    def __init__(self, message: memoryview, holes: list[Span]) -> None:
        layout, done = "", 0
        for start, stop in sorted(holes):
            layout, done = f"{layout}{start - done}s{stop - start}x", stop
        self.cut = struct.Struct(f"{layout}{len(message) - done}s").unpack
        self.fixed = self.cut(message)
        """What `cut` gives for any such message."""


def data_runs(tensor: Tensor) -> list[slice]:
    """Where in the request the `data` of an outline's tensor is: in one place, or none if it is empty."""
    return list(_runs(_MARKER.iter_unpack(tensor.data)))


def values_runs(tensor: Tensor) -> list[slice]:
    """Where in the request the `values` of an outline's tensor are. Raises DecodeError."""
    runs = list(_runs(zip(tensor.values[::2], tensor.values[1::2], strict=True)))
    if any((run.stop - run.start) % 8 for run in runs):
        raise DecodeError("`values` holds a part of a number")
    return runs


def _runs(markers: Iterator[tuple[float, ...]]) -> Iterator[slice]:
    return (slice(int(start), int(stop)) for start, stop in markers if stop > start)
