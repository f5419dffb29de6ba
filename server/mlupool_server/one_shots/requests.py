"""Checks a one-shot request, and copies its inputs to where the device takes them from."""

from math import prod
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import Message
from numpy.typing import NDArray

from mlupool_proto.declare import Ints, Operator, WideFloat
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.encoding import fields, parsing
from mlupool_proto.host.switches import CACHES_LAUNCHES
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types import dtypes, elements
from mlupool_proto.types.errors import Malformed, Refused
from mlupool_proto.types.limits import KIB, MAX_RANK
from mlupool_proto.types.models import Model
from mlupool_proto.types.tensors import Shape
from mlupool_proto.v1.tensor_pb2 import Tensor
from mlupool_server.one_shots import outlines
from mlupool_server.one_shots.responses import DOUBLE, SMALL_BYTES, Responder, part_of

KEPT_PLAN_BYTES = 2 * KIB
"""A plan is kept for later calls only if its shapes and settings take no more than this, when encoded."""
_MOST_KEPT = 1024
_CAST_COUNT = 1 << 16  # Values at a time, so that a cast's temporaries stay in the processor's cache.
_TENSOR_BYTES, _DIM_BYTES = 32, 8


class _Input(NamedTuple):
    name: str
    runs: list[slice]
    """Where its elements are in the request."""
    cast_to: int | None
    """The type to convert them to, if they are `values`."""
    size: int
    """Its bytes on the device."""


class OneShot:
    """All that follows from a request's outline, once it has passed the operator's checks."""

    def __init__(self, form: ArrayForm, outline: Message, response: type[Message], model: Model) -> None:
        inputs: dict[str, _Input] = {}
        types: dict[str, int] = {}
        specs: dict[str, tuple[int, Shape]] = {}
        for tensor, given in form.spread({field.name: value for field, value in outline.ListFields()}):
            name = tensor.name
            types[name] = dtype = given.dtype or form.usual_dtypes(tensor, types, model)[0]
            shape, inputs[name] = _unpack(name, given, dtype)
            specs[name] = dtype, shape
        self.plan = Plan(form.deduce(specs, _settings(form, outline), model))
        self.shapes_bytes = sum(_TENSOR_BYTES + _DIM_BYTES * len(shape) for _, shape in specs.values())
        """Roughly the size of the inputs' descriptors."""
        self.input_bytes = sum(one.size for one in inputs.values())
        is_packed = any(one.runs and one.cast_to is None for one in inputs.values())
        self.responder = Responder(response, self.plan, is_packed)
        # An input that the plan does not use comes last. Its values must still fit its type.
        operands = [inputs.pop(name) for name in self.plan.operands if name in inputs]
        self._inputs = [one for one in (*operands, *inputs.values()) if one.size]

    def store(self, request: bytes, staging: memoryview) -> None:
        """Writes the inputs end to end, in the plan's order. Large copies release the GIL. Raises Refused."""
        source, start = memoryview(request), 0
        for name, runs, cast_to, size in self._inputs:
            target = staging[start : start + size]
            if cast_to is not None:
                _cast(name, [np.frombuffer(source[run], DOUBLE) for run in runs], cast_to, target)
            elif size <= SMALL_BYTES:
                target[:] = source[runs[0]]
            else:
                np.copyto(np.asarray(target), np.asarray(source[runs[0]]))
            start += size


class Checker:
    """Checks one operator's requests. Calls with the same outline share the verdict, if it is to run them."""

    def __init__(self, operator: type[Operator]) -> None:
        messages = operator.library.one_shot_messages()
        self.request = getattr(messages, f"{operator.__name__}Request")
        self.response = getattr(messages, f"{operator.__name__}Response")
        self._form = array_form(operator)
        self._tensor_tags = {
            field.number << 3 | fields.SIZED
            for field in self.request.DESCRIPTOR.fields
            if field.message_type is Tensor.DESCRIPTOR
        }

    def check(self, request: bytes, model: Model) -> OneShot:
        """Raises Refused, Malformed or DecodeError."""
        outline = outlines.outline(request, self._tensor_tags, self.request.__name__)
        if len(outline) <= KEPT_PLAN_BYTES and (kept := _kept.get((self, model.name, outline))):
            return kept
        shot = OneShot(self._form, parsing.parse(self.request, outline), self.response, model)
        if CACHES_LAUNCHES and len(outline) + shot.shapes_bytes <= KEPT_PLAN_BYTES:
            if len(_kept) >= _MOST_KEPT:
                del _kept[next(iter(_kept))]
            _kept[self, model.name, outline] = shot
        return shot


_kept: dict[tuple[Checker, str, bytes], OneShot] = {}


def _settings(form: ArrayForm, request: Message) -> dict[str, Any]:
    given = {}
    for setting in form.settings:
        value = getattr(request, setting.name)
        if isinstance(setting, Ints):
            if value:
                given[setting.name] = value[0] if len(value) == 1 else setting.type.decode(value)
        elif isinstance(setting, WideFloat) and request.HasField(wide := setting.message_field().name):
            given[setting.name] = getattr(request, wide)
        elif request.HasField(setting.name):
            given[setting.name] = setting.member(value)
    return given


def _unpack(name: str, tensor: Tensor, dtype: int) -> tuple[Shape, _Input]:
    """The shape and the elements of an outline's tensor, which are of `dtype`."""
    data, values = outlines.data_runs(tensor), outlines.values_runs(tensor)
    if not (size := dtypes.size_of(dtype)):
        raise Refused(f"{name} has dtype {dtype}, which names no type")
    if values and data:
        raise Malformed(f"{name} has both values and data, but must have one")
    length = sum(run.stop - run.start for run in data or values)
    if values:
        length = length // DOUBLE.itemsize * dtypes.size_of(part_of(dtype))
    if len(tensor.dims) > MAX_RANK:
        raise Malformed(f"{name} has {len(tensor.dims)} dims, above the limit of {MAX_RANK}")
    if length % size:
        raise Malformed(f"{name} has {length} bytes, but each element takes {size}")
    dims = tuple(tensor.dims) or (length // size,)
    if min(dims) < 0 or prod(dims) * size != length:
        raise Malformed(f"{name} has dims {list(dims)}, but {length // size} elements")
    return dims, _Input(name, data or values, part_of(dtype) if values else None, length)


def _cast(name: str, runs: list[NDArray[Any]], dtype: int, target: memoryview) -> None:
    values = runs[0] if len(runs) == 1 else np.concatenate(runs)
    try:
        numbers = np.frombuffer(target, dtypes.to_numpy(dtype))
        for start in range(0, len(values), _CAST_COUNT):
            numbers[start : start + _CAST_COUNT] = elements.cast(values[start : start + _CAST_COUNT], dtype)
    except Refused as error:
        raise Refused(f"{name}: {error.reason}") from None
