"""Requests that are unary calls, as one-shot calls and programs are.

They are grpcio's futures. With many calls under way, those take less of the generator's time than grpc.aio does.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from threading import Thread
from time import monotonic
from typing import Any, Protocol

import grpc

from mlupool.tools.load.workload import Done, Failure, LoadError, Outcome
from mlupool.transport.channels import Target
from mlupool_proto.protocol import one_shot_metadata
from mlupool_proto.types.enums import Status
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES, MIB
from mlupool_proto.v1.pool_pb2 import Times

_CAPACITY = 1000
_CAPACITY_BYTES = 512 * MIB
_OPTIONS = {"grpc.enable_channelz": 0}

Metadata = tuple[tuple[str, str], ...]


class Call(Protocol):
    """An encoded request, and the way to read its response."""

    method: str
    request: bytes
    metadata: Metadata
    parse: Callable[[bytes], Any]
    checkable: bool

    def times(self, response: Any, trailing: Metadata) -> Times: ...

    def verify(self, response: Any) -> Failure | None: ...


def check_size(request: bytes, name: str, kind: str) -> None:
    if len(request) > MAX_ONE_SHOT_BYTES:
        raise LoadError(f"the inputs of {name} pass the {MAX_ONE_SHOT_BYTES // MIB} MiB of {kind}")


def capacity(calls: Iterable[Call]) -> int:
    """How many requests of these calls may be under way."""
    return min(_CAPACITY, _CAPACITY_BYTES // max(1, *(len(call.request) for call in calls)))


@dataclass(slots=True)
class _Request:
    calls: Sequence[Call]
    done: Done
    responses: list[Any] | None
    """Kept only for a check."""
    step: int = 0
    queued: float = 0.0
    executed: float = 0.0


class Channel:
    """A tenant's connection. A thread of grpcio takes its responses, and sends each request's next step."""

    def __init__(self, target: Target, shapes_only: bool) -> None:
        self.grpc = target.channel(_OPTIONS)
        self._method: Callable[[str], Any] = cache(self.grpc.unary_unary)
        asks = [one_shot_metadata.TIMED, *([one_shot_metadata.SHAPES_ONLY] if shapes_only else [])]
        self._metadata = (*target.metadata, *((key, "1") for key in asks))
        self._closed = False

    def start(self, calls: Sequence[Call], check: bool, done: Done) -> None:
        """Makes each call when the one before it has answered."""
        self._send(_Request(calls, done, [] if check and calls[0].checkable else None))

    def _send(self, request: _Request) -> None:
        call = request.calls[request.step]
        try:
            rpc = self._method(call.method).future(call.request, metadata=self._metadata + call.metadata)
        except ValueError:  # The channel has been closed.
            return
        advance = partial(self._advance, request, rpc)
        if not rpc.add_callback(advance):
            # The RPC has ended already. On this thread, `done` would hold up the schedule, or recurse in a closed loop.
            Thread(target=advance, daemon=True).start()

    def close(self) -> None:
        self._closed = True
        self.grpc.close()

    def _advance(self, request: _Request, rpc: Any) -> None:
        ended = monotonic()
        if self._closed:
            return None
        if (code := rpc.code()) is not grpc.StatusCode.OK:
            return request.done(Outcome(ended, failure=Failure(code.name, rpc.details())))
        call = request.calls[request.step]
        response = call.parse(rpc.result() or b"")
        if response.status:
            refusal = Failure(Status(response.status).name, response.reason)
            return request.done(Outcome(ended, failure=refusal))
        times = call.times(response, rpc.trailing_metadata())
        request.queued += (times.started - times.arrived) / 1e9
        request.executed += (times.ended - times.started) / 1e9
        if request.responses is not None:
            request.responses.append(response)
        request.step += 1
        if request.step < len(request.calls):
            return self._send(request)
        responses = request.responses or []
        failures = (call.verify(one) for call, one in zip(request.calls, responses, strict=False))
        failure = next(filter(None, failures), None)
        return request.done(Outcome(ended, request.queued, request.executed, failure, bool(responses)))
