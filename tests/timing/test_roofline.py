from dataclasses import replace

import pytest

from benchmarks.pool import timing as benchmark
from mlupool_proto.declare import roofline
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.examples import Example
from mlupool_proto.libraries import catalog
from mlupool_proto.types.dtypes import FLOAT, HALF
from mlupool_proto.types.models import MLU370_X4, MLU590, Model

ROUND = replace(
    MLU590,
    vector_flops=2e9,
    compute_efficiency=0.5,
    memory_bandwidth=4e9,
    memory_efficiency=0.25,
    launch_overhead=0.001,
)


def seconds(name, dtype, count):
    call = array_form(catalog.operators()[name]).deduce({"x": (dtype, (count,))}, {}, ROUND)
    return roofline.launch_seconds(call)


def test_a_launch_takes_the_overhead_and_the_longer_of_traffic_and_arithmetic():
    assert seconds("abs", FLOAT, 10**6) == pytest.approx(0.001 + 0.008)  # 8 bytes an element
    assert seconds("lgamma", FLOAT, 10**6) == pytest.approx(0.001 + 0.060)  # 60 operations
    assert seconds("lgamma", HALF, 10**6) == pytest.approx(0.001 + 0.030)
    assert seconds("abs", FLOAT, 0) == 0


def test_every_operator_has_a_time():
    for operator in catalog.operators().values():
        assert MLU590.launch_overhead < roofline.launch_seconds(Example(operator).checked()) < 1, operator


def test_a_model_survives_its_message():
    assert Model.from_message(MLU370_X4.to_message()) == MLU370_X4


def test_the_models_have_the_fitted_figures():
    fitted = benchmark.fit()
    for model in (MLU590, MLU370_X4):
        assert model.launch_overhead == fitted.launch_overhead
        assert model.memory_efficiency == fitted.memory_efficiency
        assert model.compute_efficiency == benchmark.sustained_share(fitted)
