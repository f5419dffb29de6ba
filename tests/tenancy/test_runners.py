"""Each tenant's kernels run in a process of its own, so what happens to one tenant's is nothing to another."""

import time

import numpy as np
import psutil
import pytest

import mlupool
from mlupool import admin, cnrt, mluop
from mlupool.transport.channels import Target
from mlupool_devices.launching.runners import MOST_IDLE_RUNNERS
from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import MIB
from tests.support import long_kernels
from tests.support.c_style import describe, download, fails, ok, upload
from tests.support.servers import eventually, frozen, is_gone
from tests.support.tenants import Configured, token_of

LARGE = -np.arange(1 << 19, dtype=np.float32)
"""Too large for the device to run itself."""
QUOTA = 64 * MIB
TENANTS = {"heavy": {"weight": 10}, "light": {}, "small": {"memory": QUOTA}}


@pytest.fixture(scope="module")
def server():
    with Configured(tenants=TENANTS, threads=2) as running:
        yield running


def works(pool):
    return np.array_equal(pool.ops.abs(LARGE), -LARGE)


def runner_of(server, pool):
    """The one that works for it now, since the rest sleep."""
    before = {one: one.cpu_times().user for one in server.runners()}

    def worked():
        long_kernels.warm_up(pool)
        return [one for one in server.runners() if one.cpu_times().user > before.get(one, 0) + 0.05]

    return eventually(worked)[0]


def test_an_endless_kernel_holds_up_no_other_tenant_and_nor_does_abandoning_it(server):
    with server.connect("heavy") as heavy:
        own = runner_of(server, heavy)
        for _ in range(2):
            with server.connect("light") as light:
                long_kernels.start_endless(light)
                other = long_kernels.busy_runner(server)
                assert works(heavy)
            eventually(lambda other=other: not other.is_running())
        assert runner_of(server, heavy) == own


def test_a_kernel_is_paused_for_a_heavier_tenant_and_then_gives_the_same_result(server):
    boxes, settings = np.repeat(long_kernels.BOX, 2, 0), {**long_kernels.ENDLESS, "sampling_ratio": 1500}
    with server.connect("light") as light, server.connect("heavy") as heavy:
        expected = light.ops.roi_align_forward(long_kernels.MAP, boxes, **settings)[0]
        runner = runner_of(server, light)
        long_kernels.start_endless(heavy)
        result = light.ops.roi_align_forward(light.to_device(long_kernels.MAP), boxes, **settings)[0]
        eventually(lambda: runner.status() == psutil.STATUS_STOPPED)
        heavy.close()
        assert np.array_equal(result.numpy(), expected)


def test_a_runner_that_is_stuck_in_loading_a_kernel_holds_up_no_other_tenant(server):
    with server.connect("light") as light, server.connect("heavy") as heavy:
        with frozen(runner_of(server, light)):
            result = light.ops.sqrt(light.to_device(np.full(MIB, 4, np.float16)))
            assert works(heavy)
        assert (result.numpy() == 2).all()


def test_runners_outlive_their_fork_server_and_another_takes_its_place(server):
    with server.connect("light") as light:
        runner = runner_of(server, light)
        (fork_server,) = set(server.processes("runner_process")) - set(server.runners())
        fork_server.kill()
        eventually(lambda: is_gone(fork_server))
        assert runner_of(server, light) == runner
        runner.kill()
        eventually(lambda: not runner.is_running())
        assert works(light)


