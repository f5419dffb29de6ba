"""Sample calls of every operator, for the tests that are written once.

A family's `samples.py` has a function for each of its operators, named as in the NumPy API. The families of MLU-OPS
are the folders here; those of another library are in or below the folder of its name. A function takes a random
generator and `large`, and yields the keyword arguments of a call for each of the kernel's paths. Small calls
have a few hundred elements; large ones are shared among threads and span several of the kernel's blocks.
Each small call is also made with `vendor`, if the operator has it.
"""

import copy
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from mlupool_proto.declare import libraries
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from mlupool_proto.types.models import MLU590

_FAMILIES = {name: [] for name in libraries.names()}
for path in sorted(Path(__file__).parent.rglob("samples.py")):
    folders = path.parent.relative_to(Path(__file__).parent).parts
    module = import_module(".".join([__package__, *folders, "samples"]))
    _FAMILIES.get(folders[0], _FAMILIES[libraries.MLUOP]).append(module)

NAMES = sorted(catalog.every_operator())

every_operator = pytest.mark.parametrize("name", NAMES)
both_sizes = pytest.mark.parametrize("large", [False, True], ids=["small", "large"])


def samples(name, large=False):
    operator = catalog.find(name)
    families = map(vars, _FAMILIES[operator.library.name])
    makers = [family[operator.python_name] for family in families if operator.python_name in family]
    assert len(makers) == 1, f"one samples.py must have a function {name}"
    calls = list(makers[0](np.random.default_rng(0), large))
    assert calls, f"{name} has no sample"
    if not large and "vendor" in [setting.name for setting in array_form(operator).settings]:
        calls += [copy.deepcopy(call) | {"vendor": True} for call in calls if "vendor" not in call]
    return calls


def form_of(name):
    return array_form(catalog.find(name))


def inputs_of(name, call):
    """The tensors of a list come one by one."""
    return {tensor.name: array for tensor, array in form_of(name).spread(call)}


def with_inputs(name, call, change):
    return call | form_of(name).gather({key: change(array) for key, array in inputs_of(name, call).items()})


def checked(name, call):
    """The call as its declaration sees it. Raises Refused."""
    shapes = {key: (dtypes.from_numpy(a.dtype), a.shape) for key, a in inputs_of(name, call).items()}
    return form_of(name).deduce(shapes, call, MLU590)


def run(pool, name, call):
    """The results on the host, by name."""
    results = form_of(name).name_results(pool.operator(name)(**call))
    return {key: np.asarray(array) for key, array in results.items()}


def assert_identical(actual, expected):
    assert list(actual) == list(expected)
    for key, array in expected.items():
        np.testing.assert_array_equal(actual[key], array, err_msg=key, strict=True)
