"""The `call` command of one cache key: an operator, its settings, and its inputs' types, shapes and locations."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.memory import Memory
from mlupool.launching.prepared import Prepared
from mlupool.transport.carrier import OnResult, Reply
from mlupool.transport.link import Link
from mlupool_proto.declare import Output
from mlupool_proto.declare.arrays import ArrayForm
from mlupool_proto.encoding import wire
from mlupool_proto.protocol.plans import Plan, Returned
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MIB, READ_AHEAD_BYTES
from mlupool_proto.types.tensors import Shape
from mlupool_proto.v1.pool_pb2 import AttachRequest, Call, Command, Operand

Array = NDArray[Any] | DeviceArray

# Host arrays up to this size in all travel inside the command, and inside its result.
_INLINE_BYTES = MIB
_SHORT_BYTES = 256  # A command of up to this size may skip `Link.submit`, which counts bytes.


class CallTemplate:
    """A `call` command as a list of encoded parts, with a gap for each operand's address or bytes.

    The link's cache holds it, so it must not refer to the `Memory`, whose end is what closes the link.
    """

    def __init__(
        self, link: Link, form: ArrayForm, plan: Plan, arrays: Sequence[Array | None], on_prepared: OnResult
    ) -> None:
        self._plan = plan
        self.call = plan.call
        self._names = [tensor.name for tensor in form.flat_inputs(len(arrays))]
        self._on_device = any(isinstance(array, DeviceArray) for array in arrays)
        returned = [output.name for output in plan.returned]
        self._order = [_index_among(plan.returned, one) for one in form.results]
        self._in_order = self._order == list(range(len(returned)))
        self._has_counts = any(output.valid for output in plan.returned)
        self._shapes = [output.spec.dims for output in plan.returned]
        self._dtypes = [output.dtype for output in plan.returned]
        self._idle = plan.call.idle
        if self._idle:
            return
        self._prepared = Prepared(link, plan.call, on_prepared)

        on_host = sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))
        comes_back = not self._on_device and sum(one.spec.bytes for one in plan.returned) <= _INLINE_BYTES
        self._uploads = on_host > _INLINE_BYTES
        # Each list has the operand's position in `parts`, and then its index among the inputs or what it will be.
        self._inline_inputs: list[tuple[int, int]] = []
        self._device_inputs: list[tuple[int, int]] = []
        self._device_outputs: list[tuple[int, int, Shape, np.dtype[Any]]] = []
        parts = [b"", Call(id=self._prepared.id).SerializeToString()]
        size = 0
        given = {name: index for index, name in enumerate(self._names) if arrays[index] is not None}
        for name, spec in plan.operands.items():
            position, index, head, length = len(parts) + 1, given.get(name), _ADDRESS, 8
            if index is not None and isinstance(arrays[index], np.ndarray) and not self._uploads:
                head, length = wire.opening(Operand.DATA_FIELD_NUMBER, spec.bytes), spec.bytes
                self._inline_inputs.append((position, index))
            elif index is not None:
                self._device_inputs.append((position, index))
            elif name in returned and not comes_back:
                self._device_outputs.append((position, spec.bytes, spec.dims, dtypes.to_numpy(spec.dtype)))
            else:
                head, length = b"", 0
            parts += [wire.opening(Call.OPERANDS_FIELD_NUMBER, len(head) + length) + head, b""]
            size += length
        parts[0] = wire.opening(Command.CALL_FIELD_NUMBER, size + sum(map(len, parts)))
        self._parts = parts
        self._send: Callable[[bytes], Any] = link.post if self._has_counts else link.submit
        if (
            self._device_outputs
            and not self._has_counts
            and (size := size + sum(map(len, parts))) <= _SHORT_BYTES
        ):
            parts[0] = wire.opening(AttachRequest.COMMANDS_FIELD_NUMBER, size) + parts[0]
            self._send = link.send

    def run(self, memory: Memory, arrays: Sequence[Any]) -> Sequence[Any]:
        if self._idle:
            memory.link.check()
            return self._arrange(list(map(self._materialize, repeat(memory), self._plan.idle_results())))
        if self._uploads:  # The list keeps the copies from being freed before the command is queued.
            arrays = _upload(memory, arrays)
        parts = self._parts.copy()
        for position, index in self._inline_inputs:
            parts[position] = arrays[index].tobytes()
        for position, index in self._device_inputs:
            if (array := arrays[index]).memory is not memory:
                reason = f"{self._names[index]} is a device array of another connection; pass its .numpy()"
                raise Refused(reason).within(self.call.c_name)
            parts[position] = array.address.to_bytes(8, "little")

        outputs: list[Any] = []
        for position, size, shape, dtype in self._device_outputs:
            outputs.append(array := memory.reserve(size, shape, dtype))
            parts[position] = array.address.to_bytes(8, "little")
        if outputs:
            reply = memory.allocate(outputs, self._send, b"".join(parts))
            if self._has_counts:
                self._cut(memory, outputs, reply)
            if not self._on_device:
                outputs = _download(memory, outputs)
        else:
            result = memory.link.ask(b"".join(parts))
            shapes = self._plan.shapes(result.counts) if self._has_counts else self._shapes
            outputs += map(np.ndarray, shapes, self._dtypes, map(bytearray, result.data[:]))
        return outputs if self._in_order else self._arrange(outputs)

    def _arrange(self, outputs: Sequence[Array]) -> Sequence[Any]:
        """One entry for each of the operator's results: an array, a list of them, or None."""
        return [None if index is None else outputs[index] for index in self._order]

    def _cut(self, memory: Memory, outputs: Sequence[DeviceArray], reply: Reply) -> None:
        """Waits for the outputs' lengths. The same round trip brings small outputs, which are often read next."""
        for array in outputs if memory.is_remote else ():
            if array.nbytes <= READ_AHEAD_BYTES:
                memory.read_ahead(array)
        for array, shape in zip(outputs, self._plan.shapes(memory.link.wait(reply).counts), strict=True):
            array.shape = shape

    def _materialize(self, memory: Memory, view: NDArray[Any]) -> Array:
        """Gives memory to a result of a call that has nothing to run. All its elements are the same."""
        if view.size and view.flat[0]:
            return memory.upload(view) if self._on_device else view.copy()
        return (memory.zeros if self._on_device else np.zeros)(view.shape, view.dtype)


def _upload(memory: Memory, arrays: Sequence[Array | None]) -> list[DeviceArray | None]:
    return [memory.upload(one) if isinstance(one, np.ndarray) else one for one in arrays]


def _download(memory: Memory, arrays: Sequence[DeviceArray]) -> list[NDArray[Any]]:
    for array in arrays:
        if not array.reads:
            memory.read_ahead(array)
    return [array.numpy() for array in arrays]


def _index_among(returned: Sequence[Returned], output: Output) -> int | slice | None:
    found = [index for index, one in enumerate(returned) if output.name in (one.name, one.member_of)]
    if not found:
        return None
    return slice(found[0], found[-1] + 1) if output.many else found[0]


_ADDRESS = Operand(address=1).SerializeToString()[:-8]