def test_halves_that_fill_the_tenants_memory_can_be_widened(server):
    with server.connect("small") as small:
        assert not small.ops.log(np.ones(QUOTA // 4, np.float16)).any()


def test_a_kernel_that_needs_far_more_than_the_tenants_memory_fails_alone(server):
    """NMS of halves takes nine times the bytes of its tensors."""
    boxes = np.tile(np.array([0, 0, 1, 1], np.float16), (4 * MIB, 1))
    with server.connect("small") as small:
        with pytest.raises(OutOfMemory, match=r"quota is too small for the kernel, .* temporaries"):
            small.ops.nms(boxes, np.ones(len(boxes), np.float16), iou_threshold=0.5, max_output_size=1)
        assert works(small)


def test_a_kernel_that_cannot_be_tried_again_may_need_thrice_its_tensors(server):
    """BallQuery leaves parts of its output as they were, and builds a tree of the points."""
    points = np.random.default_rng(0).random((1, 2_000_000, 3), np.float32)
    with server.connect("small") as small:
        found = small.ops.ball_query(points[:, :64], points, min_radius=0, max_radius=1e-6, nsample=1)
    assert found.ravel().tolist() == list(range(64))


def test_a_kernel_that_changes_its_input_runs_once_however_much_memory_it_needs(server, monkeypatch):
    monkeypatch.setenv("MLUPOOL_TOKEN", token_of("small"))
    with server.as_default():
        handle, half, count = ok(mluop.mluOpCreate()), mluop.MLUOP_DTYPE_HALF, 10 * MIB
        x = describe((count,), half), upload(np.full(count, 16, np.float16))
        ok(mluop.mluOpLog(handle, mluop.MLUOP_COMPUTATION_FAST, mluop.MLUOP_LOG_2, *x, *x))
        ok(cnrt.cnrtSyncDevice())
        assert (download(x[1], count, np.float16) == 4).all()
        ok(cnrt.cnrtFree(x[1]))
        x = describe((3 * count,), half), ok(cnrt.cnrtMalloc(6 * count))
        ok(mluop.mluOpLog(handle, mluop.MLUOP_COMPUTATION_FAST, mluop.MLUOP_LOG_2, *x, *x))
        fails(cnrt.cnrtSyncDevice(), cnrt.cnrtErrorNoMem, "quota is too small")


def test_kernels_in_place_on_two_devices_take_turns_with_the_tenants_temporaries(monkeypatch):
    """Each needs 120 MiB of the tenant's 192."""
    monkeypatch.setenv("MLUPOOL_TOKEN", token_of("small"))
    count, launches = 15 * MIB, []
    with Configured(tenants=TENANTS, devices=[{"count": 2}]) as server, server.as_default():
        for device in 0, 1:
            ok(cnrt.cnrtSetDevice(device))
            x = describe((count,), mluop.MLUOP_DTYPE_HALF), upload(np.full(count, 2**4, np.float16))
            launches.append((ok(mluop.mluOpCreate()), x))
        for expected in 4, 2, 1:
            for handle, x in launches:
                ok(mluop.mluOpLog(handle, mluop.MLUOP_COMPUTATION_FAST, mluop.MLUOP_LOG_2, *x, *x))
            for device, (_, x) in enumerate(launches):
                ok(cnrt.cnrtSetDevice(device))
                ok(cnrt.cnrtSyncDevice())
                assert (download(x[1], count, np.float16) == expected).all()


def test_the_time_limit_does_not_count_a_pause():
    with (
        Configured(tenants=TENANTS, threads=1, time_limit=0.5) as server,
        server.connect("light") as light,
        server.connect("heavy") as heavy,
    ):
        long_kernels.warm_up(heavy)
        first, second = long_kernels.start_endless(light), long_kernels.start_endless(heavy)
        for result in second, first:
            with pytest.raises(mlupool.Fault, match=r"time limit of 0\.5 s"):
                result.numpy()
        for tenant in "light", "heavy":
            status = admin.status(Target.from_environment(server.address, token_of(tenant)))
            assert status.tenants[0].busy_seconds >= 0.5


@pytest.mark.wall_clock
def test_a_kernel_that_ends_at_its_time_limit_does_not_fail_the_next():
    """The device is frozen past the limit, so it kills the runner before it reads the answer."""
    settings = {**long_kernels.ENDLESS, "sampling_ratio": 6000}
    with Configured(tenants=TENANTS, threads=1, time_limit=1.5) as server, server.connect("light") as pool:
        long_kernels.warm_up(pool)
        first = pool.ops.roi_align_forward(pool.to_device(long_kernels.MAP), long_kernels.BOX, **settings)[0]
        second = pool.ops.roi_align_forward(pool.to_device(long_kernels.MAP), long_kernels.BOX, **settings)[0]
        long_kernels.busy_runner(server)
        with frozen(server.device()):
            time.sleep(1.6)
        assert first.numpy() == second.numpy() > 0


def test_threads_that_multiply_matrices_need_no_room_for_buffers(server):
    """OpenBLAS would end the process if a thread's buffer did not fit the limit on temporaries."""
    maps, filter = np.ones((1, 48, 48, 64), np.float32), np.ones((256, 3, 3, 64), np.float32)
    with server.connect("small") as small:
        for _ in range(3):
            assert (small.ops.dcn_forward(maps, np.zeros((1, 46, 46, 18), np.float32), filter) == 576).all()


@pytest.mark.acceptance
def test_only_the_latest_idle_runners_stay():
    names = [f"tenant{number}" for number in range(MOST_IDLE_RUNNERS + 2)]
    with Configured(tenants={name: {} for name in names}) as server:
        for name in names:
            with server.connect(name) as pool:
                assert works(pool)
        runners = server.runners()
        assert len(runners) == len(names)
        eventually(lambda: server.runners() == runners[2:], seconds=20)
        with server.connect(names[0]) as pool:
            assert works(pool)
