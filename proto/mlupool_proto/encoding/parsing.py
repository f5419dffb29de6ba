"""Parses a message from an untrusted sender, at a cost that its size bounds.

Two bytes on the wire can make the parser build an object of hundreds, and nothing can interrupt it. So the
fields of a large message are counted first. Bulk data is stepped over, and costs the count nothing.
"""

from functools import cache
from typing import TypeVar, cast

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import DecodeError, Message

from mlupool_proto.encoding import fields
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import MAX_FIELDS

M = TypeVar("M", bound=Message)

SAFE_BYTES = 2 * MAX_FIELDS
"""A message of this size is within the limit, whatever it holds, as a field takes two bytes or more."""

_PACKED_BYTES_PER_FIELD = 64
_BULK = FieldDescriptor.TYPE_BYTES, FieldDescriptor.TYPE_STRING, FieldDescriptor.TYPE_DOUBLE


def parse(kind: type[M], encoded: bytes | memoryview) -> M:
    """Raises Malformed if the message has more than MAX_FIELDS fields in all, and else DecodeError if it is invalid.

    The payload of an `Any` is bulk data here, and needs a `parse` of its own.
    """
    if len(encoded) > SAFE_BYTES:
        check(kind, encoded)
    return kind.FromString(encoded)  # type: ignore[arg-type]


def check(kind: type[Message], encoded: bytes | memoryview) -> None:
    """Raises Malformed if the message has too many fields. It is the first step of `parse`."""
    try:
        left = _count_down(cast(Descriptor, kind.DESCRIPTOR), memoryview(encoded), MAX_FIELDS)
    except LookupError:
        raise DecodeError(f"the bytes are not a valid {kind.DESCRIPTOR.full_name}") from None
    if left < 0:
        raise Malformed(f"the {kind.DESCRIPTOR.name} has more than {MAX_FIELDS} fields, which is the limit")


def _count_down(descriptor: Descriptor, message: memoryview, left: int) -> int:
    """Takes the message's fields from `left`, and stops once that is negative."""
    costly, at = _costly_fields(descriptor), 0
    while at < len(message) and left >= 0:
        tag, start, at = fields.locate(message, at)
        left -= 1
        if tag in costly:
            if inner := costly[tag]:
                left = _count_down(inner, message[start:at], left)
            else:
                left -= (at - start) // _PACKED_BYTES_PER_FIELD
    if at > len(message):
        raise IndexError
    return left


@cache
def _costly_fields(descriptor: Descriptor) -> dict[int, Descriptor | None]:
    """By tag, the type of each field that holds a message, and None for each that holds packed integers."""
    return {
        field.number << 3 | fields.SIZED: field.message_type
        for field in descriptor.fields
        if field.message_type or (field.is_repeated and field.type not in _BULK)
    }
