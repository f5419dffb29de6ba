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
