"""Splits a request into its commands, in steps so small that no request can stall the device."""

from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError

from mlupool_proto.encoding import fields, parsing, wire
from mlupool_proto.encoding.parsing import SAFE_BYTES
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import KIB
from mlupool_proto.v1.pool_pb2 import AttachRequest, Command, EncodedBatch, Write

SHORT_BYTES = 512
"""A longer command costs more to look up by its bytes than to parse."""
UNCUT_BYTES = 128 * KIB
"""A lone tenant's batch is split whole up to this size, which takes two milliseconds at worst."""

_FIELDS = 128


Encoded = bytes | memoryview
Parsed = tuple[Command, Malformed | None, memoryview | None]
"""A command; why it is only an outline, if it was too costly to parse; and its data, if it is a large write."""


class Batch:
    """The encoded commands of one request, or of a part that `cut` gave. Raises DecodeError.

    A large last command is a view of the message, which spares two copies. So the message must outlast the batch.
    """

    __slots__ = ("is_bulky", "rest")

    def __init__(self, message: memoryview) -> None:
        size, last = len(message), []
        found = size > SAFE_BYTES and fields.detach(message, AttachRequest.COMMANDS_FIELD_NUMBER)
        if found and len(found[1]) > SAFE_BYTES:
            message, last = memoryview(found[0]), [found[1]]
        commands: list[Any] = EncodedBatch.FromString(message).commands[:]  # type: ignore[arg-type]
        commands += last
        self.rest: Iterator[Encoded] = iter(commands)
        self.is_bulky = bool(last) or size >= SHORT_BYTES * len(commands)
        """False if its commands are all `bytes`, and short enough on average to hash every one."""


def parse(encoded: Encoded) -> Parsed:
    """Raises DecodeError."""
    if len(encoded) <= SAFE_BYTES:
        return Command.FromString(encoded), None, None  # type: ignore[arg-type]
    view = memoryview(encoded)
    write = fields.detach(view, Command.WRITE_FIELD_NUMBER, Write.DATA_FIELD_NUMBER)
    if write and len(write[0]) <= SHORT_BYTES:
        return Command.FromString(write[0]), None, write[1]
    try:
        return parsing.parse(Command, view), None, None
    except Malformed as error:
        return _outline(view), Malformed(error.reason), None


def cut(message: memoryview, uncut: int = SAFE_BYTES) -> Iterator[memoryview]:
    """Cuts between fields, as nothing can interrupt a parse, until `uncut` bytes are left. Raises DecodeError.

    A large field is a part by itself.
    """
    start = 0
    while len(message) - start > uncut:
        stop = start
        for _ in range(_FIELDS):
            if (end := _locate(message, stop)[2]) - start > SAFE_BYTES:
                stop = stop if stop > start else end
                break
            stop = end
        yield message[start:stop]
        start = stop
    if start < len(message):
        yield message[start:]


def _outline(encoded: memoryview) -> Command:
    """The command with an empty action, which is enough to answer it."""
    parts: list[bytes] = []
    at = 0
    while at < len(encoded):
        if len(parts) == _FIELDS:
            raise Malformed(f"a Command has more than {_FIELDS} fields of its own")
        tag, _, stop = _locate(encoded, at)
        parts.append(wire.opening(tag >> 3, 0) if tag & 7 == fields.SIZED else bytes(encoded[at:stop]))
        at = stop
    return Command.FromString(b"".join(parts))


def _locate(message: memoryview, at: int) -> tuple[int, int, int]:
    try:
        return fields.locate(message, at)
    except LookupError:
        raise DecodeError("a field has a wire type that the protocol does not use, or is cut short") from None
