"""How to make one kind of call: an operator, its settings, and inputs of given types, shapes and places."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.memory import Memory, from_bytes
from mlupool.launching.prepared import Prepared
from mlupool.transport.carrier import OnResult, Reply
from mlupool_proto.declare import Output
from mlupool_proto.declare.arrays import ArrayForm
from mlupool_proto.encoding import wire
from mlupool_proto.protocol.plans import Plan, Returned
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MIB, READ_AHEAD_BYTES
from mlupool_proto.v1.pool_pb2 import Call, Command, Operand

Array = NDArray[Any] | DeviceArray

# Host arrays up to this size in all travel inside the command, and inside its result.
_INLINE_BYTES = MIB


class Recipe:
    """The command is a list of encoded parts, in which each call fills only the blanks."""

    def __init__(
        self,
        memory: Memory,
        form: ArrayForm,
        plan: Plan,
        arrays: Sequence[Array | None],
        on_prepared: OnResult,
    ) -> None:
        self._memory = memory
        self._plan = plan
        self.call = plan.call
        self._names = [tensor.name for tensor in form.flat_inputs(len(arrays))]
        self._on_device = any(isinstance(array, DeviceArray) for array in arrays)
        returned = [output.name for output in plan.returned]
        self._order = [_place_among(plan.returned, one) for one in form.results]
        self._in_order = self._order == list(range(len(returned)))
        self._has_counts = any(output.valid for output in plan.returned)
        self._shapes = [output.spec.dims for output in plan.returned]
        self._dtypes = [output.dtype for output in plan.returned]
        if plan.call.idle:
            return
        self._prepared = Prepared(memory.link, plan.call, on_prepared)

        on_host = sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))
        comes_back = not self._on_device and sum(one.spec.bytes for one in plan.returned) <= _INLINE_BYTES
        self._inline_inputs: list[tuple[int, int]] = []
        self._placed_inputs: list[tuple[int, int]] = []
        self._placed_outputs: list[tuple[int, int]] = []
        """Each of these three lists (blank, index or size)."""
        parts = [b"", Call(id=self._prepared.id).SerializeToString()]
        size = 0
        given = {name: index for index, name in enumerate(self._names) if arrays[index] is not None}
        for name, spec in plan.operands.items():
            index = given.get(name)
            if index is not None and isinstance(arrays[index], np.ndarray) and on_host <= _INLINE_BYTES:
                head, length = wire.opening(Operand.DATA_FIELD_NUMBER, spec.bytes), spec.bytes
                self._inline_inputs.append((len(parts) + 1, index))
            elif index is not None or (name in returned and not comes_back):
                head, length = _ADDRESS, 8
                blanks = self._placed_outputs if index is None else self._placed_inputs
                blanks.append((len(parts) + 1, spec.bytes if index is None else index))
            else:
                head, length = b"", 0
            parts += [wire.opening(Call.OPERANDS_FIELD_NUMBER, len(head) + length) + head, b""]
            size += length
        parts[0] = wire.opening(Command.CALL_FIELD_NUMBER, size + sum(map(len, parts)))
        self._parts = parts

    def run(self, arrays: Sequence[Any]) -> Sequence[Any]:
        results = self._nothing() if self._plan.call.idle else self._run(arrays)
        if self._in_order:
            return results
        return [None if index is None else results[index] for index in self._order]

    def _run(self, arrays: Sequence[Any]) -> Sequence[Array]:
        memory = self._memory
        parts = self._parts.copy()
        for blank, index in self._inline_inputs:
            parts[blank] = arrays[index].tobytes()
        if self._placed_inputs:
            # The list keeps uploaded copies from being freed before the command is queued.
            placed = [self._place(arrays[index], index) for _, index in self._placed_inputs]
            for (blank, _), array in zip(self._placed_inputs, placed, strict=True):
                parts[blank] = array.address.to_bytes(8, "little")

        if not self._placed_outputs:
            result = memory.link.ask(b"".join(parts))
            shapes = self._plan.shapes(result.counts) if self._has_counts else self._shapes
            return list(map(from_bytes, result.data[:], shapes, self._dtypes))

        outputs: list[DeviceArray] = []
        for (blank, size), shape, dtype in zip(self._placed_outputs, self._shapes, self._dtypes):  # noqa: B905 (faster)
            outputs.append(array := memory.reserve(size, shape, dtype))
            parts[blank] = array.address.to_bytes(8, "little")
        if self._has_counts:
            self._cut(outputs, memory.allocate(outputs, memory.link.post, b"".join(parts)))
        else:
            memory.allocate(outputs, memory.link.submit, b"".join(parts))
        if self._on_device:
            return outputs
        for array in outputs:
            if not array.reads:
                memory.read_ahead(array)
        return [array.numpy() for array in outputs]

    def _cut(self, outputs: Sequence[DeviceArray], reply: Reply) -> None:
        """Waits for their lengths. The same trip brings the small ones, as the caller often reads those next."""
        memory = self._memory
        for array in outputs if memory.is_remote else ():
            if array.nbytes <= READ_AHEAD_BYTES:
                memory.read_ahead(array)
        for array, shape in zip(outputs, self._plan.shapes(memory.link.wait(reply).counts), strict=True):
            array.shape = shape

    def _place(self, array: Array, index: int) -> DeviceArray:
        if not isinstance(array, DeviceArray):
            return self._memory.upload(array)
        if array.memory is not self._memory:
            reason = f"{self._names[index]} is a device array of another connection; pass its .numpy()"
            raise Refused(reason).within(self._plan.call.c_name)
        return array

    def _nothing(self) -> Sequence[Array]:
        self._memory.link.check()
        return [self._blank(blank) for blank in self._plan.blanks()]

    def _blank(self, blank: NDArray[Any]) -> Array:
        if blank.size and blank.flat[0]:
            return self._memory.upload(blank) if self._on_device else blank.copy()
        return (self._memory.zeros if self._on_device else np.zeros)(blank.shape, blank.dtype)


def _place_among(returned: Sequence[Returned], output: Output) -> int | slice | None:
    places = [place for place, one in enumerate(returned) if output.name in (one.name, one.member_of)]
    if not places:
        return None
    return slice(places[0], places[-1] + 1) if output.many else places[0]


_ADDRESS = Operand(address=1).SerializeToString()[:-8]
