"""What a command does: its name, its data, and the operator that it runs on which tensors."""

import struct
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

from mlupool_proto.declare import Operator
from mlupool_proto.host import interrupts
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Error
from mlupool_proto.types.limits import MAX_PREPARED
from mlupool_proto.types.models import Model
from mlupool_proto.v1.launch_pb2 import Launch
from mlupool_proto.v1.pool_pb2 import Allocate, Command, Operand, Write

ACTIONS = {
    "mark": "sync or notifier",
    "read": "copy to host",
    "write": "copy to device",
    "copy": "copy on device",
    "fill": "fill",
}
"""What timelines and reports both call the commands."""

_ID_AND_QUEUE = struct.Struct("<QQ")


def data_holders(command: Command) -> list[Allocate | Write | Operand]:
    """The parts of a command that can hold a program's data."""
    match command.WhichOneof("action"):
        case "allocate":
            return [command.allocate]
        case "write":
            return [command.write]
        case "call":
            return list(command.call.operands)
    return []


def is_deduced(command: Command) -> bool:
    """Whether only the device knows the command's shapes."""
    return command.call.HasField("deduce") or command.read.HasField("array")


def deduced_operator(command: Command) -> type[Operator] | None:
    """None unless the command is a deduced call of a known operator."""
    try:
        return catalog.find(command.call.deduce.operator) if command.call.HasField("deduce") else None
    except KeyError:
        interrupts.reraise()
        return None


def operator_name(launch: Launch) -> str | None:
    try:
        return catalog.open_launch(launch)[0].full_name
    except Error:
        interrupts.reraise()
        return None


class CheckedLaunch:
    """A checked launch, whatever its pointers."""

    def __init__(self, call: Operator) -> None:
        self.call = call

    @classmethod
    def of(cls, launch: Launch, model: Model, on_arrays: bool = False) -> Self | None:
        """None for a launch that the device would refuse. `on_arrays` is as in Prepare."""
        try:
            operator, message = catalog.open_launch(launch)
            return cls(operator.checked(operator.decode(message), model, on_arrays))
        except Error:
            interrupts.reraise()
            return None

    @cached_property
    def shapes(self) -> str:
        """As in "x: float32[2, 3], y: float32[2, 3]"."""
        specs = self.call.specs.items()
        return ", ".join(f"{name}: {dtypes.numpy_name(spec.dtype)}{list(spec.dims)}" for name, spec in specs)


class Launched(NamedTuple):
    checked: CheckedLaunch
    queue: int
    command: Command

    def addresses(self) -> dict[str, int]:
        """Where each tensor is, or 0 for one that travels with the command or its result."""
        call, command = self.checked.call, self.command
        if command.HasField("call"):
            return {name: one.address for name, one in zip(call.specs, command.call.operands, strict=False)}
        pointers: Sequence[int] = call.addresses(vars(call))
        if packed := command.relaunch or command.watch.relaunch:
            pointers = struct.unpack_from(f"<{len(packed) // 8}Q", packed)[2:]
        by_name = dict(zip(call.pointers, pointers, strict=False))
        return {name: by_name.get(call.tensors[name].pointer, 0) for name in call.specs}


class Launches:
    """Works out which operator each command launches. It must see all of a link's commands, in order."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._prepared: dict[int, CheckedLaunch | None] = {}

    def follow(self, command: Command, action: str | None) -> Launched | None:
        """None for a command that launches nothing, that is deduced, or that the device will refuse."""
        checked, queue = None, command.queue
        if action == "relaunch" or action == "watch":
            if len(packed := command.relaunch or command.watch.relaunch) >= _ID_AND_QUEUE.size:
                id, queue = _ID_AND_QUEUE.unpack_from(packed)
                checked = self._prepared.get(id)
        elif action == "call" and not is_deduced(command):
            checked = self._prepared.get(command.call.id)
        elif action == "launch":
            checked = CheckedLaunch.of(command.launch, self._model)
        elif action == "prepare" and len(self._prepared) < MAX_PREPARED:
            prepare = command.prepare
            self._prepared[prepare.id] = CheckedLaunch.of(prepare.launch, self._model, prepare.on_arrays)
        elif action == "forget":
            self._prepared.pop(command.forget, None)
        return Launched(checked, queue, command) if checked else None
