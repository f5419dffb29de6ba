"""Converts between a call's values and its protobuf message."""

import struct
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

from google.protobuf.message import Message

from mlupool_proto.declare.expressions import Scope
from mlupool_proto.declare.parameters import Field
from mlupool_proto.declare.values import POINTER, unchanged
from mlupool_proto.encoding import wire

_REMEMBERED = 1024
_LONGEST_REMEMBERED = 1024


class Codec:
    """The functions that encode and decode one declaration's message. Only a declaration supplies their text.

    Every launch of a new shape runs both, so each is compiled as one expression with no loop over the fields.
    Pointers and descriptors are encoded directly, as building a message costs more than all the checks.
    """

    def __init__(self, kind: type[Message], fields: Sequence[Field]) -> None:
        names: Scope = {"kind": kind, "field": wire.field}
        scalars, parts, entries = [], [], []
        for name, key, type, _ in fields:
            number, value = kind.DESCRIPTOR.fields_by_name[name].number, f"values[{key!r}]"
            names[f"encode_{name}"] = _fixed64_encoder(number) if type is POINTER else type.encode
            names[f"decode_{name}"] = _remembering(type.decode) if type.is_message else type.decode
            if type is POINTER:
                parts.append(f"encode_{name}({value}) if {value} else b''")
            elif type.is_message:
                parts.append(f"b'' if {value} is None else field({number}, encode_{name}({value}))")
            elif type.encode:
                parts.append(f"*[field({number}, encode_{name}(one)) for one in {value}]")
            else:
                scalars.append(f"{name}={value}")
            read = f"message, {name!r}" if type.is_message else f"message.{name}"
            entries.append(f"{key!r}: {read if type.decode is unchanged else f'decode_{name}({read})'}")
        parts += [f"kind({', '.join(scalars)}).SerializeToString()"] if scalars else []
        encoder, decoder = f"b''.join([{', '.join(parts)}])", f"{{{', '.join(entries)}}}"
        self.encode: Callable[[Mapping[str, Any]], bytes] = eval(f"lambda values: {encoder}", names)
        self.decode: Callable[[Message], Scope] = eval(f"lambda message: {decoder}", names)


def _fixed64_encoder(number: int) -> Callable[[int], bytes]:
    tag = wire.varint(number << 3 | 1)
    return partial(struct.Struct(f"<{len(tag)}sQ").pack, tag)


@cache
def _remembering(decode: Callable[[Message], Any]) -> Callable[[Message, str], Any]:
    """Decodes a descriptor field, or gives None. It finds a recent one by its bytes, which are quicker to get."""
    known: dict[bytes, Any] = {}

    def remembered(message: Message, name: str) -> Any:
        descriptor = getattr(message, name)
        if not (encoded := descriptor.SerializeToString()) and not message.HasField(name):
            return None
        if (value := known.get(encoded)) is None:
            value = decode(descriptor)
            if len(known) >= _REMEMBERED:
                known.clear()
            if len(encoded) <= _LONGEST_REMEMBERED:
                known[encoded] = value
        return value

    return remembered
