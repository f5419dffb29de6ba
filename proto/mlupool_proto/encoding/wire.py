"""Protobuf's encoding, for the few messages that are too frequent or too large to build as objects.

Encoded fields can be joined in any order, and joining two encoded messages merges them.
"""

import struct
from functools import lru_cache
from typing import Any

from mlupool_proto.v1.pool_pb2 import AttachRequest, Command, Prepare

_COMMANDS = AttachRequest.COMMANDS_FIELD_NUMBER
_FIXED = struct.Struct("<BQ")
_TICKET, _QUEUE, _FREE, _ID = (
    number << 3 | 1
    for number in (
        Command.TICKET_FIELD_NUMBER,
        Command.QUEUE_FIELD_NUMBER,
        Command.FREE_FIELD_NUMBER,
        Prepare.ID_FIELD_NUMBER,
    )
)
_LAUNCH, _PREPARE = Command.LAUNCH_FIELD_NUMBER, Command.PREPARE_FIELD_NUMBER
_ON_ARRAYS = Prepare(on_arrays=True).SerializeToString()


@lru_cache(maxsize=4096)
def opening(number: int, size: int) -> bytes:
    """What comes before the `size` bytes of a message or bytes field."""
    return varint(number << 3 | 2) + varint(size)


def field(number: int, payload: bytes) -> bytes:
    return opening(number, len(payload)) + payload


def command(**fields: Any) -> bytes:
    """An encoded Command."""
    return Command(**fields).SerializeToString()


def launch(queue: int, encoded: bytes) -> bytes:
    """The Command that runs an encoded Launch."""
    return _FIXED.pack(_QUEUE, queue) + opening(_LAUNCH, len(encoded)) + encoded


def prepare(id: int, encoded: bytes, on_arrays: bool = False) -> bytes:
    launch = field(Prepare.LAUNCH_FIELD_NUMBER, encoded)
    return field(_PREPARE, _FIXED.pack(_ID, id) + launch + _ON_ARRAYS * on_arrays)


def free(address: int) -> bytes:
    return _FIXED.pack(_FREE, address)


def entry(command: bytes) -> bytes:
    """An encoded Command as a part of an AttachRequest."""
    return opening(_COMMANDS, len(command)) + command


def entry_opening(size: int, ticket: int) -> bytes:
    """The bytes to put before a Command of `size` bytes, to make it an `entry` with a ticket."""
    return opening(_COMMANDS, size + _FIXED.size) + _FIXED.pack(_TICKET, ticket)


def varint(number: int) -> bytes:
    if number < 0x80:
        return number.to_bytes()
    return (number & 0x7F | 0x80).to_bytes() + varint(number >> 7)
