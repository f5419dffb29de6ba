"""Which launches are brief enough for the device's own process."""

import pytest

from mlupool_devices.launching.signatures import Signature
from mlupool_proto.libraries.mluop.math.elementwise import Abs
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.layouts import ARRAY
from mlupool_proto.types.models import MLU590
from mlupool_proto.types.tensors import tensor_spec


def is_tiny(count, stride=1):
    x, y = (tensor_spec(ARRAY, FLOAT, (count,), (step,), 0) for step in (stride, 1))
    return Signature(Abs.checked({"x": x, "x_ptr": 1, "y": y, "y_ptr": 1}, MLU590)).tiny


def test_a_typical_cost_is_no_bound(monkeypatch):
    assert is_tiny(1)
    monkeypatch.setattr(Abs, "worst_flops", None)
    assert not is_tiny(1)


@pytest.mark.parametrize(
    ("count", "stride", "tiny"),
    [(10_000, 2, True), (10, 1 << 20, True), (10_000, 1024, False), (10_000, -1024, False)],
)
def test_a_strided_tensor_costs_the_pages_that_it_touches(count, stride, tiny):
    assert is_tiny(count, stride) == tiny
