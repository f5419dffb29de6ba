"""Finds the fields of an encoded message without parsing it, since a parse copies every byte."""

from contextlib import suppress

from mlupool_proto.encoding import wire

_VARINT, FIXED64, SIZED = 0, 1, 2
_FIXED_BYTES = {FIXED64: 8, 5: 4}
_LONGEST_VARINT = 10
_FEW = 8


def locate(message: memoryview, at: int) -> tuple[int, int, int]:
    """The tag of the field that starts here, and where its value starts and stops.

    Raises LookupError if the field makes no sense. One that is cut short stops past the message's end.
    """
    tag, at = _varint(message, at)
    if tag & 7 not in (_VARINT, SIZED):
        return tag, at, at + _FIXED_BYTES[tag & 7]
    value, after = _varint(message, at)
    return (tag, after, after + value) if tag & 7 == SIZED else (tag, at, after)


def detach(message: memoryview, number: int, *inner: int) -> tuple[bytes, memoryview] | None:
    """The message less the bytes field at a path of field numbers, and a view of those bytes.

    Gives None unless each field on the path is the last of a few.
    """
    start = 0
    with suppress(LookupError):
        for _ in range(_FEW):
            tag, at, stop = locate(message, start)
            if stop >= len(message):
                break
            start = stop
        if stop != len(message) or tag != number << 3 | SIZED:
            return None
        head, payload = bytes(message[:start]), message[at:]
        if not inner:
            return head, payload
        if found := detach(payload, *inner):
            return head + wire.field(number, found[0]), found[1]
    return None


def _varint(message: memoryview, at: int) -> tuple[int, int]:
    if (value := message[at]) < 0x80:
        return value, at + 1
    value = 0
    for place in range(_LONGEST_VARINT):
        value |= (message[at + place] & 0x7F) << 7 * place
        if message[at + place] < 0x80:
            return value, at + place + 1
    raise IndexError
