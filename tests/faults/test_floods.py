"""A client that outruns its device is made to wait, and nobody's memory grows meanwhile."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import numpy as np
import psutil
import pytest

import mlupool
from mlupool import mluop
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.pool_pb2 import AttachRequest
from tests.support import long_kernels, raw
from tests.support.c_style import download, handle_and_queue, held, ok, tensor
from tests.support.servers import STREAM_CARRIERS, eventually, resident


class Flood:
    """Takes steps on a thread of its own, with a bound on their number in case nothing stops it."""

    def __init__(self, step, most):
        self.steps = 0
        self._step, self._most = step, most

    def run(self):
        while self.steps < self._most:
            self._step()
            self.steps += 1

    def stall(self):
        """Returns when no step has been taken for a while, and makes the current one the last."""
        seen = 0
        while seen != self.steps or not seen:
            seen = self.steps
            time.sleep(0.3)
        assert self.steps < self._most, "nothing held the flood back"
        self._most = 0


@contextmanager
def flat(server, most=32 * MIB):
    processes = [psutil.Process(), server.front, server.device()]
    before = list(map(resident, processes))
    yield
    assert max(resident(process) - size for process, size in zip(processes, before, strict=True)) < most


@pytest.mark.parametrize("pause", [0, 1e-5], ids=["tight loop", "slower than a batch fills"])
def test_launches_wait_for_a_held_queue_and_each_runs_once(victim, victims_carrier, pause):
    (handle, queue), count = handle_and_queue(), 1024
    x, divisor = tensor(np.ones(count, "f")), tensor(np.full(count, 1 + 2**-12, "f"))

    def launch():
        ok(mluop.mluOpDiv(handle, mluop.MLUOP_COMPUTATION_HIGH_PRECISION, *x, *divisor, *x))
        if pause:
            time.sleep(pause)

    flood = Flood(launch, 30_000)
    with ThreadPoolExecutor(1) as thread, held(queue), flat(victim):
        done = thread.submit(flood.run)
        flood.stall()
    done.result()
    assert download(x[1], count) == pytest.approx((1 + 2**-12) ** -flood.steps, rel=1e-4)


@pytest.mark.parametrize("count", [1024, 2048, 4000])
def test_calls_on_device_arrays_wait_for_a_long_kernel(victim, victims_carrier, count):
    with ThreadPoolExecutor(1) as thread, mlupool.connect(device=0) as pool:
        ones, latest = np.ones(count, np.float32), [pool.to_device(np.full(count, 3, np.float32))]
        long_kernels.start_endless(pool)
        runner = long_kernels.busy_runner(victim)
        flood = Flood(lambda: latest.append(pool.ops.div(latest.pop(), ones)), 10_000)
        with flat(victim):
            done = thread.submit(flood.run)
            flood.stall()
        runner.kill()
        done.result()
        assert (latest[0].numpy() == 3).all()
        assert flood.steps * ones.nbytes < 8 * MIB


@pytest.mark.parametrize(
    "commands",
    [
        [{"write": {**raw.region(raw.A, MIB), "data": bytes(MIB)}, "queue": 3}],
        [{"read": raw.region(raw.A, MIB), "ticket": 2}, {"fail": "." * MIB, "queue": 3}]
        + [{"mark": {}}] * 2000,
    ],
    ids=["behind a hold", "with results unread"],
)
@pytest.mark.parametrize("carrier", STREAM_CARRIERS)
def test_a_client_that_will_not_wait_is_no_longer_read(victim, commands, carrier):
    opening = [
        {"allocate": {"address": raw.A, "size": MIB}},
        {"create_queue": {}, "queue": 3},
        {"hold": {}, "queue": 3, "ticket": 1},
    ]
    first, batch = (AttachRequest(commands=some).SerializeToString() for some in (opening, commands))
    flood = Flood(None, 500)

    def requests():
        yield from (raw.OPEN, first)
        for flood.steps in range(501):
            yield batch

    with raw.attach_channel(victim, carrier) as channel, mlupool.connect(victim.address, device=0) as pool:
        pool.sync()
        with flat(victim, 256 * MIB):
            call = channel.stream_stream(raw.ATTACH)(requests())
            flood.stall()
        assert pool.ops.abs([-1.0]) == 1
        call.cancel()
        assert call.code() == grpc.StatusCode.CANCELLED
        eventually(lambda: len(set(pool.memory_info())) == 1)
