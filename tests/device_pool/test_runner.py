"""What the runner keeps from one kernel to the next."""

import numpy as np

import mlupool
from mlupool_proto.limits import MIB
from tests.support.servers import Server, eventually


def test_temporaries_are_given_back_when_it_is_idle():
    with Server() as server, mlupool.connect(server.address) as pool:
        pool.ops.log(np.ones(MIB, np.float16))
        (runner,) = server.processes("runner_process")
        before = runner.memory_info().data
        assert not pool.ops.log(np.ones(32 * MIB, np.float16)).any()  # Widened, it has 256 MiB.
        eventually(lambda: runner.memory_info().data < before + 64 * MIB)


def test_what_a_kernel_caches_does_not_pin_its_large_temporaries():
    """The plan of a new length is made after the halves are widened, and lasts."""
    with Server() as server, mlupool.connect(server.address) as pool:
        pool.ops.fft(np.ones((1024, 1024), np.float16))
        (runner,) = server.processes("runner_process")
        before = runner.memory_info().data
        assert pool.ops.fft(np.zeros((1024, 32_768), np.float16)).shape[0] == 1024
        eventually(lambda: runner.memory_info().data < before + 64 * MIB)
