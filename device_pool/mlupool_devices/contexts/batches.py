"""A batch of commands, parsed whole or a part at a time."""

from collections.abc import Iterator

from mlupool_proto import fields
from mlupool_proto.limits import KIB
from mlupool_proto.v1.pool_pb2 import AttachRequest, Command, EncodedBatch, Write

_BULKY_COMMAND = 512  # Commands that average this many bytes cost more to copy and hash than to open.
_SMALL_BYTES = 32 * KIB
_FIELDS = 128
_WRITTEN = AttachRequest.COMMANDS_FIELD_NUMBER, Command.WRITE_FIELD_NUMBER, Write.DATA_FIELD_NUMBER


class Batch:
    """Raises DecodeError. It keeps nothing of the message's memory."""

    def __init__(self, message: memoryview) -> None:
        self.commands = commands = AttachRequest.FromString(message).commands  # type: ignore[arg-type]
        if len(message) < _BULKY_COMMAND * len(commands):
            keys = EncodedBatch.FromString(message).commands[:]  # type: ignore[arg-type]
        else:
            keys = [command.relaunch and command.SerializeToString() for command in commands[:]]
        self.size = self.left = len(keys)
        self.rest = enumerate(keys)
        """Each remaining command's place and, if it is a relaunch, encoding. Opening one costs half a tiny kernel."""


def lone_write(message: memoryview) -> tuple[Command, memoryview] | None:
    """The command and the data of a large batch that is one write, as each chunk of a bulk copy is."""
    if len(message) > _SMALL_BYTES and (found := fields.detach(message, *_WRITTEN)):
        commands = AttachRequest.FromString(found[0]).commands
        if len(commands) == 1:
            return commands[0], found[1]
    return None


def cut(message: memoryview) -> Iterator[memoryview]:
    """Cuts between fields, as nothing can interrupt a parse. What makes no sense is left for the parser to refuse."""
    start = 0
    while len(message) - start > _SMALL_BYTES:
        stop = start
        try:
            for _ in range(_FIELDS):
                if (stop := fields.locate(message, stop)[2]) - start > _SMALL_BYTES:
                    break
        except LookupError:
            break
        yield message[start:stop]
        start = stop
    if start < len(message):
        yield message[start:]
