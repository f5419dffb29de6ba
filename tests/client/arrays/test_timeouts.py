"""`numpy(timeout=)` ends on time, loses nothing, and drops the work that nobody waits for."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest

import mlupool
from mlupool.transport import transfers
from mlupool.transport.link import INSPECT
from mlupool_proto.types.limits import MIB
from tests.support.long_kernels import BOX, ENDLESS, MAP
from tests.support.servers import frozen


def test_after_missed_deadlines_the_next_request_waits_for_one_kernel(freezable):
    def request():
        return pool.ops.roi_align_forward(features, BOX, **{**ENDLESS, "sampling_ratio": 256}).output

    def miss(_):
        with pytest.raises(TimeoutError):
            (result := request()).numpy(timeout=0.05)
        return result

    with mlupool.connect() as pool, ThreadPoolExecutor(48) as threads:
        features = pool.to_device(MAP)
        expected = request().numpy(timeout=60)
        with frozen(*freezable.runners()):
            late = list(threads.map(miss, range(48)))
            pool._memory.link.ask(INSPECT)  # The device has heard of them all.
        assert request().numpy() == expected
        # The first, the one that had begun, and the next.
        assert freezable.contexts()[0].launches == 3
        assert [result.numpy() for result in late] == [expected] * 48


def test_a_timeout_holds_in_the_midst_of_a_large_copy(freezable, monkeypatch):
    x, download = np.arange(4 * MIB, dtype=np.float32), transfers.download

    def freeze_and_download(*arguments):
        stack.enter_context(frozen(freezable.device()))
        download(*arguments)

    with mlupool.connect() as pool:
        array = pool.to_device(x)
        with monkeypatch.context() as patch, ExitStack() as stack, pytest.raises(TimeoutError):
            patch.setattr(transfers, "download", freeze_and_download)
            array.numpy(timeout=0.3)
        assert np.array_equal(array.numpy(), x) and np.array_equal(array.numpy(timeout=60), x)
