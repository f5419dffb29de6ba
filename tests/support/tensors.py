"""The operators' sample calls, on PyTorch's tensors."""

from unittest import mock

import numpy as np
import torch

from mlupool.torch import ops
from mlupool.torch.dtypes import TORCH_DTYPES
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from tests.operators import table


def as_tensor(array):
    array = np.array(array, order="C")
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def differentiable(name):
    """The inputs that have a gradient."""
    return " ".join(catalog.find(name).gradients).split()


def tensor_calls(name, with_gradients=False):
    """Each sample call whose types PyTorch has, and the same on tensors."""
    pairs = []
    for call in table.samples(name):
        outputs = table.checked(name, call).specs.values()
        if all(dtypes.to_numpy(spec.dtype) in TORCH_DTYPES for spec in outputs):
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
