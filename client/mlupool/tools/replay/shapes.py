"""Gives deduced calls and reads of arrays the shapes that they had in the recording."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mlupool.tools.recording.commands import CheckedLaunch
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types.models import Model
from mlupool_proto.v1.launch_pb2 import Launch
from mlupool_proto.v1.pool_pb2 import Call, Command, Operand
from mlupool_proto.v1.recording_pb2 import Deduced, Record

_MOST_AHEAD = 1 << 16
_MOST_PREPARED = 256


class Lookahead:
    """Finds a command's `Deduced` record, which comes after it in the file. It has its own pass over the records."""

    def __init__(self, events: Iterator[tuple[str, Record]]) -> None:
        self._events = events
        self._found: dict[tuple[int, int], Deduced] = {}
        self._closed: set[int] = set()

    def take(self, link: int, ticket: int) -> Deduced:
        """An empty message if the result never came, or came too much later to keep all that lies between."""
        while (
            (link, ticket) not in self._found and link not in self._closed and len(self._found) < _MOST_AHEAD
        ):
            event, record = next(self._events, ("closed", Record(link=link)))
            if event == "deduced":
                self._found[record.link, record.deduced.ticket] = record.deduced
            elif event == "closed":
                self._closed.add(record.link)
        return self._found.pop((link, ticket), None) or Deduced()


class _Prepared(NamedTuple):
    id: int
    plan: Plan


class FixedShapes:
    """Rewrites one link's deduced commands as those that a client would have sent had it known their shapes."""

    def __init__(self, model: Model, ids: Iterator[int]) -> None:
        self._model = model
        self._ids = ids
        self._prepared: dict[bytes, _Prepared] = {}
        """By their encoded launches, the least recently used first."""

    def rewrite(self, command: Command, deduced: Deduced) -> list[Command]:
        """The last command stands for the given one, and has its ticket. Any others prepare for it."""
        commands, fixed = list[Command](), Command()
        fixed.CopyFrom(command)
        if command.HasField("read"):
            _fix_read(fixed, deduced.size)
        elif prepared := self._prepare(deduced.launch, commands.append):
            fixed.call.CopyFrom(Call(id=prepared.id, operands=_operands(command.call, prepared.plan)))
        return [*commands, fixed]

    def _prepare(self, launch: Launch, send: Callable[[Command], None]) -> _Prepared | None:
        if not (prepared := self._prepared.pop(key := launch.SerializeToString(), None)):
            if not (checked := CheckedLaunch.of(launch, self._model, on_arrays=True)):
                return None
            if len(self._prepared) >= _MOST_PREPARED:
                send(Command(forget=self._prepared.pop(next(iter(self._prepared))).id))
            prepared = _Prepared(next(self._ids), Plan(checked.call))
            send(Command(prepare={"id": prepared.id, "launch": launch, "on_arrays": True}))
        self._prepared[key] = prepared
        return prepared


def _operands(call: Call, plan: Plan) -> list[Operand]:
    """A deduced call's operands, in the order of the prepared launch."""
    inputs, outputs = call.deduce.inputs, call.operands[len(call.deduce.inputs) + len(call.deduce.bindings) :]
    by_name = {one.name: operand for one, operand in zip(inputs, call.operands, strict=False)}
    by_name |= {one.name: operand for one, operand in zip(plan.returned, outputs, strict=False)}
    return [by_name.get(name) or Operand() for name in plan.operands]


def _fix_read(command: Command, size: int) -> None:
    read = command.read
    if read.array.offset and not size:  # A part past the array's end takes no time on the link.
        command.mark.SetInParent()
        return
    read.region.address, read.region.size = (read.region.address + read.array.offset) % 2**64, size
    read.ClearField("array")
