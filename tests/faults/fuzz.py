"""Fuzzes the command stream and one-shot messages with atheris, which `make fuzz` installs.

The front's handlers and a device run in this process, so that their coverage guides it. An input's first byte
chooses the stream or an operator, and the rest is the message.
"""

import asyncio
import logging
import os
import sys
from contextlib import ExitStack
from math import prod
from pathlib import Path
from types import SimpleNamespace

import atheris

# Kernels are loaded later, as Numba compiles their bytecode and it must stay as it is.
with atheris.instrument_imports(include=["mlupool_server", "mlupool_devices", "mlupool_proto"]):
    from mlupool_devices import device
    from mlupool_devices.compiling import cache_folders
    from mlupool_devices.pool import Device, Pool
    from mlupool_devices.sharing.accounts import Accounts
    from mlupool_proto import catalog, dtypes
    from mlupool_proto.declare.arrays import array_form
    from mlupool_proto.declare.examples import Example
    from mlupool_proto.v1.pool_pb2 import AttachRequest
    from mlupool_server.configuration import config
    from mlupool_server.contexts import attach
    from mlupool_server.one_shots import service as one_shots
    from mlupool_server.state import State

    OPERATORS = list(catalog.every_operator().values())
from tests.support.raw import OPEN, A, B, abs_launch, region

STREAM = 255
_SEED_BYTES = 8192
_HANG_SECONDS = 100


class Rpc:
    """Stands for gRPC's side of a call."""

    def __init__(self, *requests):
        self._requests = iter(requests)
        self.callbacks = []
        self.add_done_callback = self.callbacks.append
        self.invocation_metadata, self.peer = tuple, str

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
    def in_this_process(start, fds):
        task = asyncio.create_task(device.serve(start, *map(os.dup, fds)))
        return SimpleNamespace(task=task)

    settings = config.load(None, {"time_limit": 0.5, "host_memory": "1 GiB", "lease_seconds": 0})
    accounts, host = Accounts(1), SimpleNamespace(assign=in_this_process)
    return State(Pool([Device(0, *settings.device_settings(), accounts, host)], accounts), settings)


def seeds():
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
    yield bytes([STREAM]) + AttachRequest(commands=memory + commands).SerializeToString()
    for number, operator in enumerate(OPERATORS):
        example = Example(operator)
        launch = example.checked().to_launch()
        commands = [{"prepare": {"id": 1, "launch": launch}}, {"launch": launch, "ticket": 1}]
        yield bytes([STREAM]) + AttachRequest(commands=memory + commands).SerializeToString()

        tensors = {}
        for name, (dtype, shape) in example.shapes.items():
            dims = [min(extent, 8) for extent in shape]
            size = min(prod(dims) * dtypes.size_of(dtype), _SEED_BYTES)
            tensors[name] = {"dtype": dtype, "dims": dims, "data": bytes(size)}
        request = getattr(operator.library.one_shot_messages(), f"{operator.__name__}Request")
        yield bytes([number]) + request(**array_form(operator).gather(tensors)).SerializeToString()


async def serve(state, services, data):
    if data[0] == STREAM:
        rpc, handler = Rpc(OPEN, data[1:]), attach.handlers(state, "")["Attach"].stream_stream
    else:
        operator = OPERATORS[data[0] % len(OPERATORS)]
        method = SimpleNamespace(method=f"/{operator.library.service}/{operator.__name__}")
        rpc, handler = Rpc(data[1:]), services[operator.library].service(method).stream_unary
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
    with ExitStack() as stack:
        os.environ[cache_folders.VARIABLE] = str(stack.enter_context(cache_folders.folder()))
        device.prepare_process()
        run = asyncio.new_event_loop().run_until_complete
        state = run(start())
        services = {operator.library: one_shots.Service(state, operator.library) for operator in OPERATORS}
        atheris.Setup(sys.argv, lambda data: run(serve(state, services, data)) if data else None)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
