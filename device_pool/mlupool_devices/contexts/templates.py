"""Recognizes a command that differs from an earlier one only in its ticket and its operands' data.

Every wait and every call on host arrays is such a command, and parsing it would cost more than a small kernel.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from struct import Struct

from mlupool_devices.contexts.batches import Encoded
from mlupool_devices.contexts.tasks import Task
from mlupool_devices.launching.work import Started
from mlupool_proto.encoding import fields
from mlupool_proto.encoding.parsing import SAFE_BYTES
from mlupool_proto.v1.pool_pb2 import Call, Command, Operand

_TICKET_TAG = bytes([Command.TICKET_FIELD_NUMBER << 3 | 1])
_TICKET_BYTES = 9
_KEY_BYTES = 16  # In a call, these hold the prepared id and come before any data.
_DATA = Command.CALL_FIELD_NUMBER, Call.OPERANDS_FIELD_NUMBER, Operand.DATA_FIELD_NUMBER


class Template:
    """A decoded command, and the bytes around its ticket and data that a later command must have too."""

    def __init__(
        self, encoded: Encoded, data: list[tuple[int, int]], task: Task, run: Callable[..., Started]
    ) -> None:
        layout, done = "<xQ", _TICKET_BYTES
        for start, stop in data:
            layout, done = f"{layout}{start - done}s{stop - start}s", stop
        self._struct = Struct(f"{layout}{len(encoded) - done}s")
        """Gives the ticket, and then in turn the fixed bytes and the data."""
        self._fixed = self._struct.unpack(encoded)[1::2]
        self._run = run
        self._task = task

    def match(self, encoded: Encoded) -> Task | None:
        if len(encoded) != self._struct.size:
            return None
        pieces, like = self._struct.unpack(encoded), self._task
        if pieces[1::2] != self._fixed or not pieces[0]:
            return None
        task = Task(like.queue, partial(self._run, *pieces[2::2]), like.size, like.signature)
        task.ticket, task.call = pieces[0], like.call
        return task


def key_of(encoded: Encoded) -> tuple[Encoded] | None:
    """What to find a command's template by, if it is small and starts with its ticket, as our clients' commands do."""
    if len(encoded) > SAFE_BYTES or encoded[:1] != _TICKET_TAG:
        return None
    return (encoded[_TICKET_BYTES : _TICKET_BYTES + _KEY_BYTES],)


def of(encoded: Encoded, command: Command, task: Task) -> Template | None:
    """None unless the command is a plain one, and encoded plainly: one that repeats a field might not match itself."""
    if task.template and task.ticket and not (command.unasked or command.shapes_only or command.timed):
        with suppress(LookupError):
            data = list(_find(memoryview(encoded), 0, len(encoded), *_DATA))
            has_one_ticket = not Command.FromString(encoded[_TICKET_BYTES:]).ticket  # type: ignore[arg-type]
            if has_one_ticket and len(data) == sum(1 for operand in command.call.operands if operand.data):
                return Template(encoded, data, task, task.template)
    return None


def _find(message: memoryview, at: int, end: int, number: int, *inner: int) -> Iterator[tuple[int, int]]:
    """Where each bytes field at a path of field numbers starts and stops."""
    while at < end:
        tag, start, at = fields.locate(message, at)
        if tag == number << 3 | fields.SIZED:
            yield from _find(message, start, at, *inner) if inner else [(start, at)]
