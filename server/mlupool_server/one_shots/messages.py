"""Converts a one-shot request to a plan and its inputs' bytes, and a device's result to the response."""

from collections.abc import Iterator
from functools import lru_cache
from io import BytesIO
from itertools import repeat
from math import prod
from typing import Any

import numpy as np
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import Message
from numpy.typing import NDArray

from mlupool_proto.declare import Ints, WideFloat
from mlupool_proto.declare.arrays import ArrayForm
from mlupool_proto.encoding import wire
from mlupool_proto.host.switches import CACHES_LAUNCHES
from mlupool_proto.protocol.plans import Plan, Returned
from mlupool_proto.types import dtypes, elements
from mlupool_proto.types.errors import Malformed, Refused
from mlupool_proto.types.limits import KIB, MAX_RANK
from mlupool_proto.types.models import Model
from mlupool_proto.types.tensors import Shape
from mlupool_proto.v1.pool_pb2 import Result
from mlupool_proto.v1.tensor_pb2 import Tensor

_COMPLEX_PARTS: dict[int, int] = {dtypes.COMPLEX_FLOAT: dtypes.FLOAT, dtypes.COMPLEX_HALF: dtypes.HALF}

KEPT_PLAN_BYTES = 2 * KIB
"""A plan is kept for later calls only if its shapes and settings take no more than this, when encoded."""
_CAST_COUNT = 1 << 16  # Values at a time, so that a cast's temporaries stay in the processor's cache.
_STEP_BYTES = 8 * _CAST_COUNT
_BYTE, _DOUBLE = np.dtype(np.uint8), np.dtype("<f8")
_TENSOR_BYTES, _DIM_BYTES = 32, 8


class OneShot:
    """A request that has passed the operator's checks. Raises Refused or Malformed."""

    def __init__(self, form: ArrayForm, request: Message, model: Model) -> None:
        """Clears the tensors from `request`, so that only its settings are left."""
        self.inputs: dict[str, bytes] = {}
        self._uncast: dict[str, tuple[NDArray[np.float64], int]] = {}
        """The inputs that came as `values`, each with its type. `cast` moves them to `inputs`."""
        self._packed = False
        """Whether any input came as `data`. If so, the outputs are sent as `data` too, and not as `values`."""
        types: dict[str, int] = {}
        specs = []
        for tensor, given in form.spread({field.name: value for field, value in request.ListFields()}):
            name = tensor.name
            types[name] = given.dtype or form.usual_dtypes(tensor, types, model)[0]
            shape, self.inputs[name] = _unpack(name, given, types[name])
            if given.values:
                self._uncast[name] = np.asarray(given.values), _COMPLEX_PARTS.get(types[name], types[name])
            specs.append((name, (types[name], shape)))
            self._packed |= bool(self.inputs[name])
        for tensor in form.inputs:
            request.ClearField(tensor.name)
        request.DiscardUnknownFields()
        kind: Any = type(request)
        settings = request.SerializeToString()
        size = len(settings) + sum(_TENSOR_BYTES + _DIM_BYTES * len(shape) for _, (_, shape) in specs)
        self.plan = (_kept_plan if size <= KEPT_PLAN_BYTES else _plan)(
            form, tuple(specs), kind, settings, model
        )
        self.output_bytes = sum(
            output.spec.bytes if self._packed else _values_bytes(output) for output in self.plan.returned
        )

    def cast(self) -> Iterator[None]:
        """Converts `values` to each input's type. Yields between short steps, as some are slow. Raises Refused."""
        done = 0
        for name in list(self._uncast):
            (values, dtype), parts = self._uncast.pop(name), []
            for start in range(0, len(values), _CAST_COUNT):
                piece = values[start : start + _CAST_COUNT]
                if (done := done + len(piece)) > _CAST_COUNT:
                    done = len(piece)
                    yield
                try:
                    parts.append(elements.cast(piece, dtype).tobytes())
                except Refused as error:
                    raise Refused(f"{name}: {error.reason}") from None
            self.inputs[name] = b"".join(parts)

    def respond(
        self, encoded: BytesIO, response: Descriptor, result: Result | None, shapes_only: bool
    ) -> Iterator[None]:
        """Writes the response into `encoded`, yielding between short steps. `result` is None if nothing had to run."""
        plan, step_end = self.plan, _STEP_BYTES
        shapes = plan.shapes(repeat(-1 if result else 0) if shapes_only else result.counts if result else [])
        for index, (output, shape) in enumerate(zip(plan.returned, shapes, strict=True)):
            tensor = Tensor(dtype=output.spec.dtype, dims=shape).SerializeToString()  # type: ignore[arg-type]
            data = b""
            if not shapes_only and (count := prod(shape)):
                data = result.data[index] if result else plan.blank(output).tobytes() * count
            field, stored, sent = self._encoding(output)
            items = np.frombuffer(data, stored)
            if size := len(items) * sent.itemsize:
                tensor += wire.opening(field, size)
            number = response.fields_by_name[output.member_of or output.name].number
            encoded.write(wire.opening(number, len(tensor) + size) + tensor)
            for start in range(0, len(items), step := _STEP_BYTES // sent.itemsize):
                if encoded.tell() >= step_end:
                    step_end = encoded.tell() + _STEP_BYTES
                    yield
                encoded.write(items[start : start + step].astype(sent, copy=False).data)

    def _encoding(self, output: Returned) -> tuple[int, np.dtype[Any], np.dtype[Any]]:
        """The field of `Tensor` that carries an output, and the type of its items on the device and on the wire."""
        if self._packed:
            return Tensor.DATA_FIELD_NUMBER, _BYTE, _BYTE
        part = _COMPLEX_PARTS.get(output.spec.dtype, output.spec.dtype)
        return Tensor.VALUES_FIELD_NUMBER, dtypes.to_numpy(part), _DOUBLE


def _plan(form: ArrayForm, inputs: tuple[Any, ...], kind: Any, settings: bytes, model: Model) -> Plan:
    """Runs the operator's checks. `settings` is encoded because, as a cache key, the number -0.0 equals 0.0."""
    request = kind.FromString(settings)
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
    return Plan(form.deduce(dict(inputs), given, model))


_kept_plan = lru_cache(maxsize=1024 if CACHES_LAUNCHES else 0)(_plan)


def _unpack(name: str, tensor: Tensor, dtype: int) -> tuple[Shape, bytes]:
    """The shape and `data` of a tensor whose elements are of `dtype`."""
    if not (size := dtypes.size_of(dtype)):
        raise Refused(f"{name} has dtype {dtype}, which names no type")
    data, part = tensor.data, _COMPLEX_PARTS.get(dtype, dtype)
    if tensor.values and data:
        raise Malformed(f"{name} has both values and data, but must have one")
    length = len(data) or len(tensor.values) * dtypes.size_of(part)
    if len(tensor.dims) > MAX_RANK:
        raise Malformed(f"{name} has {len(tensor.dims)} dims, above the limit of {MAX_RANK}")
    if length % size:
        raise Malformed(f"{name} has {length} bytes, but each element takes {size}")
    dims = tuple(tensor.dims) or (length // size,)
    if min(dims) < 0 or prod(dims) * size != length:
        raise Malformed(f"{name} has dims {list(dims)}, but {length // size} elements")
    return dims, data


def _values_bytes(output: Returned) -> int:
    """The size of an output as `values`."""
    return 8 * output.spec.count * (2 if output.spec.dtype in _COMPLEX_PARTS else 1)
