"""The vendor's recorded values, through the NumPy API."""

import numpy as np
import pytest

from mlupool import mluop
from mlupool_proto.declare import IntsOption, Option, Switch
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from tests.operators.table import checked, run
from tests.vectors import cases
from tests.vectors.calls import constant
from tests.vectors.comparing import assert_close, layout_of, logical

FORMS = {operator.c_name: array_form(operator) for operator in catalog.operators().values()}
CASES = {
    f"{case['function']}-{case['name']}": case for case in cases.load("mluops") if case["function"] in FORMS
}


def settings_of(setter):
    """What a call stores in a descriptor: its arguments, or the one attribute that it names."""
    args = setter["args"]
    return {args["attr"].split("_", 2)[2].lower(): args["buf"][0]} if "attr" in args else args


def flattened(args):
    """The call's arguments, and those that set up its descriptors."""
    setters = [
        call for value in args.values() if isinstance(value, dict) for call in value.get("descriptor", [])
    ]
    return {name: value for given in (*map(settings_of, setters), args) for name, value in given.items()}


def descriptor(args, name):
    return layout_of(args, name) or flattened(args)[f"{name}_desc"]["tensor"]


def option(name, form, args):
    """The value of a setting that C expresses through descriptors."""
    if name == "vendor":
        return True
    if any(isinstance(one, Switch) and one.name == name for one in form.settings):
        return False
    if name == "real_output":
        return "COMPLEX" not in descriptor(args, "output")["dtype"]
    if name == "dtype":
        return constant(descriptor(args, form.results[0].name)["dtype"])
    if name == "filter_space":
        return [1, *descriptor(args, "filters_grad")["dims"]][-5:-2]
    if name.endswith("_layout"):
        return getattr(mluop, descriptor(args, name.removesuffix("_layout"))["layout"])
    for output in form.results:
        if str(output.wanted) == name:
            return bool(args[output.pointer])
        for _, pattern in output.pattern.cases:
            if name in pattern.words and pattern.rank == len(dims := descriptor(args, output.name)["dims"]):
                return dims[pattern.words.index(name)]
    raise AssertionError(f"no descriptor gives {name}")


def ignored_by_c(name, args):
    """The settings that have no effect on this C call, but that an array call would refuse or follow."""
    if name == "fft":
        return [] if "COMPLEX" in descriptor(args, "input")["dtype"] else ["direction"]
    if name == "nms" and len(descriptor(args, "boxes")["dims"]) == 2:
        return (
            [] if constant(flattened(args)["algo"]) == mluop.MLUOP_NMS_ALGO_INCLUDE_BOUNDARY else ["offset"]
        )
    return []


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("mluOpExecFFT-r2c_1d", {"direction": 1}),
        ("mluOpNms-float_indices", {"algo": "MLUOP_NMS_ALGO_EXCLUDE_BOUNDARY", "offset": 1}),
    ],
)
def test_a_setting_that_c_ignores_is_left_out(pool, name, changes):
    if name not in CASES:
        pytest.skip(f"these vectors lack {name}")
    test_value(pool, CASES[name] | {"args": CASES[name]["args"] | changes})


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_value(pool, case):
    form, args = FORMS[case["function"]], case["args"]
    name, given = form.operator.python_name, flattened(args)
    with np.load(case["arrays"]) as arrays:
        call = {
            tensor.name: logical(arrays[args[tensor.name]["device"]["init"]], descriptor(args, tensor.name))
            for tensor in form.inputs
            if args[tensor.name]
        }
        for setting in form.settings:
            is_option = isinstance(setting, Option | IntsOption)
            call[setting.name] = (
                option(setting.name, form, args) if is_option else constant(given.get(setting.name))
            )
        call |= dict.fromkeys(ignored_by_c(name, args))
        results, scope = run(pool, name, call), vars(checked(name, call))

        assert list(results) == [output.name for output in form.results if args[output.pointer]]
        for key, actual in results.items():
            output, fields = form.operator.outputs[key], args[form.operator.outputs[key].pointer]["device"]
            expected = arrays[fields["expect"]]
            if output.partial and "init" in fields:  # What C leaves as it was starts as 0 here.
                before = logical(arrays[fields["init"]], descriptor(args, output.pointer))
                expected = np.where((expected == before) & (actual == 0), 0, expected)
            if output.valid:
                counter = args[output.valid]["device"]["expect"] if output.valid in args else None
                count = arrays[counter].item() if counter else fields.get("valid", len(expected))
                expected = expected.take(range(count), output.cut_axis(scope))
            elif "valid" in fields:  # The C caller gave more room than the call fills.
                expected = expected[: fields["valid"]]
            if key == "filters_grad":  # A flat filter has a depth of 1 here.
                expected = expected.reshape(*call["filter_space"], *expected.shape[-2:])
            shapeless = output.bare and not layout_of(args, output.pointer)
            dtype = "MLUOP_DTYPE_INT32" if shapeless else descriptor(args, output.pointer)["dtype"]
            assert actual.itemsize == dtypes.size_of(constant(dtype))
            assert_close(key, actual.ravel() if shapeless else actual, expected, fields["tolerance"])
