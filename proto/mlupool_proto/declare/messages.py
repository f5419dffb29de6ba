"""Between a call's values and its message."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from google.protobuf.message import Message

from mlupool_proto.declare.expressions import Scope
from mlupool_proto.declare.parameters import Field
from mlupool_proto.declare.values import unchanged
from mlupool_proto.encoding import wire

_REMEMBERED = 1024
_LONGEST_REMEMBERED = 1024


class Codec:
    """Treats descriptors apart from the rest, as most stay the same from one call to the next."""

    def __init__(self, kind: type[Message], fields: Sequence[Field]) -> None:
        in_message = kind.DESCRIPTOR.fields_by_name
        self._kind = kind
        self._scalars = [(name, key) for name, key, type, _ in fields if not type.encode]
        self._nested = [
            (in_message[name].number, key, type.encode) for name, key, type, _ in fields if type.encode
        ]
        self._plain = [(name, key) for name, key, type, _ in fields if type.decode is unchanged]
        self._decoded = [
            (name, key, _remembering(type.decode) if type.is_message else type.decode, type.is_message)
            for name, key, type, _ in fields
            if type.decode is not unchanged
        ]

    def encode(self, values: Mapping[str, Any]) -> bytes:
        parts = [self._kind(**{name: values[key] for name, key in self._scalars}).SerializeToString()]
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
        for name, key, decode, may_lack in self._decoded:
            values[key] = None if may_lack and not message.HasField(name) else decode(getattr(message, name))
        return values


@cache
def _remembering(decode: Callable[[Message], Any]) -> Callable[[Message], Any]:
    """Knows a recent message by its bytes, which cost less to get than its fields."""
    known: dict[bytes, Any] = {}

    def remembered(message: Message) -> Any:
        if (value := known.get(encoded := message.SerializeToString())) is None:
            value = decode(message)
            if len(known) >= _REMEMBERED:
                known.clear()
            if len(encoded) <= _LONGEST_REMEMBERED:
                known[encoded] = value
        return value

    return remembered
