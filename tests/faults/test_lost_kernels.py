"""A kernel that is killed, runs too long or loses its client costs the other contexts nothing."""

import signal
from contextlib import contextmanager

import numpy as np
import pytest

import mlupool
from mlupool import cnrt
from tests.support import long_kernels, programs
from tests.support.c_style import download, fails, ok, upload
from tests.support.servers import Server, eventually, eventually_or_reaped, is_gone

LARGE = -np.arange(1 << 19, dtype=np.float32)
"""Too large for the device to run itself, so a launch on it waits for the runner."""


@contextmanager
def bystander():
    """A context that holds memory, queues work behind the runner's kernel, and is served in the meantime."""
    with mlupool.connect(device=0) as pool, mlupool.connect(device=0) as quick:
        kept = pool.to_device(LARGE)
        queued = pool.ops.abs(kept)
        assert quick.ops.abs([-1.0]) == 1
        yield
        assert np.array_equal(queued.numpy(), -LARGE) and np.array_equal(kept.numpy(), LARGE)


def test_a_crash_fails_only_what_depends_on_the_call(victim, victims_carrier):
    with mlupool.connect(device=0) as pool:
        kept, result = pool.to_device([1.0]), long_kernels.start_endless(pool)
        dependent, independent = pool.ops.abs(result), pool.ops.abs(kept)
        runner = long_kernels.busy_runner(victim)
        with bystander():
            runner.send_signal(signal.SIGSEGV)
        for array in (result, dependent):
            with pytest.raises(mlupool.Fault, match=r"RoiAlignForward_v2: .* was killed by signal 11"):
                array.numpy()
        assert independent.numpy() == 1


def test_a_killed_kernel_is_a_fault_until_a_reset(victim, victims_carrier):
    pointer, queue = upload(np.float32([1])), long_kernels.launch_endless()
    runner = long_kernels.busy_runner(victim)
    with bystander():
        runner.kill()
    for _ in range(2):
        fails(cnrt.cnrtQueueSync(queue), cnrt.cnrtErrorQueue, r"RoiAlignForward_v2: .* killed by signal 9")
    fails(cnrt.cnrtMemset(pointer, 0, 4), cnrt.cnrtErrorQueue)
    ok(cnrt.cnrtDeviceReset())
    assert download(upload(np.float32([2])), 1) == 2


def test_the_time_limit_counts_a_kernels_own_time():
    with Server("--time-limit", "1.5", "--threads", "1") as server, server.as_default():
        with mlupool.connect(device=0) as pool:
            queue, result = long_kernels.launch_endless(), long_kernels.start_endless(pool)
            with bystander(), pytest.raises(mlupool.Fault, match=r"time limit of 1\.5 s"):
                result.numpy()
        fails(cnrt.cnrtQueueSync(queue), cnrt.cnrtErrorQueue, r"RoiAlignForward_v2: .* time limit of 1\.5 s")


def test_a_runner_that_dies_between_kernels_is_not_missed(victim):
    with mlupool.connect(victim.address, device=0) as pool:
        long_kernels.warm_up(pool)
        (runner,) = victim.runners()
        runner.kill()
        eventually_or_reaped(lambda: is_gone(runner) and runner.num_threads() == 1)
        assert np.array_equal(pool.ops.abs(LARGE), -LARGE)


def test_a_client_that_vanishes_frees_all_it_held_and_its_kernel_stops(victim, victims_carrier):
    source = """
        from tests.support.long_kernels import launch_endless
        upload_to(1, pattern(1 << 24)), upload(pattern(1 << 24)), ok(cnrt.cnrtMalloc(60 << 30))
        with held(ok(cnrt.cnrtQueueCreate())):
            queue = launch_endless()
            if os.getenv("MLUPOOL_LOCAL") == "1" and not os.fork():  # A child that outlives it.
                sys.stdin.read()
                os._exit(0)
            print("started")
            cnrt.cnrtQueueSync(queue)
    """
    with (
        programs.started(source, **victim.environment(victims_carrier)) as client,
        mlupool.connect(device=0) as first,
        mlupool.connect(device=1) as second,
    ):
        assert programs.next_line(client) == "started"
        runner = long_kernels.busy_runner(victim)
        assert victim.device_ram(1) >= 1 << 24
        with bystander():
            client.kill()
            eventually(lambda: is_gone(runner))
        eventually(lambda: len({*first.memory_info(), *second.memory_info()}) == 1)
        eventually(lambda: victim.device_ram(0) == victim.device_ram(1) == 0)
