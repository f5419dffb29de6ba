"""The elements that a tensor carries in its request: checks them, and copies them to where the device takes them."""

from collections.abc import Iterable
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlupool_proto.types import dtypes, elements
from mlupool_proto.types.errors import Malformed, Refused
from mlupool_proto.types.limits import MAX_RANK
from mlupool_proto.types.tensors import Shape
from mlupool_proto.v1.tensor_pb2 import Tensor
from mlupool_server.programs import outlines
from mlupool_server.programs.responses import DOUBLE, SMALL_BYTES, part_of

_CAST_COUNT = 1 << 16  # Values at a time, so that a cast's temporaries stay in the processor's cache.


class Elements(NamedTuple):
    name: str
    runs: list[slice]
    """Where they are in the request."""
    cast_to: int | None
    """The type to convert them to, if they are `values`."""
    size: int
    """Their bytes on the device."""

    def read(self, request: memoryview) -> memoryview:
        """Their bytes for the device, with no copy if they are `data`. Raises Refused."""
        if self.cast_to is None:
            return request[self.runs[0]]
        copy([self], request, target := memoryview(bytearray(self.size)))
        return target


def find(name: str, tensor: Tensor, dtype: int) -> Elements:
    """The elements of an outline's tensor, which are of `dtype`."""
    data, values = outlines.data_runs(tensor), outlines.values_runs(tensor)
    if not dtypes.size_of(dtype):
        raise Refused(f"{name} has dtype {dtype}, which names no type")
    if values and data:
        raise Malformed(f"{name} has both values and data, but must have one")
    length = sum(run.stop - run.start for run in data or values)
    if values:
        length = length // DOUBLE.itemsize * dtypes.size_of(part_of(dtype))
    return Elements(name, data or values, part_of(dtype) if values else None, length)


def dims_of(name: str, tensor: Tensor) -> Shape:
    if len(tensor.dims) > MAX_RANK:
        raise Malformed(f"{name} has {len(tensor.dims)} dims, above the limit of {MAX_RANK}")
    return tuple(tensor.dims[:])


def shape_of(name: str, dims: Shape, dtype: int, length: int) -> Shape:
    """The shape of a tensor that says it has `dims`, and has `length` bytes."""
    if length % (size := dtypes.size_of(dtype)):
        raise Malformed(f"{name} has {length} bytes, but each element takes {size}")
    dims = dims or (length // size,)
    if min(dims) < 0 or prod(dims) * size != length:
        raise Malformed(f"{name} has dims {list(dims)}, but {length // size} elements")
    return dims


def copy(tensors: Iterable[Elements], request: memoryview, staging: memoryview) -> None:
    """Writes tensors end to end. Large copies release the GIL. Raises Refused."""
    start = 0
    for name, runs, cast_to, size in tensors:
        target = staging[start : start + size]
        if cast_to is not None:
            _cast(name, [np.frombuffer(request[run], DOUBLE) for run in runs], cast_to, target)
        elif size <= SMALL_BYTES:
            target[:] = request[runs[0]]
        else:
            np.copyto(np.asarray(target), np.asarray(request[runs[0]]))
        start += size


def _cast(name: str, runs: list[NDArray[Any]], dtype: int, target: memoryview) -> None:
    values = runs[0] if len(runs) == 1 else np.concatenate(runs)
    try:
        numbers = np.frombuffer(target, dtypes.to_numpy(dtype))
        for start in range(0, len(values), _CAST_COUNT):
            numbers[start : start + _CAST_COUNT] = elements.cast(values[start : start + _CAST_COUNT], dtype)
    except Refused as error:
        raise Refused(f"{name}: {error.reason}") from None
