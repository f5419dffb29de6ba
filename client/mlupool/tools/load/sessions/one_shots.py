"""Requests as one-shot calls, each of which carries its inputs and results.

They are grpcio's futures. With many calls under way, those take less of the generator's time than grpc.aio does.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from threading import Thread
from time import monotonic
from typing import Any

import grpc
import numpy as np
from numpy.typing import NDArray

from mlupool.tools.load.steps import Launch, Variant
from mlupool.tools.load.workload import WRONG, Done, Failure, LoadError, Outcome
from mlupool.transport.channels import Target
from mlupool_proto.declare import Ints, Operator, WideFloat
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.examples import Example
from mlupool_proto.protocol import one_shot_metadata
from mlupool_proto.types import dtypes
from mlupool_proto.types.enums import Status
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES, MIB

_CAPACITY = 1000
_CAPACITY_BYTES = 512 * MIB
_OPTIONS = {"grpc.enable_channelz": 0}


def encode(example: Example, inputs: Mapping[str, NDArray[Any]]) -> tuple[str, bytes, Callable[[bytes], Any]]:
    """The method of the example's one-shot call, its request, and what parses its response."""
    form, name, library = array_form(example.operator), example.operator.__name__, example.operator.library
    fields = form.gather(
        {
            key: {"dtype": dtypes.from_numpy(array.dtype), "dims": array.shape, "data": array.tobytes()}
            for key, array in inputs.items()
        }
    )
    for setting in form.settings:
        if (value := example.settings.get(setting.name)) is not None:
            field = setting.message_field() if isinstance(setting, WideFloat) else setting
            fields[field.name] = np.ravel(value).tolist() if isinstance(setting, Ints) else value
    messages = library.one_shot_messages()
    request = getattr(messages, f"{name}Request")(**fields).SerializeToString()
    return f"/{library.service}/{name}", request, getattr(messages, f"{name}Response").FromString


def response_arrays(operator: type[Operator], response: Any) -> dict[str, NDArray[Any]]:
    """The results of a successful call, by name. Raises ValueError for a tensor that its shape does not fit."""
    arrays = {}
    for name, tensor in array_form(operator).response_tensors(response).items():
        dtype = dtypes.to_numpy(tensor.dtype)
        flat = np.array(tensor.values, dtype) if tensor.values else np.frombuffer(tensor.data, dtype)
        arrays[name] = flat.reshape(tensor.dims)
    return arrays


class Encoded:
    """A launch as a request, with its method and the way to read its response."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.method, self.request, self.parse = encode(launch.example, launch.inputs or {})
        if len(self.request) > MAX_ONE_SHOT_BYTES:
            name = launch.example.operator.__name__
            raise LoadError(
                f"the inputs of {name} pass the {MAX_ONE_SHOT_BYTES // MIB} MiB of a one-shot call"
            )

    def verify(self, response: Any) -> Failure | None:
        operator = self.launch.example.operator
        try:
            return self.launch.verify(response_arrays(operator, response))
        except KeyError as error:
            return Failure(WRONG, f"{error.args[0]} of {operator.full_name} is missing")
        except ValueError as error:
            return Failure(WRONG, f"a result of {operator.full_name}: {error}")


@dataclass(slots=True)
class _Request:
    calls: Sequence[Encoded]
    done: Done
    responses: list[Any] | None
    """Kept only for a check."""
    step: int = 0
    queued: float = 0.0
    executed: float = 0.0


class _Channel:
    """A tenant's connection. A thread of grpcio takes its responses, and sends each request's next step."""

    def __init__(self, target: Target, shapes_only: bool) -> None:
        self._channel = target.channel(_OPTIONS)
        self._method: Callable[[str], Any] = cache(self._channel.unary_unary)
        asks = [one_shot_metadata.TIMED, *([one_shot_metadata.SHAPES_ONLY] if shapes_only else [])]
        self._metadata = (*target.metadata, *((key, "1") for key in asks))
        self._closed = False

    def send(self, request: _Request) -> None:
        call = request.calls[request.step]
        try:
            rpc = self._method(call.method).future(call.request, metadata=self._metadata)
        except ValueError:  # The channel has been closed.
            return
        advance = partial(self._advance, request, rpc)
        if not rpc.add_callback(advance):
            # The RPC has ended already. On this thread, `done` would hold up the schedule, or recurse in a closed loop.
            Thread(target=advance, daemon=True).start()

    def close(self) -> None:
        self._closed = True
        self._channel.close()

    def _advance(self, request: _Request, rpc: Any) -> None:
        ended = monotonic()
        if self._closed:
            return None
        if (code := rpc.code()) is not grpc.StatusCode.OK:
            return request.done(Outcome(ended, failure=Failure(code.name, rpc.details())))
        response = request.calls[request.step].parse(rpc.result() or b"")
        if response.status:
            refusal = Failure(Status(response.status).name, response.reason)
            return request.done(Outcome(ended, failure=refusal))
        for key, value in rpc.trailing_metadata():
            if key == one_shot_metadata.TIMES:
                times = one_shot_metadata.parse_times(value)
                request.queued += (times.started - times.arrived) / 1e9
                request.executed += (times.ended - times.started) / 1e9
        if request.responses is not None:
            request.responses.append(response)
        request.step += 1
        if request.step < len(request.calls):
            return self.send(request)
        responses = request.responses or []
        failure = next(filter(None, map(Encoded.verify, request.calls, responses)), None)
        return request.done(Outcome(ended, request.queued, request.executed, failure, bool(responses)))


class OneShots:
    """The `Session` of one-shot calls. Each step of a request is sent when the one before it has answered."""

    def __init__(
        self, variants: Sequence[Variant], targets: Mapping[str | None, Target], shapes_only: bool
    ) -> None:
        self._channels = {tenant: _Channel(target, shapes_only) for tenant, target in targets.items()}
        encode = cache(Encoded)
        self._requests = [
            (self._channels[one.tenant], [encode(step) for step in one.steps if isinstance(step, Launch)])
            for one in variants
        ]
        largest = max(len(call.request) for _, calls in self._requests for call in calls)
        self.capacity = min(_CAPACITY, _CAPACITY_BYTES // max(largest, 1))

    def start(self, request: int, check: bool, done: Done) -> None:
        channel, calls = self._requests[request]
        channel.send(_Request(calls, done, [] if check and calls[0].launch.expected else None))

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()
