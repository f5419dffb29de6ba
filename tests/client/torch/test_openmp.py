import time

import pytest
import torch

from mlupool.torch import openmp


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def busy_while_asleep():
    start = time.process_time()
    time.sleep(0.1)
    return time.process_time() - start


@pytest.mark.wall_clock
def test_torch_s_threads_sleep_and_then_work_as_before(two_threads):
    values = torch.zeros(1 << 20).add_(1)
    openmp.stop_spinning()
    assert busy_while_asleep() < 0.03
    assert values.add_(1).sum() == 2 << 20
    assert torch.get_num_threads() == 2
