"""The `call` command of one cache key: an operator, its settings, and its inputs' types, shapes and locations."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays import reading
from mlupool.arrays.device_array import DeviceArray, Outline
from mlupool.arrays.memory import Memory
from mlupool.launching.prepared import Prepared
from mlupool.transport.carrier import OnResult
from mlupool.transport.link import Link
from mlupool_proto.declare import Operator, Output
from mlupool_proto.declare.arrays import ArrayForm
from mlupool_proto.encoding import wire
from mlupool_proto.protocol.deductions import Deduction
from mlupool_proto.protocol.plans import Plan, Returned
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.pool_pb2 import AttachRequest, Call, Command, Operand, Result

Array = NDArray[Any] | DeviceArray

# Host arrays up to this size in all travel inside the command, and inside its result.
_INLINE_BYTES = MIB
_SHORT_BYTES = 256  # A command of up to this size may skip `Link.submit`, which counts bytes.
_ADDRESS = Operand(address=1).SerializeToString()[:-8]


class _NewArray(NamedTuple):
    """An output that stays on the device."""

    size: int | None
    """None if the data decides it."""
    outline: Outline
    dtype: np.dtype[Any]


class CallTemplate:
    """A `call` command as a list of encoded parts, with a gap for each operand's address or bytes.

    The link's cache holds it, so it must not refer to the `Memory`, whose end is what closes the link.
    """

    call: Operator | None = None
    """The checked call, unless the device deduces it."""
    _is_urgent = False
    """True if a chain starts here with new shapes. The device then works while the client checks the rest."""

    def __init__(
        self, form: ArrayForm, names: list[str], returned: Sequence[Returned], on_device: bool
    ) -> None:
        """`names` has one for each array that `run` takes. Without `on_device`, it gives NumPy arrays."""
        self._operator = form.operator
        self._names = names
        self._on_device = on_device
        self._order = [_index_among(returned, one) for one in form.results]
        self._in_order = self._order == list(range(len(returned)))

    def _lay_out(
        self,
        link: Link,
        head: Call,
        arrays: Sequence[Array | None],
        operands: Iterable[int | _NewArray | None],
    ) -> None:
        """An operand is the index of one of the arrays, a new array, or None if it needs neither address nor bytes."""
        self._uploads = sum(array.nbytes for array in arrays if isinstance(array, np.ndarray)) > _INLINE_BYTES
        # Each list has the operand's position in `parts`, and then its index among the arrays or what it will be.
        self._inline_inputs: list[tuple[int, int]] = []
        self._device_inputs: list[tuple[int, int]] = []
        self._device_outputs: list[tuple[int, int | None, Outline, np.dtype[Any]]] = []
        self._parts = parts = [b"", head.SerializeToString()]
        size = 0
        for operand in operands:
            position, opening, length = len(parts) + 1, _ADDRESS, 8
            if operand is None:
                opening, length = b"", 0
            elif isinstance(operand, _NewArray):
                self._device_outputs.append((position, *operand))
            elif isinstance(array := arrays[operand], np.ndarray) and not self._uploads:
                opening, length = wire.opening(Operand.DATA_FIELD_NUMBER, array.nbytes), array.nbytes
                self._inline_inputs.append((position, operand))
            else:
                self._device_inputs.append((position, operand))
            parts += [wire.opening(Call.OPERANDS_FIELD_NUMBER, len(opening) + length) + opening, b""]
            size += length
        parts[0] = wire.opening(Command.CALL_FIELD_NUMBER, size + sum(map(len, parts)))
        self.has_unsized_outputs = any(one[1] is None for one in self._device_outputs)
        self._send: Callable[[bytes], Any] = link.submit
        if self._device_outputs and (size := size + sum(map(len, parts))) <= _SHORT_BYTES:
            parts[0] = wire.opening(AttachRequest.COMMANDS_FIELD_NUMBER, size) + parts[0]
            self._send = link.send

    def run(self, memory: Memory, arrays: Sequence[Any]) -> Sequence[Any]:
        if self._uploads:  # The list keeps the copies from being freed before the command is queued.
            arrays = [memory.upload(one) if isinstance(one, np.ndarray) else one for one in arrays]
        parts = self._parts.copy()
        for position, index in self._inline_inputs:
            parts[position] = arrays[index].tobytes()
        for position, index in self._device_inputs:
            if (array := arrays[index]).memory is not memory:
                reason = f"{self._names[index]} is a device array of another connection; pass its .numpy()"
                raise memory.foreign(array, reason).within(self._operator.c_name)
            parts[position] = array.address.to_bytes(8, "little")

        outputs: list[Any] = []
        for position, size, outline, dtype in self._device_outputs:
            outputs.append(array := memory.reserve(size, outline, dtype))
            parts[position] = array.address.to_bytes(8, "little")
        if outputs:
            memory.allocate(outputs, self._send, b"".join(parts))
            if not self._on_device:
                outputs = reading.download(memory, outputs)
            elif self.has_unsized_outputs:
                memory.unread += map(weakref.ref, outputs)
                if self._is_urgent:
                    self._is_urgent = False
                    memory.link.flush()
        else:
            outputs = self._results(memory.link.ask(b"".join(parts)))
        return outputs if self._in_order else self._arrange(outputs)

    def _results(self, result: Result) -> list[NDArray[Any]]:
        """The outputs that travel in a result."""
        raise NotImplementedError

    def _arrange(self, outputs: Sequence[Array]) -> Sequence[Any]:
        """One entry for each of the operator's results: an array, a list of them, or None."""
        return [None if index is None else outputs[index] for index in self._order]


