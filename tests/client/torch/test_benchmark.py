"""The benchmark of the public functions keeps up with the product. Nothing here judges a time."""

import pytest
import torch
import torchvision

from benchmarks.pytorch.cases import CASES
from benchmarks.pytorch.sides import watching
from tests.support.stock import assert_same


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_pool_serves_each_case(installed, case):
    call = case.make(1 / 256)
    with watching():
        assert_same(call.function, *call.leaves, rtol=1e-3, atol=1e-2)


def test_a_call_that_the_pool_does_not_serve_fails_the_run(installed):
    boxes = torch.tensor([[0, 0, 1, 1]], dtype=torch.float64)
    with pytest.raises(RuntimeError, match="served 0"), watching():
        torchvision.ops.box_area(boxes)
