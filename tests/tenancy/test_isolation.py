"""One tenant can neither reach nor notice what another holds, and its failures are its own."""

import mmap
import os
import socket
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from mlupool_proto.types.errors import Fault
from mlupool_proto.types.limits import KIB, MIB, STAGING_BYTES
from mlupool_proto.v1.pool_pb2 import AttachRequest
from tests.support import long_kernels, raw
from tests.support.c_style import pattern
from tests.support.raw import A, B, abs_launch, region
from tests.support.tenants import Configured, bearer

SECRET = b"\xab" * 64
SPACE = {"address": A, "size": 64}
OWN = {"address": B, "size": 64}
GUESSES = [
    {"read": {"region": SPACE}},
    {"write": {"region": SPACE, "data": bytes(64)}},
    {"fill": SPACE},
    {"copy": {"destination": OWN, "source": SPACE}},
    {"copy": {"destination": SPACE, "source": OWN}},
    {"read": {"region": {"address": B, "size": 64, "rows": 2, "pitch": 4 * KIB}}},
    {"read": {"region": OWN, "staged_at": 0}},
    {"launch": abs_launch(A, B)},
    {"launch": abs_launch(B, A)},
    {"free": A},
    {"allocate": SPACE},
    {"relaunch": struct.pack("<4Q", 1, 0, B, B)},
    {"call": {"id": 1, "operands": [{"address": A}, {}]}},
    {"forget": 1},
    {"mark": {}, "queue": 3},
    {"destroy_queue": {}, "queue": 3},
    {"destroy_handle": {}},
    {"wait_for": 5},
    {"release": 5},
    {"join": {}},
    {"inspect": {}},
]


@pytest.fixture(scope="module")
def server():
    tenants = {"owner": {}, "guest": {"memory": 256 * MIB}}
    with Configured(tenants=tenants, threads=1, time_limit=2) as running:
        yield running


@pytest.fixture
def channel(server):
    with raw.channel_to(server) as opened:
        yield opened


def test_every_guess_gets_the_answer_that_an_empty_device_would_give(channel):
    def answers():
        with raw.Context(channel, bearer("guest")) as guest:
            for guess in GUESSES:
                guest.send({"allocate": OWN}, {**guess, "ticket": 1}, reset=True)
                yield guest.result(1)
            guest.finish()

    alone = list(answers())
    with raw.Context(channel, bearer("owner")) as owner:
        owner.do(allocate={**SPACE, "data": SECRET})
        owner.do(prepare={"id": 1, "launch": abs_launch(A, A)})
        owner.do(create_queue={}, queue=3)
        owner.do(create_handle={})
        owner.send({"hold": {}, "queue": 3, "ticket": 5})
        owner.result(5)
        assert list(answers()) == alone
        assert owner.read(A, 64) == SECRET
        assert owner.do(inspect={}).busy_queues == [3]
        owner.do(relaunch=struct.pack("<4Q", 1, 0, A, A))
        owner.do(destroy_handle={})


@pytest.mark.parametrize("size", [64, 300 * KIB, 2 * MIB])
def test_fresh_memory_shows_nothing_of_another_tenants_contexts_or_calls(channel, size):
    secret = raw.packed(np.frombuffer(b"\x2b" * size, np.float32))
    with raw.Context(channel, bearer("guest")) as guest:
        for round in range(3):
            raw.one_shot(channel, "Abs")({"x": secret}, metadata=bearer("owner"))
            with raw.Context(channel, bearer("owner")) as owner:
                owner.do(allocate={"address": A, "size": size, "data": secret["data"]})
                owner.finish()
            for address in (A + (round << 30), B + (round << 30)):
                guest.do(allocate={"address": address, "size": size})
                assert guest.read(address, size) == bytes(size)


@pytest.mark.parametrize("count", [16, 128 * KIB], ids=["in scratch", "in device memory"])
def test_an_output_that_a_kernel_leaves_unwritten_shows_nothing(channel, count):
    """No point is in a voxel, so the kernel has nothing to write."""
    request = {
        "geom_xyz": {**raw.packed(np.full((1, 1, 3), -1, np.int32)), "dtype": "MLUOP_DTYPE_INT32"},
        "input_features": raw.packed(np.ones((1, 1, count), np.float32)),
        **dict.fromkeys(["num_voxel_x", "num_voxel_y", "num_voxel_z"], 1),
    }
    for _ in range(3):
        raw.one_shot(channel, "Abs")({"x": raw.packed(np.full(count, 7, "f"))}, metadata=bearer("owner"))
        response = raw.one_shot(channel, "VoxelPoolingForward")(request, metadata=bearer("guest"))
        assert response.output_features.data == bytes(4 * count), response.reason


def test_a_staging_buffer_starts_empty(server, channel):
    with server.connect("owner") as pool:
        pool.to_device(np.ones(STAGING_BYTES, np.float32)).numpy()
    with (
        raw.Context(channel, bearer("guest")) as guest,
        raw.claim(guest.welcome, guest.welcome.secret) as line,
    ):
        _, (fd,), _, _ = socket.recv_fds(line, 1, 1)
        with os.fdopen(fd, "r+b"), mmap.mmap(fd, 0) as staging:
            assert staging[:] == bytes(STAGING_BYTES)


@contextmanager
def under_load(server):
    """The owner runs tiny kernels, large ones and copies meanwhile. Gives a function that waits for more of them."""
    stop, progress = threading.Event(), threading.Semaphore(0)

    def work(count):
        with server.connect("owner") as pool:
            for seed in range(100_000):
                x = pattern(count, seed).astype(np.float32)
                assert pool.ops.abs(pool.to_device(-x)).numpy().tobytes() == x.tobytes()
                if count > KIB:
                    progress.release()
                if stop.wait(0.002):
                    return

    def goes_on():
        while progress.acquire(blocking=False):
            pass
        assert all(progress.acquire(timeout=60) for _ in range(5))

    with ThreadPoolExecutor(2) as threads:
        loads = [threads.submit(work, count) for count in (KIB, 512 * KIB)]
        try:
            goes_on()
            yield goes_on
        finally:
            stop.set()
            for load in loads:
                load.result()


@pytest.mark.parametrize("end", ["killed by signal", "time limit"])
def test_a_lost_kernel_fails_only_its_own_context(server, end):
    with server.connect("guest") as pool, server.connect("guest") as sibling, under_load(server) as goes_on:
        kept, output = sibling.to_device([-3.0]), long_kernels.start_endless(pool)
        if end == "killed by signal":
            long_kernels.busy_runner(server)
            long_kernels.busy_runner(server).kill()
        with pytest.raises(Fault, match=end):
            output.numpy()
        goes_on()
        assert sibling.ops.abs(kept).numpy() == 3


def test_a_client_that_never_reads_or_stops_in_mid_batch_holds_up_nobody(server, channel):
    reads = [{"read": region(A, 2 * MIB), "ticket": 1 + one} for one in range(200)]
    with raw.Context(channel, bearer("guest")) as deaf, raw.Context(channel, bearer("guest")) as stalled:
        deaf.send(
            {"allocate": {"address": A, "size": 2 * MIB}}, *reads, {"launch": abs_launch(A, A, MIB // 2)}
        )
        with raw.claim(stalled.welcome, stalled.welcome.secret) as line:
            line.recv(1)
            line.sendall(struct.pack("<I", MIB) + AttachRequest(commands=reads).SerializeToString())
            with under_load(server) as goes_on:
                goes_on()
        assert deaf.result(1).data == [bytes(2 * MIB)]
