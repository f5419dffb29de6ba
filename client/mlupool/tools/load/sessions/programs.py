"""Requests as programs: one call each, in which steps may use each other's outputs and stored tensors."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from threading import Event, Thread
from typing import Any

import grpc

from mlupool.tools.load.sessions.one_shots import pack, request_fields, verify
from mlupool.tools.load.sessions.stores import SERVICE, Store
from mlupool.tools.load.sessions.unary import Channel, Metadata, capacity, check_size
from mlupool.tools.load.steps import Launch, Variant
from mlupool.tools.load.workload import Done, Failure, LoadError, Outcome
from mlupool.transport.channels import Target
from mlupool_proto.protocol.program_limits import MAX_STEPS
from mlupool_proto.v1.pool_pb2 import Times
from mlupool_proto.v1.program_pb2 import RunRequest, RunResponse
from mlupool_proto.v1.tensor_pb2 import Tensor

_UPKEEP_SECONDS = 0.5


def _launches(variant: Variant) -> list[Launch]:
    return [step for step in variant.steps if isinstance(step, Launch)]


def _step(launch: Launch, name: str, store: Store | None) -> dict[str, Any]:
    tensors = {key: Tensor(result_of=source) for key, source in launch.results_of.items()}
    for key, array in (launch.inputs or {}).items():
        tensors[key] = store.tensor_of(array) if store and key in launch.stored else pack(array)
    field = launch.example.operator.full_name.replace(".", "_")
    return {
        "name": name,
        field: request_fields(launch.example, {key: tensors[key] for key in launch.example.shapes}),
    }


class _Program:
    """A variant as a `unary.Call`. Of a step that repeats, only the last has a name and gives outputs."""

    def __init__(self, variant: Variant, store: Store | None) -> None:
        launches = _launches(variant)
        if len(launches) > MAX_STEPS:
            raise LoadError(f"{variant.name!r} has {len(launches)} calls, but a program may have {MAX_STEPS}")
        last = {launch: number for number, launch in enumerate(launches)}
        steps: list[Any] = [
            _step(one, one.name if last[one] == number else "", store) for number, one in enumerate(launches)
        ]
        self._asked = [launch for launch in last if launch.outputs]
        outputs = [f"{launch.name}.{name}" for launch in self._asked for name in launch.outputs]
        self.method = f"{SERVICE}/Run"
        self.request = RunRequest(steps=steps, outputs=outputs, packed=True).SerializeToString()
        self.metadata: Metadata = store.metadata if store else ()
        self.parse: Callable[[bytes], Any] = RunResponse.FromString
        self.checkable = any(launch.expected for launch in self._asked)
        check_size(self.request, repr(variant.name), "a program")

    def times(self, response: RunResponse, trailing: Metadata) -> Times:
        return response.times

    def verify(self, response: RunResponse) -> Failure | None:
        tensors = iter(response.outputs)
        failures = (verify(one, dict(zip(one.outputs, tensors, strict=False))) for one in self._asked)
        return next(filter(None, failures), None)


class _Destination:
    """A store with the programs that use it, or the programs that use none."""

    def __init__(self, channel: Channel, variants: Sequence[Variant], store: Store | None) -> None:
        self._channel = channel
        self._variants = variants
        self._under_way: set[Done] = set()
        self.store = store
        self.renew()

    def renew(self) -> None:
        """Uploads the store's tensors. Raises grpc.RpcError."""
        if self.store:
            launches = [launch for variant in self._variants for launch in _launches(variant)]
            self.store.fill((one.inputs or {})[key] for one in launches for key in one.stored)
        self.programs = {variant: _Program(variant, self.store) for variant in self._variants}

    def load(self) -> int:
        return len(self._under_way)

    def start(self, variant: Variant, check: bool, done: Done) -> None:
        self._under_way.add(done)
        program = self.programs[variant]
        self._channel.start([program], check, partial(self._end, variant, program, done))

    def _end(self, variant: Variant, program: _Program, done: Done, outcome: Outcome) -> None:
        self._under_way.discard(done)
        is_gone = outcome.failure and outcome.failure.kind == grpc.StatusCode.NOT_FOUND.name
        if self.store and is_gone and program is self.programs[variant]:
            self.store.expire()
        done(outcome)


class Programs:
    """The `Session` of programs. A store is on one device, so each tenant has several with the same tensors."""

    def __init__(
        self,
        variants: Sequence[Variant],
        targets: Mapping[str | None, Target],
        shapes_only: bool,
        stores: int = 1,
    ) -> None:
        self._variants = variants
        self._channels = {tenant: Channel(target, shapes_only) for tenant, target in targets.items()}
        self._stores: list[Store] = []
        self._closed = Event()
        self._destinations: dict[Variant, deque[_Destination]] = {}
        try:
            for tenant, target in targets.items():
                self._add_destinations(tenant, target, stores)
        except grpc.RpcError as error:
            self.close()
            raise LoadError(f"the stored inputs could not be uploaded: {error.details()}") from None
        except LoadError:
            self.close()
            raise
        self.capacity = capacity(self._destinations[one][0].programs[one] for one in variants)
        Thread(target=self._keep_stores, daemon=True).start()

    def start(self, request: int, check: bool, done: Done) -> None:
        """Uses the store on which this worker has the fewest requests under way, round-robin among equals."""
        variant = self._variants[request]
        destinations = self._destinations[variant]
        destinations.rotate()
        min(tuple(destinations), key=_Destination.load).start(variant, check, done)

    def close(self) -> None:
        self._closed.set()
        for store in self._stores:
            store.release()
        for channel in self._channels.values():
            channel.close()

    def _add_destinations(self, tenant: str | None, target: Target, count: int) -> None:
        channel, own = self._channels[tenant], [one for one in self._variants if one.tenant == tenant]
        storing = [variant for variant in own if any(one.stored for one in _launches(variant))]
        plain = [variant for variant in own if variant not in storing]
        stores = [Store(channel.grpc, target.metadata) for _ in range(count if storing else 0)]
        self._stores += stores
        for variants, places in (plain, [None]), (storing, stores):
            destinations = deque(_Destination(channel, variants, store) for store in places)
            self._destinations |= dict.fromkeys(variants, destinations)

    def _keep_stores(self) -> None:
        """Uploads a store again, as a client would, if its tensors are gone or about to end."""
        destinations = {one for several in self._destinations.values() for one in tuple(several)}
        while not self._closed.wait(_UPKEEP_SECONDS):
            for destination in destinations:
                if destination.store and destination.store.is_due():
                    # The ValueError is that of a channel that has been closed meanwhile.
                    with suppress(grpc.RpcError, ValueError):
                        destination.renew()
