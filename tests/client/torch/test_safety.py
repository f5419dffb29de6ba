"""Installed operators under workers, threads, modes of autograd, and a server that is lost."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from threading import get_ident
from traceback import extract_stack

import pytest
import torch
from torchvision import ops

import mlupool
import mlupool.torch
from tests.support.servers import CARRIERS, Server, eventually, frozen, use_carrier
from tests.support.stock import results_and_gradients, stock

ROIS = torch.tensor([[0.0, 1, 2, 20, 17], [1, 8, 3, 12, 30]])


def pooled(maps):
    return ops.roi_align(maps, ROIS, 5) + ops.roi_pool(maps, ROIS, 5)


def maps(seed=0):
    return torch.randn(2, 8 + seed, 32, 32, generator=torch.Generator().manual_seed(seed), requires_grad=True)


def test_threads_get_their_own_results(installed):
    def work(seed):
        return results_and_gradients(pooled, maps(seed % 5))

    with stock():
        expected = [work(seed) for seed in range(100)]
    with ThreadPoolExecutor(8) as threads:
        torch.testing.assert_close(list(threads.map(work, range(100))), expected)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_mode_without_gradients_records_nothing(installed, mode):
    with stock():
        expected = pooled(maps())
    before = maps()
    with mode():
        found = [pooled(before), pooled(maps() * 1)]
    for one in found:
        torch.testing.assert_close(one, expected)
        assert not one.requires_grad
        assert one.is_inference() == (mode is torch.inference_mode)
    assert pooled(before).requires_grad


def test_the_defaults_for_new_tensors_do_not_matter(installed):
    x, boxes, scores = maps(), ROIS[:, 1:].repeat(600, 1), torch.arange(1200.0)

    def work():
        return pooled(x), ops.ps_roi_pool(x, ROIS, 2), ops.batched_nms(boxes, scores, scores % 3, 0.5)

    expected = work()
    torch.set_default_dtype(torch.float64)
    try:
        with torch.device("meta"):
            found = work()
    finally:
        torch.set_default_dtype(torch.float32)
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


def test_inputs_and_results_can_still_be_resized(installed):
    x, rois, boxes, scores = maps().detach(), ROIS.clone(), ROIS[:, 1:].clone(), torch.ones(2)
    results = [pool(x, rois, 2) for pool in (ops.roi_align, ops.roi_pool, ops.ps_roi_pool)]
    for tensor in (*results, ops.nms(boxes, scores, 0.5), x, rois, boxes, scores):
        assert tensor.untyped_storage().resizable()


@pytest.mark.parametrize("carrier", ["embedded", "direct"])
def test_data_loader_workers_call_the_pool(server, monkeypatch, carrier):
    monkeypatch.delenv("MLUPOOL_ADDRESS", raising=False)
    for name, value in ({} if carrier == "embedded" else server.environment(carrier)).items():
        monkeypatch.setenv(name, value)
    program = [sys.executable, Path(__file__).with_name("data_loading.py")]
    done = subprocess.run(program, capture_output=True, text=True, timeout=150)
    complaints = [line for line in done.stderr.splitlines() if not line.startswith("mlupool: compiling")]
    assert (done.returncode, done.stdout.split(), complaints) == (0, ["fork", "spawn"], [])


class Restartable(ExitStack):
    """A server that comes back at the same address."""

    def start(self, address="127.0.0.1:0"):
        self.server = self.enter_context(Server("--devices", "1", listen=address))

    def restart(self):
        self.start(self.server.address)


@pytest.fixture(params=CARRIERS)
def own(request, installed, server, monkeypatch):
    with Restartable() as own, monkeypatch.context() as variables:
        use_carrier(variables, request.param)
        own.start()
        mlupool.torch.connect(own.server.address)
        own.server.await_carrier(request.param)
        yield own
    mlupool.torch.connect(server.address, device=0)


def test_a_lost_server_raises_and_the_next_one_takes_over(own):
    x = maps()
    loss = pooled(x).sum()
    (expected,) = torch.autograd.grad(loss, x, retain_graph=True)

    own.server.kill()
    with pytest.raises(mlupool.Unavailable):
        torch.autograd.grad(loss, x, retain_graph=True)
    with pytest.raises(mlupool.Unavailable):
        pooled(x)
    own.restart()
    torch.testing.assert_close(torch.autograd.grad(loss, x)[0], expected)

    with ThreadPoolExecutor(1) as thread, frozen(own.server.device()):
        worker = thread.submit(get_ident).result()
        call = thread.submit(pooled, x)
        eventually(lambda: "download" in [one.name for one in extract_stack(sys._current_frames()[worker])])
        own.server.kill()
        assert isinstance(call.exception(60), mlupool.Unavailable)


def test_a_device_that_is_held_alone_can_be_chosen_again(own):
    for _ in range(2):
        mlupool.torch.connect(own.server.address, exclusive=True, wait=10)
    with pytest.raises(mlupool.Error, match="device"):
        mlupool.torch.connect(own.server.address, device=7)
    assert pooled(maps()).shape == (2, 8, 5, 5)
    assert own.server.contexts()[0].exclusive
