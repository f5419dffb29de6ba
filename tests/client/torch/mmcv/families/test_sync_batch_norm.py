import pytest
import torch
from mmcv.ops.sync_bn import SyncBatchNormFunction, ext_module
from torch.nn import functional

from tests.support.stock import results_and_gradients

pytestmark = pytest.mark.usefixtures("installed")


@pytest.mark.parametrize(("dtype", "error"), [(torch.float, 1e-4), (torch.half, 1e-2)], ids=str)
@pytest.mark.parametrize("batch", [0, 3])
def test_one_process_is_batch_normalization(batch, dtype, error):
    def ours(maps, weight, bias):
        running = torch.full((4,), 0.5), torch.ones(4)
        return SyncBatchNormFunction.apply(maps, *running, weight, bias, 0.2, 1e-3, None, 1, "N"), running

    def plain(maps, weight, bias):
        running = torch.full((4,), 0.5), torch.ones(4)
        return functional.batch_norm(maps.float(), *running, weight, bias, True, 0.2, 1e-3).to(dtype), running

    torch.manual_seed(0)
    maps = (3 + torch.randn(batch, 4, 5, 2)).to(dtype)
    maps[:, 0] = 7
    given = [one.requires_grad_() for one in (maps, torch.randn(4), torch.randn(4))]
    found, expected = (results_and_gradients(function, *given) for function in (ours, plain))
    torch.testing.assert_close(found, expected, rtol=error, atol=error)


def test_the_variance_is_about_the_mean_of_all_processes():
    variance = torch.empty(2)
    ext_module.sync_bn_forward_var(torch.tensor([[[1.0, 3], [2, 2]]]), torch.tensor([0.0, 5]), variance)
    torch.testing.assert_close(variance, torch.tensor([5.0, 9]))
