"""Compares torchvision and mmcv on the pool with the same code on their own operators."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import torch
from torch.utils._pytree import tree_leaves

import mlupool.torch

LITE = Path(sys.prefix) / "mmcv-lite"


def run_program(server, source, folder=None):
    """Runs Python code in a new process, which imports mmcv from the folder if there is one."""
    environment = os.environ | server.environment()
    if folder:
        assert (folder / "mmcv").is_dir()
        environment["PYTHONPATH"] = os.pathsep.join([str(folder), *filter(None, [os.getenv("PYTHONPATH")])])
    return subprocess.run([sys.executable, "-c", source], env=environment, capture_output=True, text=True)


@contextmanager
def stock():
    """Within a test that has the fixture `installed`, gives the libraries their own operators for a while."""
    mlupool.torch.uninstall()
    try:
        yield
    finally:
        mlupool.torch.install()


def results_and_gradients(function, *tensors):
    """What a function returns, and the gradients of a seeded projection of it for the tensors that require one."""
    tensors = [one.detach().clone().requires_grad_(one.requires_grad) for one in tensors]
    results = tree_leaves(function(*tensors))
    seeded = torch.Generator().manual_seed(0)
    smooth = [one for one in results if isinstance(one, torch.Tensor) and one.requires_grad]
    if smooth:
        torch.autograd.backward(smooth, [torch.randn(one.shape, generator=seeded).to(one) for one in smooth])
    return results, [one.grad for one in tensors]


def assert_same(function, *tensors, reference=None, rtol=1e-4, atol=1e-4):
    """The pool gives the values, dtypes and gradients of `reference`, or also the strides of the stock operator."""
    found = results_and_gradients(function, *tensors)
    with stock():
        expected = results_and_gradients(reference or function, *tensors)
    torch.testing.assert_close(found, expected, rtol=rtol, atol=atol, equal_nan=True)
    if reference is None:
        assert _strides(found[0]) == _strides(expected[0])


def _strides(results):
    return [one.stride() for one in results if isinstance(one, torch.Tensor) and one.numel() > 1]
