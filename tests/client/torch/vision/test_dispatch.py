"""Every way to call torchvision's operators reaches the pool, until `uninstall`."""

import io
import subprocess
import sys
import warnings
from contextlib import nullcontext

import pytest
import torch
from torchvision import ops
from torchvision.ops import batched_nms, deform_conv2d, ps_roi_pool, roi_align, roi_pool

import mlupool.torch
from mlupool.torch import serving
from mlupool.torch.vision.kernels import ADAPTERS
from tests.support.stock import assert_same, results_and_gradients, stock


@pytest.fixture
def served(monkeypatch):
    """The names of the adapters that have given a result."""
    names, run = set(), serving.run

    def note(adapter, *arguments):
        result = run(adapter, *arguments)
        names.add(adapter.__name__)
        return result

    monkeypatch.setattr(serving, "run", note)
    return names


def head(maps: torch.Tensor, weight: torch.Tensor, boxes: torch.Tensor, scores: torch.Tensor):
    maps = deform_conv2d(maps, maps[:, :2], weight)
    kept = batched_nms(boxes, scores, torch.arange(boxes.shape[0]) % 2, 0.5)
    rois = [boxes[kept[:5]]]
    return kept, roi_align(maps, rois, (2, 2)), roi_pool(maps, rois, (2, 2)), maps


def whole(maps: torch.Tensor, weight: torch.Tensor, boxes: torch.Tensor, scores: torch.Tensor):
    kept, aligned, pooled, maps = head(maps, weight, boxes, scores)
    return kept, aligned, pooled, ps_roi_pool(maps, torch.tensor([[0.0, 1.0, 1.0, 9.0, 9.0]]), 2)


def inputs(count=50):
    torch.manual_seed(0)
    maps, weight = torch.randn(1, 4, 16, 16, requires_grad=True), torch.randn(8, 4, 1, 1, requires_grad=True)
    return maps, weight, (8 * torch.rand(count, 2, 2)).cumsum(1).flatten(1), torch.rand(count)


def scripted_and_saved(function, _):
    torch.jit.save(torch.jit.script(function), file := io.BytesIO())
    return torch.jit.load(io.BytesIO(file.getvalue()))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("count", [50, 1200])
@pytest.mark.parametrize(
    "convert",
    [
        scripted_and_saved,
        torch.jit.trace,
        lambda function, _: torch.compile(function, backend="aot_eager", dynamic=False),
    ],
    ids=["script", "trace", "compile"],
)
def test_graphs_call_the_pool(installed, served, convert, count):
    graph = convert(whole, inputs(count))
    served.clear()
    assert_same(graph, *inputs(count), reference=whole)
    assert served == ADAPTERS.keys()


def test_autocast_gives_the_stock_dtypes(installed, served):
    maps, _, boxes, _ = inputs()
    with torch.autocast("cpu"):
        assert_same(lambda x: ops.RoIAlign(3, 1, 2)(x, [boxes]), maps.bfloat16(), rtol=0.01, atol=0.01)
    assert served == {"roi_align", "_roi_align_backward"}


def test_uninstall_restores_the_kernels_however_often_it_was_installed(connected, served):
    def state():
        tables = [torch._C._dispatch_dump(f"torchvision::{name}") for name in ADAPTERS]
        return tables, ops.boxes._batched_nms_vanilla

    before = state()
    for _ in range(3):
        with warnings.catch_warnings(action="error"):
            mlupool.torch.install()
            mlupool.torch.install()
        results_and_gradients(whole, *inputs())
        assert served == ADAPTERS.keys()
        served.clear()
        mlupool.torch.uninstall()
        results_and_gradients(whole, *inputs())
        assert not served
        assert state() == before
        mlupool.torch.uninstall()


def test_a_forward_pass_may_be_continued_by_the_other_side(installed):
    def split(forward_side, backward_side):
        tensors = inputs()
        with forward_side():
            loss = sum(one.square().sum() for one in whole(*tensors)[1:])
        with backward_side():
            return torch.autograd.grad(loss, tensors[:2])

    expected = split(stock, stock)
    torch.testing.assert_close(split(stock, nullcontext), expected, rtol=1e-4, atol=1e-3)
    torch.testing.assert_close(split(nullcontext, stock), expected, rtol=1e-4, atol=1e-3)


def test_an_install_that_fails_does_not_count_as_done(connected, monkeypatch):
    monkeypatch.delattr(ops.boxes, "_batched_nms_vanilla")
    for _ in range(2):
        with pytest.raises(AttributeError, match="_batched_nms_vanilla"):
            mlupool.torch.install()


BEFORE_THE_IMPORT = """
import sys, torch, mlupool.torch
mlupool.torch.install()
mlupool.torch.uninstall()
mlupool.torch.install()
assert "torchvision" not in sys.modules
from torchvision.ops import nms
halves = torch.tensor([[0.0, 0, 2, 2]] * 2).half(), torch.tensor([1, 2]).half()
print(nms(*halves, 0.5).tolist())
mlupool.torch.uninstall()
try:
    nms(*halves, 0.5)
except RuntimeError as error:
    print("not implemented for 'Half'" in str(error))
"""


def test_install_before_the_import_is_silent_and_can_be_undone(server, monkeypatch):
    """Only the pool has an NMS of halves on a CPU."""
    monkeypatch.setenv("MLUPOOL_ADDRESS", server.address)
    done = subprocess.run([sys.executable, "-c", BEFORE_THE_IMPORT], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["[1]", "True"], "")
