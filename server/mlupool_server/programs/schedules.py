"""Turns a program's steps into calls for a device, and decides where each tensor lies and when it is freed.

The front deduces every shape. So a program runs in *stages*: each has the steps up to the next one that needs a
length or a setting which only the data can give.
"""

import struct
from collections.abc import Callable, Mapping
from math import prod
from typing import NamedTuple

from grpc import StatusCode

from mlupool_proto.protocol.deductions import ArrayType
from mlupool_proto.protocol.plans import Returned
from mlupool_proto.protocol.program_limits import MAX_PROGRAM_TENSORS
from mlupool_proto.types import dtypes
from mlupool_proto.types.enums import Status
from mlupool_proto.types.errors import Error, Malformed, OutOfMemory, Refused
from mlupool_proto.types.limits import ALIGNMENT, MAX_HOST_ARRAY, MAX_ONE_SHOT_BYTES
from mlupool_proto.types.models import Model
from mlupool_proto.types.tensors import Shape
from mlupool_proto.v1.pool_pb2 import Result
from mlupool_server.flow_control.pacing import Pacer
from mlupool_server.programs import responses
from mlupool_server.programs.commands import INLINE_BYTES, QUEUE_ADDRESSES
from mlupool_server.programs.elements import Elements
from mlupool_server.programs.reading import Binding, Output, Program, Progress, Step
from mlupool_server.programs.requests import KEPT_TENSORS, BoundSetting, Checked, message_kind
from mlupool_server.programs.responses import Bytes
from mlupool_server.rpcs import Refusal

_OUTPUTS_FIELD = 4  # Of RunResponse.
# An address does not depend on the sizes before it, so a device recognizes a step whose own shapes recur.
_OUTPUT_ADDRESSES = QUEUE_ADDRESSES // (2 * MAX_PROGRAM_TENSORS)
_TENSOR_BYTES = 1024
_INTEGERS: dict[int, str] = {dtypes.INT32: "i", dtypes.INT64: "q"}


class Array(NamedTuple):
    """A tensor that a step can take."""

    dtype: int
    shape: Shape
    """Before any cut."""
    address: int
    """On the device: absolute for a stored tensor, else an offset in the addresses of the program's queue, or 0."""
    is_cut: bool = False


class Read(NamedTuple):
    """An output that comes back, though it also has an address."""

    output: Returned
    address: int
    size: int
    staged_at: int | None


class Call:
    """One step as the device will run it. Its staging offsets count from the start of its stage's range."""

    def __init__(self, index: int, step: Step, checked: Checked) -> None:
        self.index = index
        self.step = step
        self.checked = checked
        self.is_cut = any(one.valid for one in checked.plan.returned)
        """Whether the data decides the length of any output."""
        self.is_sent = True
        """False if there is nothing to run, and no later step needs its outputs."""
        self.operands: list[int | Elements] = []
        """An address, which may be 0, or the elements that travel inside the command."""
        self.staged_at: int | None = None
        self.carried: list[Returned] = []
        """The outputs that have no address, and so come back with the call."""
        self.reads: list[Read] = []
        self.allocates: list[int] = []
        self.frees: list[int] = []
        """The addresses that no later step needs."""

    def error(self, result: Result) -> Error:
        error = Error.from_message(result.error)
        error.function = self.checked.plan.call.c_name  # The reason already starts with the name.
        return error


class Stage:
    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.staged_bytes = 0

    def stage(self, size: int) -> int:
        """Makes room in the staging buffer, and says where."""
        start, self.staged_bytes = self.staged_bytes, self.staged_bytes + size + -size % ALIGNMENT
        return start


class Findings(Progress):
    """What the device has told of one run's outputs so far."""

    def __init__(self) -> None:
        self.shapes: dict[Output, Shape] = {}
        """Of those that were cut."""
        self.data: dict[Output, Bytes] = {}

    def size_of(self, step: int, output: Returned) -> int:
        """The bytes of an output, after any cut."""
        return prod(self.shapes.get((step, output.name), output.spec.dims)) * dtypes.size_of(
            output.spec.dtype
        )


