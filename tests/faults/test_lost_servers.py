"""A server or a device that is missing, dead or frozen is an error within seconds."""

import socket
import time
from contextlib import ExitStack, contextmanager

import numpy as np
import psutil
import pytest

import mlupool
from mlupool import cnrt, mluop
from tests.support import long_kernels, programs
from tests.support.c_style import download, fails, handle_and_queue, ok, tensor, upload, upload_to
from tests.support.servers import CARRIERS, Server, eventually, frozen, is_gone

X = np.float32([-1, 2])

WAITERS = """
    from functools import partial
    from itertools import repeat

    def error_of(call, *arguments):
        try:
            while True:
                call(*arguments)
        except mlupool.Error as error:
            return type(error).__name__

    def status_of(call, *arguments):
        return next(status for status in map(lambda _: call(*arguments), repeat(0)) if status).name

    big, pool, (handle, queue) = np.zeros(1 << 23, np.float32), mlupool.connect(device=0), handle_and_queue()
    x, on_device, pointer = tensor(big[:4]), pool.to_device(big[:4]), upload(big)
    waits = [
        partial(error_of, pool.sync),
        partial(error_of, pool.to_device, big),
        partial(error_of, pool.ops.abs, on_device),
        partial(status_of, cnrt.cnrtQueueSync, queue),
        partial(status_of, cnrt.cnrtMemcpy, big, pointer, big.nbytes, cnrt.cnrtMemcpyDevToHost),
        partial(status_of, mluop.mluOpAbs, handle, *x, *x),
    ]
    print("ready")
    input()
    print(*in_threads(lambda wait: wait(), waits))
"""
"""Syncs, bulk copies and floods in both APIs, each until it fails."""
LOSSES = "Unavailable " * 3 + "cnrtErrorNoDevice " * 2 + "MLUOP_STATUS_NOT_INITIALIZED"


@contextmanager
def waiters(*environments):
    with ExitStack() as stack:
        clients = [stack.enter_context(programs.started(WAITERS, **one)) for one in environments]
        assert {programs.next_line(client) for client in clients} == {"ready"}
        yield clients


def by_each_carrier(server):
    return [server.environment(carrier) for carrier in CARRIERS]


def set_off(clients):
    for client in clients:
        print(file=client.stdin, flush=True)


@contextmanager
def within(seconds):
    start = time.monotonic()
    yield
    assert time.monotonic() - start < seconds


def test_a_missing_server(tmp_path):
    source = """
        for address in os.environ["ADDRESSES"].split():
            os.environ["MLUPOOL_ADDRESS"] = address
            fails(cnrt.cnrtMalloc(4), cnrt.cnrtErrorNoDevice, "cannot attach to a server at")
            fails(mluop.mluOpCreate(), mluop.MLUOP_STATUS_NOT_INITIALIZED, "cannot attach to a server at")
            try:
                mlupool.connect(device=0)
            except mlupool.Unavailable as error:
                print(error.reason)
    """
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        addresses = [f"127.0.0.1:{deaf.getsockname()[1]}", f"unix:{tmp_path}/none"]
        reasons, _ = programs.run(source, ADDRESSES=" ".join(addresses))
    for address, reason in zip(addresses, reasons, strict=True):
        assert reason.startswith(f"cannot attach to a server at {address}: ") and "no answer" not in reason


def test_a_server_that_is_killed_under_waiting_calls():
    with Server() as server, waiters(*by_each_carrier(server)) as clients:
        set_off(clients)
        server.process.kill()
        with within(10):
            assert [programs.next_line(client) for client in clients] == [LOSSES] * 3


@pytest.mark.wall_clock
def test_a_frozen_server_or_device(victim):
    """All the cases at once, as each is seconds of silence."""
    with (
        Server() as server,
        waiters(*CARRIERS.values(), *by_each_carrier(server), *by_each_carrier(victim)) as clients,
    ):
        embedded = [
            one for client in clients[:3] for one in psutil.Process(client.pid).children(recursive=True)
        ]
        with frozen(*embedded, server.front, server.device(), device := victim.device()):
            with within(25):
                set_off(clients)
                with pytest.raises(mlupool.Unavailable, match="no answer in 5 s"):
                    mlupool.connect(server.address)
                assert [programs.next_line(client) for client in clients] == [LOSSES] * 9
            eventually(lambda: all(map(is_gone, [device, *embedded])), 20)
        assert "device 0 stopped answering" in victim.log()
        for thawed in (server, victim):
            with mlupool.connect(thawed.address, device=0) as pool:
                assert pool.ops.abs(X).tolist() == [1, 2]
        assert "restarting" not in server.log()


def test_a_client_that_connects_again_at_once_gets_the_new_device(victim, victims_carrier):
    with mlupool.connect(device=0) as pool:
        # Freeing this keeps the old process alive a while.
        kept = pool.to_device(np.ones(1 << 27, np.float32))
        pool.sync()
        victim.device().kill()
        with pytest.raises(mlupool.Unavailable):
            eventually(pool.sync)
    with mlupool.connect(device=0) as again:
        assert again.ops.abs(X).tolist() == [1, 2]
    del kept


def test_a_killed_device_is_reported_and_restarts(victim, victims_carrier):
    (handle, queue), x, elsewhere = handle_and_queue(), tensor(X), upload_to(1, X)
    for _ in range(3):
        ok(mluop.mluOpAbs(handle, *x, *x))
    with mlupool.connect(device=0) as pool, mlupool.connect(device=1) as neighbour:
        result, kept = long_kernels.start_endless(pool), neighbour.to_device(X)
        runner = long_kernels.busy_runner(victim)
        victim.device().kill()
        for call in (result.numpy, pool.sync, lambda: pool.ops.abs(X)):
            with pytest.raises(mlupool.Unavailable, match=r"device 0 .* all that the context held"):
                call()
        fails(cnrt.cnrtQueueSync(queue), cnrt.cnrtErrorNoDevice, "device 0")
        fails(mluop.mluOpAbs(handle, *x, *x), mluop.MLUOP_STATUS_NOT_INITIALIZED, "device 0")
        eventually(lambda: is_gone(runner) and "device 0 was killed by signal 9" in victim.log())

        with mlupool.connect(device=0) as again:
            assert again.ops.abs(X).tolist() == [1, 2] and len(set(again.memory_info())) == 1
        fails(cnrt.cnrtMalloc(4), cnrt.cnrtErrorNoDevice)
        ok(cnrt.cnrtDeviceReset())
        assert download(upload(X), 2).tolist() == download(elsewhere, 2).tolist() == kept.numpy().tolist()