class PreparedTemplate(CallTemplate):
    """A call that the client has checked."""

    def __init__(
        self,
        link: Link,
        form: ArrayForm,
        plan: Plan,
        arrays: Sequence[Array | None],
        on_device: bool,
        on_prepared: OnResult,
    ) -> None:
        names = [tensor.name for tensor in form.flat_inputs(len(arrays))]
        super().__init__(form, names, plan.returned, on_device)
        self.call = plan.call
        self._is_urgent = True
        self._plan = plan
        self._shapes = None if any(one.valid for one in plan.returned) else plan.shapes([])
        self._dtypes = [output.dtype for output in plan.returned]
        self._prepared = Prepared(link, plan.call, on_prepared)
        operands: dict[str, int | _NewArray] = {
            name: index for index, name in enumerate(names) if arrays[index] is not None
        }
        if on_device or sum(one.spec.bytes for one in plan.returned) > _INLINE_BYTES:
            operands |= {output.name: _new_array(output) for output in plan.returned}
        self._lay_out(link, Call(id=self._prepared.id), arrays, map(operands.get, plan.operands))

    def _results(self, result: Result) -> list[NDArray[Any]]:
        shapes = self._shapes or self._plan.shapes(result.counts)
        new: Callable[..., NDArray[Any]] = np.ndarray
        return [*map(new, shapes, self._dtypes, map(bytearray, result.data[:]))]


class IdleTemplate(CallTemplate):
    """A call on host arrays that has nothing to run, and so needs no device."""

    def __init__(self, form: ArrayForm, plan: Plan) -> None:
        super().__init__(form, [], plan.returned, on_device=False)
        self.call = plan.call
        self._plan = plan

    def run(self, memory: Memory, arrays: Sequence[Any]) -> Sequence[Any]:
        memory.link.check()
        views = self._plan.idle_results()
        # Zeros take no memory until they are written.
        return self._arrange(
            [one.copy() if one.size and one.flat[0] else np.zeros(one.shape, one.dtype) for one in views]
        )


class DeducedTemplate(CallTemplate):
    """A call that the device deduces. It takes the inputs, and then the arrays that settings come from."""

    def __init__(
        self,
        link: Link,
        deduction: Deduction,
        arrays: Sequence[Array | None],
        returned: Sequence[Returned],
        outlines: Sequence[Outline],
    ) -> None:
        form, bindings = deduction.form, deduction.bindings
        names = [tensor.name for tensor in form.flat_inputs(len(arrays) - len(bindings))]
        super().__init__(form, names + [one.array.name for one in bindings], returned, on_device=True)
        operands: list[int | _NewArray] = [index for index, array in enumerate(arrays) if array is not None]
        for output, outline in zip(returned, outlines, strict=True):
            # Only an array of no dimensions has a shape that cannot depend on data.
            operands.append(_NewArray(None if outline else output.spec.bytes, outline, output.dtype))
        self._lay_out(link, Call(deduce=deduction.to_message()), arrays, operands)


def outline_of(output: Returned) -> Outline:
    dims = output.spec.dims
    return (*dims[: output.axis], None, *dims[output.axis + 1 :]) if output.valid else dims


def _new_array(output: Returned) -> _NewArray:
    return _NewArray(None if output.valid else output.spec.bytes, outline_of(output), output.dtype)


def _index_among(returned: Sequence[Returned], output: Output) -> int | slice | None:
    found = [index for index, one in enumerate(returned) if output.name in (one.name, one.member_of)]
    if not found:
        return None
    return slice(found[0], found[-1] + 1) if output.many else found[0]
