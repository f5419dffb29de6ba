"""What the runner keeps from one kernel to the next."""

import resource
import signal

import numpy as np
import psutil
import pytest

import mlupool
from mlupool_devices.launching.runners import is_repeatable
from mlupool_devices.launching.signatures import decode
from mlupool_devices.sharing.accounts import Quota
from mlupool_devices.sharing.ledger import TEMPORARIES
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.launch_pb2 import Launch
from tests.support.device_contexts import DeviceContext, until
from tests.support.raw import A, B, abs_launch
from tests.support.raw_kernels import sampling
from tests.support.servers import Server, eventually, eventually_or_reaped


def test_temporaries_are_given_back_when_it_is_idle():
    with Server() as server, mlupool.connect(server.address) as pool:
        pool.ops.log(np.ones(MIB, np.float16))
        (runner,) = server.runners()
        before = runner.memory_info().data
        assert not pool.ops.log(np.ones(32 * MIB, np.float16)).any()  # Widened, it has 256 MiB.
        eventually_or_reaped(lambda: runner.memory_info().data < before + 64 * MIB)


def test_what_a_kernel_caches_does_not_pin_its_large_temporaries():
    """The plan of a new length is made after the halves are widened, and lasts."""
    with Server() as server, mlupool.connect(server.address) as pool:
        pool.ops.fft(np.ones((1024, 1024), np.float16))
        (runner,) = server.runners()
        before = runner.memory_info().data
        assert pool.ops.fft(np.zeros((1024, 32_768), np.float16)).shape[0] == 1024
        eventually_or_reaped(lambda: runner.memory_info().data < before + 64 * MIB)


def test_numba_is_loaded_only_for_a_kernel_that_needs_it_and_then_in_the_fork_server():
    def has_numba():
        family = server.processes("runner_process")
        return [any("llvmlite" in region.path for region in one.memory_maps()) for one in family]

    with Server("--no-warm-up") as server, mlupool.connect(server.address) as pool:
        assert pool.ops.abs(np.ones(MIB, np.float32)).all()
        assert has_numba() == [False, False]
        assert not pool.ops.log(np.ones(MIB, np.float16)).any()
        assert has_numba() == [True, True]


def test_a_runner_started_beside_a_thousand_descriptors_survives_idling(run, pool):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < 4096:
        pytest.skip("the hard limit on descriptors is too low")
    device = psutil.Process(pool.devices[1]._process.pid)
    for process in psutil.Process(), device:
        process.rlimit(resource.RLIMIT_NOFILE, (most, most))

    async def test():
        account, (allocation, kernel) = pool.accounts.open(Quota()), sampling(A, 256)
        contexts = [await DeviceContext.on(pool.devices[1], account) for _ in range(520)]
        await contexts[-1].do(allocate=allocation)
        assert device.num_fds() > 1024
        await contexts[-1].do(launch=kernel)
        family = device.children()
        assert account.rows.total(TEMPORARIES) >= 16 * MIB
        await until(lambda: account.rows.total(TEMPORARIES) < 16 * MIB)
        await contexts[-1].do(launch=kernel)
        assert set(device.children()) <= set(family)
        for context in contexts:
            context.close()

    run(test())


def test_a_run_of_short_kernels_waits_in_its_queue_so_that_other_commands_pass_it(run, pool):
    async def test():
        context = await DeviceContext.on(pool.devices[1], pool.accounts.open(Quota()))
        launch = {"launch": abs_launch(A, A, MIB // 4)}
        await context.do(allocate={"address": A, "size": MIB})
        for _ in range(20):  # Until the runner is warm, and the device expects quick answers of it.
            await context.do(**launch)
        context.send(*[launch] * 200, {"inspect": {}, "at_once": True, "ticket": 1})
        assert (await context.result(1)).busy_queues == [0]
        context.close()

    run(test())


@pytest.mark.parametrize(("y", "verdict"), [(0, True), (4, False), (400, False), (796, False), (800, True)])
def test_a_launch_is_tried_again_only_if_it_writes_nothing_that_it_reads(y, verdict):
    assert is_repeatable(decode(Launch(**abs_launch(A, B, 100)), MLU590).call, [400, y]) is verdict


def test_runners_are_replaced_under_a_program_that_ignores_its_childrens_exits():
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    with Server("--no-warm-up", preexec_fn=ignore) as server, mlupool.connect(server.address) as pool:
        assert pool.ops.abs(np.ones(MIB, np.float32)).all()
        (runner,) = server.runners()
        runner.kill()
        eventually(lambda: not runner.is_running())
        assert pool.ops.abs(np.ones(MIB, np.float32)).all()
        assert not server.complaints()


def test_a_lower_limit_on_data_that_the_server_inherited_holds():
    limit = 1500 * MIB
    with (
        Server("--no-warm-up", under=("sh", "-c", f'ulimit -d {limit >> 10} && exec "$@"', "sh")) as server,
        mlupool.connect(server.address) as pool,
    ):
        assert pool.ops.abs(np.ones(MIB, np.float32)).all()
        (runner,) = server.runners()
        assert max(runner.rlimit(resource.RLIMIT_DATA)) == limit
