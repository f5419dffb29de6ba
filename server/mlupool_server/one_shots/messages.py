"""A one-shot request as a plan and its inputs' bytes, and a device's result as the response."""

from functools import lru_cache
from itertools import repeat
from math import prod
from typing import Any

import numpy as np
from google.protobuf.message import Message

from mlupool_proto import dtypes, elements, wire
from mlupool_proto.declare import Ints
from mlupool_proto.declare.arrays import ArrayForm
from mlupool_proto.errors import Malformed, Refused
from mlupool_proto.limits import MAX_RANK
from mlupool_proto.models import Model
from mlupool_proto.plans import Plan, Returned
from mlupool_proto.tensors import Shape
from mlupool_proto.v1.pool_pb2 import Result
from mlupool_proto.v1.tensor_pb2 import Tensor

_COMPLEX_PARTS: dict[int, int] = {dtypes.COMPLEX_FLOAT: dtypes.FLOAT, dtypes.COMPLEX_HALF: dtypes.HALF}


class Call:
    """A request that has passed the operator's checks. Raises Refused or Malformed."""

    def __init__(self, form: ArrayForm, request: Message, model: Model) -> None:
        """Takes the tensors out of the request."""
        self.inputs: dict[str, bytes] = {}
        self._packed = False
        """Whether an input came as `data`. Then the outputs go as that too, and not as `values`."""
        types: dict[str, int] = {}
        specs = []
        for tensor, given in form.spread({field.name: value for field, value in request.ListFields()}):
            name = tensor.name
            types[name] = given.dtype or form.usual_dtypes(tensor, types, model)[0]
            shape, self.inputs[name] = _unpack(name, given, types[name])
            specs.append((name, (types[name], shape)))
            self._packed |= bool(self.inputs[name]) and not given.values
        for tensor in form.inputs:
            request.ClearField(tensor.name)
        request.DiscardUnknownFields()
        kind: Any = type(request)
        self.plan = _plan(form, tuple(specs), kind, request.SerializeToString(), model)
        self.output_bytes = sum(
            output.spec.bytes if self._packed else _values_bytes(output) for output in self.plan.returned
        )

    def respond(self, response: Message, result: Result | None, shapes_only: bool) -> None:
        """There is no result if the call had nothing to run."""
        plan = self.plan
        if shapes_only:
            for output, shape in zip(plan.returned, plan.shapes(repeat(-1 if result else 0)), strict=True):
                _fill(response, output, shape, b"", packed=True)
            return
        shapes = plan.shapes(result.counts if result else [])
        for index, (output, shape) in enumerate(zip(plan.returned, shapes, strict=True)):
            data = result.data[index] if result else plan.blank(output).tobytes() * prod(shape)
            _fill(response, output, shape, data, self._packed)


@lru_cache(maxsize=1024)
def _plan(form: ArrayForm, inputs: tuple[Any, ...], kind: Any, settings: bytes, model: Model) -> Plan:
    """The settings come encoded, as a cache would take the number -0.0 for 0.0."""
    request = kind.FromString(settings)
    given = {}
    for setting in form.settings:
        value = getattr(request, setting.name)
        if isinstance(setting, Ints):
            if value:
                given[setting.name] = value[0] if len(value) == 1 else setting.type.decode(value)
        elif request.HasField(setting.name):
            given[setting.name] = setting.member(value)
    return Plan(form.deduce(dict(inputs), given, model))


def _unpack(name: str, tensor: Tensor, dtype: int) -> tuple[Shape, bytes]:
    """The shape and bytes of a tensor whose elements are of `dtype`."""
    if not (size := dtypes.size_of(dtype)):
        raise Refused(f"{name} has dtype {dtype}, which names no type")
    data = tensor.data
    if tensor.values:
        if data:
            raise Malformed(f"{name} has both values and data, but must have one")
        try:
            data = elements.cast(np.array(tensor.values), _COMPLEX_PARTS.get(dtype, dtype)).tobytes()
        except Refused as error:
            raise Refused(f"{name}: {error.reason}") from None
    if len(tensor.dims) > MAX_RANK:
        raise Malformed(f"{name} has {len(tensor.dims)} dims, above the limit of {MAX_RANK}")
    if len(data) % size:
        raise Malformed(f"{name} has {len(data)} bytes, but each element takes {size}")
    dims = tuple(tensor.dims) or (len(data) // size,)
    if min(dims) < 0 or prod(dims) * size != len(data):
        raise Malformed(f"{name} has dims {list(dims)}, but {len(data) // size} elements")
    return dims, data


def _values_bytes(output: Returned) -> int:
    """The size of an output as `values`."""
    return 8 * output.spec.count * (2 if output.spec.dtype in _COMPLEX_PARTS else 1)


def _fill(response: Message, output: Returned, shape: Shape, data: bytes, packed: bool) -> None:
    dtype = output.spec.dtype
    tensor = getattr(response, output.member_of).add() if output.member_of else getattr(response, output.name)
    tensor.MergeFrom(Tensor(dtype=dtype, dims=shape))  # type: ignore[arg-type]
    if packed:
        tensor.data = data
    else:
        numbers = np.frombuffer(data, dtypes.to_numpy(_COMPLEX_PARTS.get(dtype, dtype)))
        # As the packed field: extending it would make an object of each number.
        tensor.MergeFromString(wire.field(Tensor.VALUES_FIELD_NUMBER, numbers.astype("<f8").tobytes()))
