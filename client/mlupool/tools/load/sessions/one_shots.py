"""Requests as one-shot calls, each of which carries its inputs and results."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.tools.load.sessions.unary import Channel, Metadata, capacity, check_size
from mlupool.tools.load.steps import Launch, Variant
from mlupool.tools.load.workload import WRONG, Done, Failure
from mlupool.transport.channels import Target
from mlupool_proto.declare import Ints, Operator, WideFloat
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.examples import Example
from mlupool_proto.protocol import one_shot_metadata
from mlupool_proto.types import dtypes
from mlupool_proto.v1.pool_pb2 import Times
from mlupool_proto.v1.tensor_pb2 import Tensor


def pack(array: NDArray[Any]) -> Tensor:
    return Tensor(dtype=dtypes.from_numpy(array.dtype).name, dims=array.shape, data=array.tobytes())


def unpack(tensor: Tensor) -> NDArray[Any]:
    """Raises ValueError if its shape does not fit."""
    dtype = dtypes.to_numpy(tensor.dtype)
    flat = np.array(tensor.values, dtype) if tensor.values else np.frombuffer(tensor.data, dtype)
    return flat.reshape(tensor.dims)


def request_fields(example: Example, inputs: Mapping[str, Tensor]) -> dict[str, Any]:
    form = array_form(example.operator)
    fields = form.gather(inputs)
    for setting in form.settings:
        if (value := example.settings.get(setting.name)) is not None:
            field = setting.message_field() if isinstance(setting, WideFloat) else setting
            fields[field.name] = np.ravel(value).tolist() if isinstance(setting, Ints) else value
    return fields


def encode(example: Example, inputs: Mapping[str, NDArray[Any]]) -> tuple[str, bytes, Callable[[bytes], Any]]:
    """The method of the example's one-shot call, its request, and what parses its response."""
    name, library = example.operator.__name__, example.operator.library
    fields = request_fields(example, {key: pack(array) for key, array in inputs.items()})
    messages = library.one_shot_messages()
    request = getattr(messages, f"{name}Request")(**fields).SerializeToString()
    return f"/{library.service}/{name}", request, getattr(messages, f"{name}Response").FromString


def response_arrays(operator: type[Operator], response: Any) -> dict[str, NDArray[Any]]:
    """The results of a successful call, by name."""
    return {name: unpack(one) for name, one in array_form(operator).response_tensors(response).items()}


def verify(launch: Launch, results: Mapping[str, Tensor]) -> Failure | None:
    operator = launch.example.operator
    try:
        return launch.verify({name: unpack(one) for name, one in results.items()})
    except KeyError as error:
        return Failure(WRONG, f"{error.args[0]} of {operator.full_name} is missing")
    except ValueError as error:
        return Failure(WRONG, f"a result of {operator.full_name}: {error}")


class _OneShot:
    """A launch as a `unary.Call`."""

    metadata: Metadata = ()

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self.checkable = bool(launch.expected)
        self.method, self.request, self.parse = encode(launch.example, launch.inputs or {})
        check_size(self.request, launch.example.operator.__name__, "a one-shot call")

    def times(self, response: Any, trailing: Metadata) -> Times:
        text = dict(trailing).get(one_shot_metadata.TIMES)
        return one_shot_metadata.parse_times(text) if text else Times()

    def verify(self, response: Any) -> Failure | None:
        return verify(self._launch, array_form(self._launch.example.operator).response_tensors(response))


class OneShots:
    """The `Session` of one-shot calls. Each step of a request is sent when the one before it has answered."""

    def __init__(
        self, variants: Sequence[Variant], targets: Mapping[str | None, Target], shapes_only: bool
    ) -> None:
        self._channels = {tenant: Channel(target, shapes_only) for tenant, target in targets.items()}
        encode = cache(_OneShot)
        self._requests = [
            (self._channels[one.tenant], [encode(step) for step in one.steps if isinstance(step, Launch)])
            for one in variants
        ]
        self.capacity = capacity(call for _, calls in self._requests for call in calls)

    def start(self, request: int, check: bool, done: Done) -> None:
        channel, calls = self._requests[request]
        channel.start(calls, check, done)

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()
