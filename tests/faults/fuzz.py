"""Fuzzes contexts, the direct socket, one-shot calls, programs and uploads with atheris, which `make fuzz` installs.

The front's handlers and a device run in this process, so that their coverage guides it, and each input is held to
the `budgets` of time and memory. An input's first byte chooses the stream, a costly batch, an operator, a method
of ProgramService, or a direct socket from its HTTP head or from its frames on. The next two, unless they are zeros,
seed the making of that batch, the inflation of the message or the size of the socket's pieces. The message is the rest.
"""

import asyncio
import logging
import socket
import sys
from contextlib import suppress
from functools import partial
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
    from mlupool_proto.protocol.resending import TELL_HEADER
    from mlupool_proto.protocol.upgrade import PROXY_HEADER
    from mlupool_proto.types import dtypes
    from mlupool_proto.v1 import program_pb2
    from mlupool_proto.v1.pool_pb2 import AttachRequest, Call
    from mlupool_server.configuration import config
    from mlupool_server.direct.listener import DirectListener
    from mlupool_server.services import attach, one_shots, programs
    from mlupool_server.state import State

    OPERATORS = list(catalog.every_operator().values())
from tests.faults import budgets
from tests.faults.costly_batches import costly_batch
from tests.faults.random_chains import Program
from tests.faults.wild_calls import example_call
from tests.support import chains
from tests.support.inflation import enlarge, inflate
from tests.support.raw import OPEN, A, B, abs_launch, region
from tests.support.raw_direct import PING, framed, upgrade_request

STREAM, COSTLY, HEAD, FRAMES = 255, 254, 253, 252
PROGRAM_METHODS = {251: "Run", 250: "RunStream", 249: "StoreInPieces"}
_UPGRADED = upgrade_request() + framed(OPEN)
_ANSWER_SECONDS = 0.5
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


def program_seeds():
    run, stream, store = (bytes([target, 0, 0]) for target in PROGRAM_METHODS)
    features = {"dims": [1, 4, 4, 1], "values": range(16)}
    for steps, outputs in (chains.detection(features, *chains.frame(0, 5)), ["means"]), chains.second(0):
        request = program_pb2.RunRequest(steps=steps, outputs=outputs, keep=outputs, id=1)
        yield run + request.SerializeToString()
        yield stream + program_pb2.RunStreamRequest(requests=[request] * 2).SerializeToString()
    yield store + program_pb2.StoreRequest(tensor=features).SerializeToString()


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
    for seed in range(10):
        chain = AttachRequest(commands=Program(Random(seed)).commands).SerializeToString()
        yield bytes([STREAM, 0, 0]) + chain
    requests = {"commands": memory}, {"commands": commands}, {"received": 1}, {"reset": True}, {"close": True}
    frames = PING.join(framed(AttachRequest(**one).SerializeToString()) for one in requests)
    resume = AttachRequest(open={"protocol_version": 1, "resume": {"secret": bytes(16), "voluntary": True}})
    for piece in (0, 7):
        yield bytes([FRAMES, 0, piece]) + frames
        yield bytes([HEAD, 0, piece]) + _UPGRADED + frames
    yield bytes([HEAD, 0, 0]) + upgrade_request([(TELL_HEADER, "1")]) + framed(resume.SerializeToString())
    yield bytes([HEAD, 0, 0]) + upgrade_request([(PROXY_HEADER, "1")]) + framed(OPEN)
    yield bytes([HEAD, 0, 0]) + upgrade_request().replace(b"GET", b"OPTIONS")
    yield from program_seeds()
    for number, operator in enumerate(OPERATORS):
        example = Example(operator)
        launch = example.checked().to_launch()
        commands = [{"prepare": {"id": 1, "launch": launch}}, {"launch": launch, "ticket": 1}]
        commands.append({"call": Call.FromString(example_call(operator.full_name)), "ticket": 2})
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


async def converse(state, sent, piece):
    """Sends bytes on a direct socket, `piece` at a time or else all at once. Returns when the server has let go."""
    loop, (ours, theirs), answer = asyncio.get_running_loop(), socket.socketpair(), b""
    serving = asyncio.create_task(DirectListener(None, partial(attach.serve, state))._serve(theirs))
    ours.setblocking(False)
    with ours, suppress(OSError):  # The server has hung up, or a hold keeps it from reading on.
        async with asyncio.timeout(_ANSWER_SECONDS):
            for start in range(0, len(sent), piece := piece or len(sent) or 1):
                await loop.sock_sendall(ours, sent[start : start + piece])
                await asyncio.sleep(0)
            ours.shutdown(socket.SHUT_WR)
            while more := await loop.sock_recv(ours, 1 << 16):
                answer = answer or more
    assert (await asyncio.wait([serving], timeout=_HANG_SECONDS))[0]
    assert serving.cancelled() or serving.result() is None
    assert theirs.fileno() == -1 and (not answer or answer.startswith(b"HTTP/1.1 "))
    await asyncio.sleep(0)  # For the call's callbacks.


async def serve(state, services, account, data):
    target, seed, message = data[0], int.from_bytes(data[1:3]), data[3:]
    if target in (HEAD, FRAMES):
        async with budgets.within_budget(state.pool, _STALL_SECONDS):
            await converse(state, _UPGRADED * (target == FRAMES) + message, seed)
        assert not Complaints.records and not state.contexts.by_secret
        return
    batch = inflated(message, AttachRequest, seed) if target == STREAM else message
    if target == COSTLY or batch is not message:  # Either may take minutes to run to its end.
        for tenant in state.tenants.by_name.values():  # The batch must leave the device with no context.
            state.holdings.close_all(tenant)
        batch = costly_batch(Random(data)) if target == COSTLY else batch
        async with budgets.within_budget(state.pool, _STALL_SECONDS):
            await budgets.try_batch(state.pool, account, batch, _COSTLY_SECONDS)
        assert not Complaints.records
        return
    if target == STREAM:
        rpc = Rpc(OPEN, message)
        handler = attach.handlers(state)["Attach"].stream_stream
    elif name := PROGRAM_METHODS.get(target):
        rpc = Rpc(inflated(message, getattr(program_pb2, f"{name}Request"), seed))
        method = programs.handlers(state)[name]
        handler = method.stream_unary or method.stream_stream
    else:
        operator = OPERATORS[target % len(OPERATORS)]
        method = SimpleNamespace(method=f"/{operator.library.service}/{operator.__name__}")
        rpc = Rpc(inflated(message, request_kind(operator), seed))
        handler = services[operator.library].service(method).stream_unary
    async with budgets.within_budget(state.pool, _STALL_SECONDS):
        await asyncio.wait_for(handler(None, rpc), _HANG_SECONDS)
        for callback in rpc.callbacks:
            callback(rpc)
        for tenant in state.tenants.by_name.values():
            _, stores = state.holdings.of(tenant)
            for id in list(stores.tensors):
                stores.end(id, "")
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
