"""A batch of commands, opened a part at a time and parsed a command at a time."""

from collections.abc import Iterator

from google.protobuf.message import DecodeError

from mlupool_proto.encoding import fields, parsing, wire
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import KIB
from mlupool_proto.v1.pool_pb2 import AttachRequest, Command, EncodedBatch, Write

_BULKY_COMMAND = 512  # Commands that average this many bytes cost more to hash than to parse.
_SMALL_BYTES = parsing.SAFE_BYTES
_FIELDS = 128
_COMMANDS = AttachRequest.COMMANDS_FIELD_NUMBER
_WRITTEN = _COMMANDS, Command.WRITE_FIELD_NUMBER, Write.DATA_FIELD_NUMBER
_RELAUNCH = wire.opening(Command.RELAUNCH_FIELD_NUMBER, 0)[:-1]

UNCUT_BYTES = 128 * KIB
"""A lone tenant's batch is opened whole up to this size, which takes two milliseconds at worst."""


class Batch:
    """The commands of one request, or of a part that `cut` gave. Copies what it keeps. Raises DecodeError."""

    def __init__(self, message: memoryview) -> None:
        self._last: tuple[Command, Malformed | None] | None = None
        """A large last command, which is parsed from where it lies to spare two copies."""
        found = len(message) > _SMALL_BYTES and fields.detach(message, _COMMANDS)
        if found and len(found[1]) > _SMALL_BYTES:
            message, self._last = memoryview(found[0]), _parse(found[1])
        self._encoded = keys = EncodedBatch.FromString(message).commands[:]  # type: ignore[arg-type]
        if len(message) >= _BULKY_COMMAND * len(keys):
            keys = [one if one.startswith(_RELAUNCH) else b"" for one in keys]
        if self._last:
            keys = [*keys, b""]
        self.size = self.left = len(keys)
        self.rest = enumerate(keys)
        """Each remaining command's place and, if it may be a relaunch, encoding. A repeat is known by that alone."""

    def command(self, place: int) -> tuple[Command, Malformed | None]:
        """A command, or else its outline and the reason why it was not parsed."""
        if self._last and place == len(self._encoded):
            return self._last
        if len(encoded := self._encoded[place]) <= _SMALL_BYTES:
            return Command.FromString(encoded), None
        return _parse(memoryview(encoded))


def lone_write(message: memoryview) -> tuple[Command, memoryview] | None:
    """The command and the data of a large batch that is one write, as each chunk of a bulk copy is."""
    found = len(message) > _SMALL_BYTES and fields.detach(message, *_WRITTEN)
    if found and len(found[0]) <= _BULKY_COMMAND:
        commands = AttachRequest.FromString(found[0]).commands
        if len(commands) == 1:
            return commands[0], found[1]
    return None


def cut(message: memoryview, uncut: int = _SMALL_BYTES) -> Iterator[memoryview]:
    """Cuts between fields, as nothing can interrupt a parse, until `uncut` bytes are left. Raises DecodeError.

    A large field is a part by itself.
    """
    start = 0
    while len(message) - start > uncut:
        stop = start
        for _ in range(_FIELDS):
            if (end := _locate(message, stop)[2]) - start > _SMALL_BYTES:
                stop = stop if stop > start else end
                break
            stop = end
        yield message[start:stop]
        start = stop
    if start < len(message):
        yield message[start:]


def _parse(encoded: memoryview) -> tuple[Command, Malformed | None]:
    try:
        return parsing.parse(Command, encoded), None
    except Malformed as error:
        return _outline(encoded), Malformed(error.reason)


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
