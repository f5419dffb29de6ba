"""Devices promise more than the host has, and the pool refuses before the kernel's OOM killer acts."""

import os
import re
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

import mlupool
from mlupool import cnrt, mluop
from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import MIB
from tests.support.c_style import describe, download, fails, in_threads, ok
from tests.support.servers import eventually
from tests.support.tenants import Configured

BLOCK = 32 * MIB
LIMIT = 1024 * MIB
HOST_IS_FULL = "host has too little free memory"


def allocate_all():
    """On two devices in turn, until the pool refuses."""
    pointers = []
    while len(pointers) < 2 * LIMIT // BLOCK:
        ok(cnrt.cnrtSetDevice(len(pointers) % 2))
        if (reply := cnrt.cnrtMalloc(BLOCK))[0]:
            break
        pointers.append(reply[1])
    fails(reply, cnrt.cnrtErrorNoMem, HOST_IS_FULL)
    return pointers


def fill_and_check(pointers):
    for value, pointer in enumerate(pointers):
        ok(cnrt.cnrtMemset(pointer, value, BLOCK))
    assert [download(one + BLOCK - 1, 1, np.uint8) for one in pointers] == list(range(len(pointers)))


def test_the_setting_bounds_all_devices_together():
    with Configured(devices=[{"count": 2}], host_memory=5 * BLOCK) as server, server.as_default():
        fails(cnrt.cnrtMalloc(60 << 30), cnrt.cnrtErrorNoMem, HOST_IS_FULL)
        fill_and_check(pointers := allocate_all())
        assert len(pointers) == 5
        ok(cnrt.cnrtFree(pointers[1]))
        ok(cnrt.cnrtMalloc(BLOCK // 2)), ok(cnrt.cnrtMalloc(BLOCK // 2))
        fails(cnrt.cnrtMalloc(1), cnrt.cnrtErrorNoMem, HOST_IS_FULL)
        server.device(0).kill()
        eventually(lambda: not cnrt.cnrtMalloc(3 * BLOCK)[0])


@pytest.mark.skipif(psutil.virtual_memory().total > 70 << 30, reason="the host could back a whole device")
def test_an_allocation_larger_than_the_host_works_until_too_much_of_it_is_used(runtime):
    size = 75 << 30
    pointer = ok(cnrt.cnrtMalloc(size))
    fails(cnrt.cnrtMemset(pointer, 1, size), cnrt.cnrtErrorNoMem, HOST_IS_FULL)


@contextmanager
def cgroup_under(parent, name):
    (folder := parent / name).mkdir()
    try:
        yield folder
    finally:
        eventually(lambda: not (folder / "cgroup.procs").read_text())
        folder.rmdir()


@pytest.fixture(scope="module")
def limited():
    """A server in a new cgroup, inside another that has the limit; and a function for its OOM kills."""
    own = re.search(r":memory:/(.*)", Path("/proc/self/cgroup").read_text())
    if not own or not os.access(parent := Path("/sys/fs/cgroup/memory", own[1]), os.W_OK):
        pytest.skip("this process cannot make a version 1 memory cgroup under its own")
    with ExitStack() as stack:
        outer = stack.enter_context(cgroup_under(parent, f"mlupool-test-{os.getpid()}"))
        (outer / "memory.limit_in_bytes").write_text(str(LIMIT))
        inner = stack.enter_context(cgroup_under(outer, "server"))
        enter = ("sh", "-c", 'echo $$ > "$0" && exec "$@"', inner / "cgroup.procs")
        server = stack.enter_context(Configured(devices=[{"count": 2}], threads=1, under=enter))
        yield server, lambda: int(re.search(r"oom_kill (\d+)", (inner / "memory.oom_control").read_text())[1])


def test_all_that_is_granted_under_a_cgroup_limit_can_be_used(limited):
    server, kills = limited
    with server.as_default(), mlupool.connect() as pool:
        pool.ops.abs(np.ones(MIB, np.float32))
        fails(cnrt.cnrtMalloc(8 << 30), cnrt.cnrtErrorNoMem, HOST_IS_FULL)
        fill_and_check(pointers := allocate_all())
        assert len(pointers) * BLOCK > LIMIT // 5
        with pytest.raises(OutOfMemory, match=HOST_IS_FULL):
            pool.to_device(np.ones(BLOCK, np.float32)).numpy()
        for pointer in pointers:
            ok(cnrt.cnrtFree(pointer))
        assert eventually(lambda: not cnrt.cnrtMalloc(LIMIT // 8)[0])
    assert not kills()


def test_a_kernel_whose_temporaries_would_pass_the_limit_fails_alone(limited):
    """Log computes halves in float32, so it wants 384 MiB for each of its two tensors."""
    server, kills = limited
    with server.as_default(), mlupool.connect() as pool:
        pool.ops.log(np.ones(MIB, np.float16))
        handle, half = ok(mluop.mluOpCreate()), mluop.MLUOP_DTYPE_HALF
        x = describe((96 * MIB,), half), ok(cnrt.cnrtMalloc(192 * MIB))
        ok(mluop.mluOpLog(handle, mluop.MLUOP_COMPUTATION_FAST, mluop.MLUOP_LOG_E, *x, *x))
        fails(cnrt.cnrtSyncDevice(), cnrt.cnrtErrorNoMem, "too little memory for the kernel")
        assert (pool.ops.abs(np.full(MIB, -1, np.float32)) == 1).all()
    assert not kills()


@pytest.mark.parametrize("allocates", [False, True])
def test_kernels_on_two_devices_and_allocations_made_meanwhile_stay_within_the_limit(limited, allocates):
    """Either kernel's 240 MiB of temporaries fit, but not both."""
    server, kills = limited
    count, outcomes, together = 30 * MIB, [], threading.Barrier(2 + allocates, timeout=60)

    def launch(device):
        with mlupool.connect(device=device) as pool:
            pool.ops.log(np.ones(MIB, np.float16))
        ok(cnrt.cnrtSetDevice(device))
        handle = ok(mluop.mluOpCreate())
        x = describe((count,), mluop.MLUOP_DTYPE_HALF), ok(cnrt.cnrtMalloc(2 * count))
        together.wait()
        for _ in range(4 if allocates else 1):
            ok(mluop.mluOpLog(handle, mluop.MLUOP_COMPUTATION_FAST, mluop.MLUOP_LOG_E, *x, *x))
        outcomes.append(cnrt.cnrtSyncDevice())

    def allocate(_):
        with mlupool.connect() as pool:
            arrays, block = [], np.ones(BLOCK, np.uint8)
            together.wait()
            while len(outcomes) < 2:
                with suppress(OutOfMemory):
                    (array := pool.to_device(block)).numpy()
                    arrays.append(array)

    eventually(lambda: server.device_ram(0) + server.device_ram(1) < BLOCK)
    with server.as_default():
        jobs = [launch, launch, allocate][: 2 + allocates]
        in_threads(lambda job, device: job(device), jobs, range(len(jobs)))
    assert set(outcomes) <= {cnrt.cnrtSuccess, cnrt.cnrtErrorNoMem}
    assert allocates or cnrt.cnrtSuccess in outcomes
    assert not kills()