class Schedule:
    """A program's stages. Runs can share one that is complete after its `first`, and has no stored tensor."""

    first: Stage

    def __init__(
        self, program: Program, model: Model, stored: Mapping[str, Array], new_address: Callable[[int], int]
    ) -> None:
        """`new_address` gives an address for an output of this size that will be kept."""
        self.arrays: dict[Output | str, Array] = {**stored}  # type: ignore[dict-item]
        self.returned = [(_OUTPUTS_FIELD, output) for output in program.outputs or ()]
        """The outputs to send back, each with its field's number in the response."""
        self.response_bytes = 0
        """The most that the elements which come back to the front can take, over the stages so far."""
        self.checked: list[Checked] = []
        """One for each step of the stages so far."""
        self.is_complete = False
        self.is_small = True
        self._steps, self._is_packed, self._keep = program.steps, program.is_packed, set(program.keep)
        self._is_one_shot = program.outputs is None
        self._model = model
        self._new_address = new_address if program.keep else None
        self._tensors = 0
        self._end = 0
        self._last_uses: dict[Output | str, int] = {}
        self._bound: dict[Output, bool] = {}
        """The outputs that bindings name, with True for those whose elements they need."""
        self._declared: dict[Output, Returned] = {}
        self._frees: dict[int, list[int]] = {}
        """By step, the addresses to free after it."""
        for index, step in enumerate(program.steps):
            self._last_uses.update(dict.fromkeys(step.inputs, index))
            for one in step.bindings:
                self._bound[one.source] = self._bound.get(one.source) or not one.is_length

    @property
    def held_bytes(self) -> int:
        """What the front holds for the stages so far, beyond a small program's fixed share."""
        return self.response_bytes + _TENSOR_BYTES * max(self._tensors - KEPT_TENSORS, 0)

    async def next_stage(self, found: Findings, pacer: Pacer) -> Stage:
        """Checks the steps that can be checked, once all earlier stages have run. Raises Error or Refusal."""
        stage = Stage()
        for step in self._steps[len(self.checked) :]:
            if stage.calls and not self._is_ready(step, found):
                return stage
            found.step = step.label
            arrays = [self._type_of(source, found) for source in step.inputs]
            bound = [self._setting(binding, found) for binding in step.bindings]
            if not (checked := step.request.checked(self._model, arrays, bound)):
                async with pacer:
                    checked = step.request.check(self._model, arrays, bound)
            stage.calls.append(self._call(Call(len(self.checked), step, checked), stage))
            self.checked.append(checked)
            found.step = ""
        self.is_complete = True
        return stage

    def blank(self, key: Output) -> Bytes:
        """The elements of an output whose step has nothing to run."""
        return responses.blank(self.checked[key[0]].plan, self._declared[key], self.arrays[key].shape)

    def unknown_cut(self, key: Output) -> Shape:
        """An output's shape, with -1 for a length that the data decides."""
        return self._declared[key].cut(-1) if self.arrays[key].is_cut else self.arrays[key].shape

    def _is_ready(self, step: Step, found: Findings) -> bool:
        for source in [*step.inputs, *[one.source for one in step.bindings]]:
            if self.arrays[source].is_cut and source not in found.shapes:
                return False
        return all(one.is_length or one.source in found.data for one in step.bindings)

    def _type_of(self, source: Output | str, found: Findings) -> ArrayType:
        dtype, shape, _, is_cut = self.arrays[source]
        return dtype, found.shapes[source] if is_cut else shape  # type: ignore[index]

    def _setting(self, binding: Binding, found: Findings) -> BoundSetting:
        name, entry, source, is_length, is_list = binding
        dtype, shape = self._type_of(source, found)
        if is_length:
            if not shape:
                raise Refused(f"{name} is the length of a tensor with no dimensions")
            return name, entry, shape[0]
        if dtype not in _INTEGERS or (prod(shape) != 1 and not is_list):
            count = "" if is_list else "one element of "
            raise Refused(f"{name} must come from {count}int32 or int64, and its source is not that")
        if self.checked[source[0]].plan.call.idle:
            found.data[source] = self.blank(source)
        if source not in found.data:
            reason = f"the pool is timing-only and runs no kernels, so it cannot give the values of {name}"
            raise Refused(reason, Status.MLUOP_STATUS_NOT_SUPPORTED)
        numbers = struct.unpack_from(f"<{prod(shape)}{_INTEGERS[dtype]}", bytes(found.data[source]))
        return name, entry, numbers if is_list and shape else numbers[0]

    def _call(self, call: Call, stage: Stage) -> Call:
        checked, plan = call.checked, call.checked.plan
        self.is_small &= checked.is_small
        self._tensors += len(plan.operands)
        if self._tensors > MAX_PROGRAM_TENSORS:
            raise Malformed(f"a program's steps can have {MAX_PROGRAM_TENSORS} inputs and outputs in all")
        addresses = self._place_outputs(call, stage)
        for reference, source in zip(call.step.request.references, call.step.inputs, strict=True):
            addresses[reference.name] = self.arrays[source].address
        size = max(checked.carried_bytes, sum([one.spec.bytes for one in call.carried]))
        if size > INLINE_BYTES:
            call.staged_at = stage.stage(size)
        inside = checked.carried if call.staged_at is None else {}
        call.operands = [inside.get(name) or addresses.get(name, 0) for name in plan.operands]
        call.frees = self._frees.pop(call.index, [])
        return call

    def _place_outputs(self, call: Call, stage: Stage) -> dict[str, int]:
        """Gives an address to each output that does not simply come back with its call."""
        plan, index, addresses = call.checked.plan, call.index, {}
        outputs = {(index, one.name): one for one in plan.returned}
        self._declared |= outputs
        if self._is_one_shot:
            numbers = message_kind(type(plan.call), "Response").DESCRIPTOR.fields_by_name
            self.returned = [(numbers[one.member_of or one.name].number, key) for key, one in outputs.items()]
        returned = [key for _, key in self.returned if key[0] == index]
        for key in (*returned, *self._last_uses, *self._bound, *self._keep):
            if key[0] == index and key not in outputs:
                raise Refused(
                    f"{key[1]} is named, but the step does not make it with these inputs and settings"
                )
        self._count_response([outputs[key] for key in returned])
        staying = {key for key in outputs if key in self._last_uses or key in self._keep}
        idle = plan.call.idle
        call.is_sent = not idle or bool(staying)
        for (key, output), cut in zip(outputs.items(), plan.shapes(()), strict=True):
            size, address = output.spec.bytes, 0
            if self._bound.get(key):
                if output.spec.count > MAX_HOST_ARRAY:
                    raise Refused(f"{output.name} gives a setting, so it can have {MAX_HOST_ARRAY} elements")
                self.response_bytes += size
            is_fetched = not idle and bool(key in returned or self._bound.get(key))
            if is_fetched and key not in staying:
                call.carried.append(output)
            elif call.is_sent:
                addresses[output.name] = address = self._allocate(key, output)
                call.allocates.append(address)
                if is_fetched:
                    call.reads.append(
                        Read(output, address, size, stage.stage(size) if size > INLINE_BYTES else None)
                    )
            shape = cut if idle else output.spec.dims
            self.arrays[key] = Array(output.spec.dtype, shape, address, bool(output.valid) and not idle)
        return addresses

    def _count_response(self, outputs: list[Returned]) -> None:
        for one in outputs:
            self.response_bytes += one.spec.count * responses.width(one.spec.dtype, self._is_packed)
        if (size := self.response_bytes) > MAX_ONE_SHOT_BYTES:
            reason = f"the outputs may take {size} bytes, above the limit of {MAX_ONE_SHOT_BYTES}"
            raise Refusal(StatusCode.RESOURCE_EXHAUSTED, reason)

    def _allocate(self, key: Output, output: Returned) -> int:
        size = output.spec.bytes
        if size > min(self._model.memory, _OUTPUT_ADDRESSES):
            raise OutOfMemory(
                f"{output.name} would take {size} bytes, and the device has {self._model.memory}"
            )
        if self._new_address and key in self._keep:
            return self._new_address(size)
        self._end = address = self._end + _OUTPUT_ADDRESSES
        self._frees.setdefault(self._last_uses.get(key, key[0]), []).append(address)
        return address
