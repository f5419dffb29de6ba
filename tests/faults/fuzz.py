"""Fuzzes the command stream and one-shot messages with atheris, which `make fuzz` installs.

The front's handlers and a device run in this process, so that their coverage guides it, and each input is held to
the `budgets` of time and memory. An input's first byte chooses the stream, a costly batch or an operator. The next
two, unless they are zeros, seed the making of that batch or the inflation of the message, which is the rest.
"""

import asyncio
import logging
import sys
from contextlib import suppress
from math import prod
from pathlib import Path
from random import Random
from types import SimpleNamespace

import atheris
from google.protobuf.message import DecodeError

# Kernels are loaded later, as Numba compiles their bytecode and it must stay as it is.
with atheris.instrument_imports(include=["mlupool_server", "mlupool_devices", "mlupool_proto"]):
    from mlupool_devices import device  # noqa: F401 (here, so that it is instrumented)
    from mlupool_devices.sharing.accounts import Quota
    from mlupool_proto.declare.arrays import array_form
    from mlupool_proto.declare.examples import Example
    from mlupool_proto.libraries import catalog
    from mlupool_proto.types import dtypes
    from mlupool_proto.v1.pool_pb2 import AttachRequest
    from mlupool_server.configuration import config
    from mlupool_server.services import attach, one_shots
    from mlupool_server.state import State

    OPERATORS = list(catalog.every_operator().values())
from tests.faults import budgets
from tests.faults.costly_batches import costly_batch
from tests.support.inflation import enlarge, inflate
from tests.support.raw import OPEN, A, B, abs_launch, region

STREAM, COSTLY = 255, 254
_SEED_BYTES = 8192
_HANG_SECONDS = 100
_COSTLY_SECONDS = 0.3
_INFLATED_BYTES = 3 << 20
_STALL_SECONDS = 5 * budgets.STALL_SECONDS  # Counting coverage makes Python several times slower.


class Rpc:
    """Stands for gRPC's side of a call."""

    def __init__(self, *requests):
        self._requests = iter(requests)
        self.callbacks = []
        self.add_done_callback = self.callbacks.append
        self.invocation_metadata, self.peer, self.done = tuple, str, bool

    async def read(self):
        return next(self._requests, None)

    async def write(self, *_):
        pass

    send_initial_metadata = abort = write


class Complaints(logging.Handler):
    """A bug that the server survives is logged as an error."""

    records = []
    emit = records.append


async def start():
    settings = config.load(None, {"time_limit": 0.5, "host_memory": "3 GiB", "lease_seconds": 0})
    return State(budgets.pool_in_this_process(*settings.device_settings()), settings, None)


def request_kind(operator):
    return getattr(operator.library.one_shot_messages(), f"{operator.__name__}Request")


def seeds():
    yield from (bytes([COSTLY, 0, seed]) for seed in range(30))
    memory = [{"allocate": {"address": address, "size": 4096}} for address in (A, B)]
    commands = [
        {"create_queue": {}, "queue": 3},
        {"write": {**region(A, 4), "data": b"1234"}, "queue": 3},
        {"hold": {}, "queue": 3, "ticket": 1},
        {"launch": abs_launch(A, B), "ticket": 2},
        {"copy": {"destination": {"address": B, "size": 8}, "source": {"address": A, "size": 8}}},
        {"release": 1},
        {"read": region(B, 16), "ticket": 3},
        {"free": A},
    ]
    yield bytes([STREAM, 0, 0]) + AttachRequest(commands=memory + commands).SerializeToString()
    for number, operator in enumerate(OPERATORS):
        example = Example(operator)
        launch = example.checked().to_launch()
        commands = [{"prepare": {"id": 1, "launch": launch}}, {"launch": launch, "ticket": 1}]
        yield bytes([STREAM, 0, 0]) + AttachRequest(commands=memory + commands).SerializeToString()

        tensors = {}
        for name, (dtype, shape) in example.shapes.items():
            dims = [min(extent, 8) for extent in shape]
            size = min(prod(dims) * dtypes.size_of(dtype), _SEED_BYTES)
            tensors[name] = {"dtype": dtype, "dims": dims, "data": bytes(size)}
        yield (
            bytes([number, 0, 0])
            + request_kind(operator)(**array_form(operator).gather(tensors)).SerializeToString()
        )


def inflated(message, kind, seed):
    with suppress(DecodeError, LookupError):
        if seed:
            parsed, rng = kind.FromString(message), Random(seed)
            if rng.random() < 0.5:
                enlarge(parsed, rng)
            return inflate(parsed.SerializeToString(), kind.DESCRIPTOR, rng, _INFLATED_BYTES)
    return message


async def serve(state, services, account, data):
    target, seed, message = data[0], int.from_bytes(data[1:3]), data[3:]
    batch = inflated(message, AttachRequest, seed) if target == STREAM else message
    if target == COSTLY or batch is not message:  # Either may take minutes to run to its end.
        for tenant in state.tenants.by_name.values():  # The batch must leave the device with no context.
            state.borrowed.close_all(tenant)
        batch = costly_batch(Random(data)) if target == COSTLY else batch
        async with budgets.within_budget(state.pool, _STALL_SECONDS):
            await budgets.try_batch(state.pool, account, batch, _COSTLY_SECONDS)
        assert not Complaints.records
        return
    if target == STREAM:
        rpc = Rpc(OPEN, message)
        handler = attach.handlers(state)["Attach"].stream_stream
    else:
        operator = OPERATORS[target % len(OPERATORS)]
        method = SimpleNamespace(method=f"/{operator.library.service}/{operator.__name__}")
        rpc = Rpc(inflated(message, request_kind(operator), seed))
        handler = services[operator.library].service(method).stream_unary
    async with budgets.within_budget(state.pool, _STALL_SECONDS):
        await asyncio.wait_for(handler(None, rpc), _HANG_SECONDS)
        for callback in rpc.callbacks:
            callback(rpc)
    assert not Complaints.records and not state.contexts.by_secret


def main():
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    logging.basicConfig(level=logging.ERROR, handlers=[logging.StreamHandler(), Complaints()])
    with budgets.device_process():
        run = asyncio.new_event_loop().run_until_complete
        state = run(start())
        account = state.pool.accounts.open(Quota(queued_work=budgets.QUEUED_WORK))
        services = {operator.library: one_shots.Service(state, operator.library) for operator in OPERATORS}
        # libFuzzer's own limit on memory would count the device's, which the budgets tell apart from the heap.
        atheris.Setup(
            [*sys.argv, "-rss_limit_mb=0"],
            lambda data: run(serve(state, services, account, data)) if data else None,
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main()
