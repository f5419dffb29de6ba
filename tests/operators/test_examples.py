"""Every operator has a valid example. It lets `mlupool load` run the operator by name."""

from contextlib import closing
from queue import SimpleQueue

import numpy as np
import pytest

from mlupool.tools.load.scenario import Scenario
from mlupool.tools.load.sessions.contexts import Contexts
from mlupool.tools.load.sessions.one_shots import OneShots
from mlupool.tools.load.sessions.programs import Programs
from mlupool.tools.load.variants import Variants
from mlupool.transport.channels import Target
from mlupool_proto.declare.examples import Example
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from tests.operators.checks import refused
from tests.operators.table import assert_identical, every_operator, form_of, run


def example_of(name, **changed):
    return Example(catalog.find(name), changed)


@every_operator
def test_example_runs(pool, random, name):
    example = example_of(name)
    assert not example.checked().idle
    results = run(pool, name, form_of(name).gather(example.arrays(random)) | example.settings).values()
    assert all(array.size and np.isfinite(array).all() for array in results)
    assert any(array.any() for array in results) or example.operator.uses_float_status


@every_operator
def test_it_gives_the_same_when_only_the_device_knows_a_length(pool, random, name):
    def results(arrays):
        form = form_of(name)
        return form.name_results(pool.operator(name)(**form.gather(arrays), **example.settings))

    example = example_of(name)
    arrays = example.arrays(random)
    expected = results(arrays)
    for extent in {array.shape[0] for array in arrays.values() if array.ndim}:
        masked = {
            key: pool.to_device(array)[np.ones(extent, bool)]
            for key, array in arrays.items()
            if array.shape[:1] == (extent,)
        }
        found = results(arrays | masked)
        # The client has only its stand-ins for these, until it reads the results.
        assert [(one.ndim, one.dtype) for one in found.values()] == [
            (one.ndim, one.dtype) for one in expected.values()
        ]
        assert_identical({key: one.numpy() for key, one in found.items()}, expected)


@every_operator
@pytest.mark.parametrize("way", [Contexts, OneShots, Programs])
def test_it_runs_as_load(server, pool, name, way):
    step = {"operator": name}
    found = Scenario(request=[{"name": name, "steps": [step], "variants": 1}])
    variants, outcomes = Variants(0, pool, data=True).of(found), SimpleQueue()
    with closing(way(variants, {None: Target.from_environment(server.address)}, False)) as session:
        for check in (False, False, False, True):
            session.start(0, check, outcomes.put)
            outcome = outcomes.get()
            assert (outcome.failure, outcome.checked) == (None, check)


def test_a_change_carries_to_what_follows_from_it(random):
    example = example_of("yolo_box", classes=3, H=2, iou_aware=True)
    assert example.shapes["x"] == (dtypes.FLOAT, (1, 27, 2, 19))
    assert example.arrays(random)["img_size"].tolist() == [[64, 608]]


def test_types_and_enums_change_by_name():
    assert example_of("log", S=5, dtype="float16", base="10").checked().base == 2
    assert example_of("log", S=[2, 3], dtype="float16").shapes == {"x": (dtypes.HALF, (2, 3))}
    assert example_of("logspace", dtype="int32").checked().res.dtype == dtypes.INT32


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ({"M": 3}, "'M' is none of its dimensions and settings: B, N, V"),
        ({"N": "2 + 2"}, "N is '2 + 2', but must be a positive integer"),
        ({"N": 0}, "N is 0, but must be a positive integer"),
        ({"iou_threshold": "high"}, "iou_threshold is 'high', but must be a number"),
        ({"dtype": "int8"}, "dtype is 'int8', but no input can have that type"),
    ],
)
def test_a_bad_change_is_refused(changed, reason):
    with refused(reason):
        example_of("nms", **changed)
