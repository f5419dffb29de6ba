"""Converts between a call's values and its protobuf message."""

import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from google.protobuf.message import Message

from mlupool_proto.declare.expressions import Scope
from mlupool_proto.declare.parameters import Field
from mlupool_proto.declare.values import POINTER, unchanged
from mlupool_proto.encoding import wire

_REMEMBERED = 1024
_LONGEST_REMEMBERED = 1024

_remembered: dict[Callable[[Message], Any], dict[bytes, Any]] = {}
"""For each function that decodes a descriptor, its recent results by their encoded bytes."""


class Codec:
    """Encodes and decodes the message of one declaration.

    Building a message costs more than checking a call, so pointers and descriptors are encoded without one. A
    recent descriptor is decoded by looking up its bytes, which cost less to get than its fields.
    """

    def __init__(self, kind: type[Message], fields: Sequence[Field]) -> None:
        numbers = {field.name: field.number for field in kind.DESCRIPTOR.fields}
        self._kind = kind
        self._scalars = [
            (name, key) for name, key, type, _ in fields if not type.encode and type is not POINTER
        ]
        self._pointers = [
            (key, tag := wire.fixed64_tag(numbers[name]), struct.Struct(f"<{len(tag)}sQ").pack)
            for name, key, type, _ in fields
            if type is POINTER
        ]
        self._nested = [(numbers[name], key, type.encode) for name, key, type, _ in fields if type.encode]
        self._plain = [(name, key) for name, key, type, _ in fields if type.decode is unchanged]
        others = [field for field in fields if field.type.decode is not unchanged]
        self._converted = [(name, key, type.decode) for name, key, type, _ in others if not type.is_message]
        self._descriptors = [
            (name, key, type.decode, _remembered.setdefault(type.decode, {}))
            for name, key, type, _ in others
            if type.is_message
        ]

    def encode(self, values: Mapping[str, Any]) -> bytes:
        parts = []
        if self._scalars:
            scalars = {}
            for name, key in self._scalars:  # A comprehension would make `values` a cell, which is slower.
                scalars[name] = values[key]
            parts.append(self._kind(**scalars).SerializeToString())
        for key, tag, pack in self._pointers:
            if pointer := values[key]:
                parts.append(pack(tag, pointer))
        for number, key, encode in self._nested:
            if (value := values[key]) is not None:
                for message in encode(value):
                    parts += wire.opening(number, len(message)), message
        return b"".join(parts)

    def decode(self, message: Message) -> Scope:
        """The values, not yet checked."""
        values = {}
        for name, key in self._plain:
            values[key] = getattr(message, name)
        for name, key, decode in self._converted:
            values[key] = decode(getattr(message, name))
        for name, key, decode, known in self._descriptors:
            descriptor = getattr(message, name)
            if not (encoded := descriptor.SerializeToString()) and not message.HasField(name):
                value = None
            elif (value := known.get(encoded)) is None:
                value = decode(descriptor)
                if len(known) >= _REMEMBERED:
                    known.clear()
                if len(encoded) <= _LONGEST_REMEMBERED:
                    known[encoded] = value
            values[key] = value
        return values
