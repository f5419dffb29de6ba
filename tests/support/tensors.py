"""The operators' sample calls, on PyTorch's tensors."""

from unittest import mock

import numpy as np
import torch

from mlupool.torch import ops
from mlupool.torch.dtypes import TORCH_DTYPES
from mlupool_proto.libraries import catalog
from tests.operators import table


def as_tensor(array):
    array = np.array(array, order="C")
    if (dtype := TORCH_DTYPES[array.dtype]) in (torch.bfloat16, torch.complex32):
        return torch.from_numpy(array.view(f"i{array.itemsize}")).view(dtype)
    return torch.from_numpy(array)


def differentiable(name):
    """The inputs that have a gradient."""
    return " ".join(catalog.find(name).gradients).split()


def tensor_calls(name, with_gradients=False):
    """Each sample call, and the same on tensors."""
    pairs = []
    for call in table.samples(name):
        tensors = table.with_inputs(name, call, as_tensor)
        for key in differentiable(name) if with_gradients else ():
            if tensors.get(key) is not None:
                tensors[key].requires_grad_()
        pairs.append((call, tensors))
    assert pairs
    return pairs


def dispatched(name, tensors):
    """The custom operator, and the arguments and keywords that `mlupool.torch.ops` gives it."""
    operator = getattr(torch.ops.mlupool, name)
    with mock.patch.object(torch.ops.mlupool, name, wraps=operator) as spy:
        getattr(ops, name)(**tensors)
    return operator.default, *spy.call_args
