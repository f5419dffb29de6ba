"""A C call with an empty tensor that passes its checks does not fault on the device, whichever pointers are NULL."""

import mmap
from contextlib import suppress
from itertools import accumulate, combinations

import numpy as np
import pytest

from mlupool_devices.launching import float_status
from mlupool_devices.launching.signatures import Signature
from mlupool_proto.types.errors import Fault, Refused
from mlupool_proto.types.models import MLU590
from tests.operators.table import NAMES, checked, form_of, inputs_of, samples, with_inputs


def emptied(name, call):
    """Empties the axes of one or two lengths together, so that those which must agree still do.

    Then it empties each axis alone, and each output whose size is a setting.
    """
    lengths = sorted({length for array in inputs_of(name, call).values() for length in array.shape})
    for cut in (*combinations(lengths, 1), *combinations(lengths, 2)):
        yield with_inputs(
            name, call, lambda a, cut=cut: a[tuple(slice(0 if n in cut else n) for n in a.shape)]
        )
    for key, array in inputs_of(name, call).items():
        for axis in range(array.ndim if key in call else 0):
            yield {**call, key: array.take([], axis)}
    for setting in form_of(name).settings:
        if setting.type.python == "int":
            yield {**call, setting.name: 0}


def c_calls(name, call):
    """The call as C would make it: with every pointer, with NULL for the empty tensors, and for each other in turn."""
    launch = checked(name, call)
    operator, scope = type(launch), vars(launch)
    values = {field.key: scope[field.key] for field in operator.fields}
    single = [key for key in operator.pointers if not isinstance(values[f"{key}_ptr"], tuple)]
    empty = [key for key in single if scope.get(key) and not scope[key].count]
    for nulls in ([], empty, single, *([*empty, key] for key in single)) if empty or operator.lists else ():
        with suppress(Refused):
            yield operator.checked(values | {f"{key}_ptr": 0 for key in nulls}, MLU590)


def fault_of(kernel_module, launch, inputs):
    scope, specs = vars(launch), launch.specs
    for key, spec in specs.items():
        if spec.count and not scope[f"{launch.tensors[key].pointer}_ptr"]:
            return f"{key} is NULL"
    for module in Signature(launch).modules:
        kernel_module(module)
    *starts, end = accumulate((spec.bytes + -spec.bytes % 64 for spec in specs.values()), initial=0)
    mapping = mmap.mmap(-1, end + 1)
    for key, start in zip(specs, starts, strict=True):
        if key in inputs:
            mapping[start : start + inputs[key].nbytes] = inputs[key].tobytes()
    try:
        with np.errstate(all="ignore"):
            float_status.bind(launch, mapping, starts, float_status.FloatStatus())()
    except Fault as fault:
        return fault.reason
    return None


# The offsets of ParamPackConcat state its parts' sizes, and so are wrong once a part is emptied.
@pytest.mark.parametrize("name", sorted({*NAMES} - {"megdnn.param_pack_concat"}))
def test_an_accepted_empty_input_does_not_fault(kernel_module, name):
    for call in (one for sample in samples(name) for one in emptied(name, sample)):
        inputs, launches = inputs_of(name, call), []
        with suppress(Refused):
            launches = [launch for launch in c_calls(name, call) if not launch.idle]
        for launch in launches:
            fault = fault_of(kernel_module, launch, inputs)
            assert fault is None, {key: array.shape for key, array in inputs.items()}
