"""Data for a recording that has none. Zeros would make some operators fault, and give others too little to do."""

from weakref import WeakKeyDictionary

import numpy as np

from mlupool.tools.recording.commands import CheckedLaunch, Launches, data_holders
from mlupool.transport import transfers
from mlupool_proto.declare import Operator, contents
from mlupool_proto.declare.expressions import Expression, new_scope
from mlupool_proto.encoding import wire
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Error
from mlupool_proto.types.limits import KIB
from mlupool_proto.types.models import Model
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Command
from mlupool_proto.v1.recording_pb2 import Record

_LARGEST = 256 * KIB
_REMEMBERED, _MAX_LAUNCHES = 1024, 128


def put_zeros(record: Record) -> None:
    """Gives the commands as many bytes as the program sent."""
    holders = (holder for command in record.sent.commands for holder in data_holders(command))
    for holder, size in zip(holders, record.omitted, strict=False):
        if size:
            holder.data = bytes(size)


def _holds_indices(call: Operator, name: str) -> bool:
    """Whether it is an input of integers for which the operator's example chooses the values."""
    is_chosen = isinstance(call.example.get(name.partition("[")[0]), str)
    return is_chosen and name not in call.outputs and call.specs[name].dtype in (dtypes.INT32, dtypes.INT64)


class SyntheticInputs:
    """Fills inputs such as boxes and indices as their operator's example does. It must see every command, in order."""

    def __init__(self, model: Model) -> None:
        self._launches = Launches(model)
        self._random = np.random.default_rng(0)
        self._filled: set[int] = set()
        """The addresses of tensors that a launch or this class has written since the program last did."""
        self._made: WeakKeyDictionary[CheckedLaunch, dict[str, bytes | None]] = WeakKeyDictionary()

    def follow(self, command: Command, action: str | None, was_deduced: bool = False) -> list[bytes]:
        """Edits the data in a command, and gives the commands that must go before it.

        A call that `was_deduced` has the recorded lengths, which may be more than the calls before it have filled now.
        So its indices are made up too, or else are zeros.
        """
        if action == "write":
            start, region = command.write.region.address, command.write.region
            end = start + max(region.rows, 1) * max(region.pitch, region.size)
            self._filled -= {address for address in self._filled if start <= address < end}
        elif action == "free":
            self._filled.discard(command.free)
        if (launched := self._launches.follow(command, action)) is None:
            return []
        if len(self._filled) > _REMEMBERED:
            self._filled.clear()
        call, writes = launched.checked.call, []
        for index, (name, address) in enumerate(launched.addresses().items()):
            is_doubtful = was_deduced and address and _holds_indices(call, name)
            needs_data = is_doubtful or (name not in call.outputs and address not in self._filled)
            if needs_data and (data := self._data(launched.checked, name)):
                if address:
                    rows = np.frombuffer(data, np.uint8)[None]
                    write = transfers.write_command(Region(address, len(data)), rows)
                    writes.append(write + wire.command(queue=launched.queue))
                elif action == "call" and len(command.call.operands[index].data) == len(data):
                    command.call.operands[index].data = data
            elif is_doubtful:
                fill = {"address": address, "size": call.specs[name].bytes}
                writes.append(wire.command(queue=launched.queue, fill=fill))
            if address:
                self._filled.add(address)
        return writes

    def _data(self, checked: CheckedLaunch, name: str) -> bytes | None:
        if len(self._made) > _MAX_LAUNCHES:
            self._made.clear()
        made = self._made.setdefault(checked, {})
        if name not in made:
            made[name] = self._make(checked.call, name)
        return made[name]

    def _make(self, call: Operator, name: str) -> bytes | None:
        spec, text = call.specs[name], call.example.get(name)
        if not (isinstance(text, str) and spec.contiguous and 0 < spec.bytes <= _LARGEST):
            return None
        scope = vars(call) | vars(contents) | new_scope({"random": self._random, "shape": spec.dims})
        try:
            array = np.empty(spec.dims, dtypes.to_numpy(spec.dtype))
            array[...] = Expression(text)(scope)
        except (Error, NameError, TypeError, ValueError, MemoryError):  # An example need not suit every call.
            return None
        return array.tobytes()
