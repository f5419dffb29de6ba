"""What every declaration must have, and how one becomes checks, errors and deduced outputs."""

import pytest

from mlupool import mluop
from mlupool.mluop.generated import functions
from mlupool.mluop.log import warn_deprecated
from mlupool_proto.declare import (
    ClearIf,
    Contiguous,
    Deduced,
    DoneIfEmpty,
    Dtypes,
    Input,
    Need,
    Operator,
    Output,
    Overwrites,
    Pointers,
    Scalar,
    Shapes,
    Vendor,
    WideFloat,
)
from mlupool_proto.declare.arrays import ArrayForm
from mlupool_proto.declare.examples import Example
from mlupool_proto.declare.expressions import Expression
from mlupool_proto.libraries import catalog
from mlupool_proto.types.dtypes import FLOAT, FLOATS, HALF, INT32
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.models import MLU590
from mlupool_proto.types.tensors import tensor_spec
from tests.operators.table import checked, every_operator, samples


class Fold(Operator):
    """Moves each row's values into `parts` rows."""

    x = Input(FLOATS, "*B C", "The values.")
    weights = Input("x", "2*C", "Two for each value.", optional=True)
    parts = Scalar(int, "The rows to make.", default=Deduced("C"))
    y = Output("x", "*B parts C//parts", "The rows.")

    checks = (
        Dtypes(),
        Shapes(),
        Need("C % parts == 0", "no value is lost"),
        Contiguous(),
        DoneIfEmpty(),
        Pointers(),
    )


def spec(*dims, dtype=FLOAT, strides=None):
    return tensor_spec(0, dtype, dims, strides, 0)


def fold(**changes):
    values = {
        "x": spec(5, 6),
        "weights": None,
        "parts": 2,
        "y": spec(5, 2, 3),
        "x_ptr": 1,
        "weights_ptr": 0,
        "y_ptr": 1,
    }
    return Fold.checked(values | changes, MLU590)


@pytest.mark.parametrize(
    ("changes", "status", "reason"),
    [
        ({"x": None}, "BAD_PARAM", "x_desc is NULL, but is required"),
        ({"x": spec(5, 6, dtype=INT32)}, "BAD_PARAM", "x has dtype INT32, but here it must be FLOAT or HALF"),
        ({"y": spec(5, 2, 3, dtype=HALF)}, "BAD_PARAM", "y has dtype HALF, but here it must be FLOAT"),
        ({"y": spec(4, 2, 3)}, "BAD_PARAM", "must have shape (*B, parts, C//parts), which here is (5, 2, 3)"),
        (
            {"weights": spec(6)},
            "BAD_PARAM",
            "weights has shape (6,), but must have shape (2*C), which here is (12)",
        ),
        ({"weights": spec(12)}, "BAD_PARAM", "weights is NULL, but must point to device memory"),
        (
            {"parts": 4, "y": spec(5, 4, 1)},
            "BAD_PARAM",
            "C (an extent of x) is 6 and parts is 4, but the rule is C % parts == 0 (no",
        ),
        ({"parts": 0, "y": spec(5, 0, 1)}, "BAD_PARAM", "has no value"),
        (
            {"x": spec(5, 6, strides=(1, 5)), "x_ptr": 0},
            "NOT_SUPPORTED",
            "strides (1, 5), but must be contiguous",
        ),
        ({"x": spec(-5, 6), "y": spec(-5, 2, 3)}, "BAD_PARAM", "no extent may be negative"),
    ],
)
def test_the_first_rule_to_fail_explains_itself(changes, status, reason):
    with pytest.raises(Refused) as caught:
        fold(**changes)
    assert caught.value.status.name == f"MLUOP_STATUS_{status}"
    assert reason in caught.value.reason


def test_an_empty_call_needs_no_pointers():
    assert not fold().idle
    assert fold(x=spec(0, 6), y=spec(0, 2, 3), x_ptr=0, y_ptr=0).idle


@pytest.mark.parametrize(("dims", "parts", "deduced"), [((6,), 2, (2, 3)), ((4, 5, 6), None, (4, 5, 6, 1))])
def test_outputs_and_defaults_are_deduced(dims, parts, deduced):
    call = ArrayForm(Fold).deduce({"x": (HALF, dims)}, {"parts": parts}, MLU590)
    assert (call.y.dtype, call.y.dims) == (HALF, deduced)


class Accumulate(Operator):
    """Adds the rows to a total, and sums each."""

    x = Input(FLOAT, "N C", "The rows.")
    total = Input(FLOAT, "C", "The total so far.", optional=True)
    with_sums = Scalar(bool, "Whether the array interfaces give sums.", default=True)
    sums = Output(FLOAT, "N", "The sum of each row.", optional=True, wanted="with_sums")
    copy = Output(FLOAT, "N C", "What C callers must find room for.", hidden=True)
    new_total = Overwrites("total", "The total with the rows.")

    checks = (Shapes(), ClearIf("C == 0", "sums"), Pointers())


def accumulate(columns, **changes):
    tensors = {"x": spec(5, columns), "total": spec(columns), "sums": spec(5), "copy": spec(5, columns)}
    pointers = {f"{name}_ptr": 1 for name in tensors}
    return Accumulate.checked({**tensors, **pointers, "with_sums": True, **changes}, MLU590)


def test_an_overwritten_input_is_one_c_parameter_and_two_tensors():
    call = accumulate(3)
    assert Accumulate.pointers == ["x", "total", "sums", "copy"]
    assert call.specs["new_total"] is call.specs["total"]
    assert Accumulate.tensors["new_total"].pointer == "total"
    assert "new_total" not in accumulate(3, total=None, total_ptr=0).specs


def test_a_call_that_only_clears_has_only_those_outputs():
    call = accumulate(0, x_ptr=0)
    assert (call.clears, list(call.specs), call.idle) == (("sums",), ["sums"], False)
    assert accumulate(3).clears == ()


def test_there_is_nothing_to_clear_behind_null_or_in_new_arrays():
    assert accumulate(0, sums_ptr=0).idle
    assert ArrayForm(Accumulate).deduce({"x": (FLOAT, (5, 0))}, {}, MLU590).idle


@pytest.mark.parametrize(
    ("total", "with_sums", "made"),
    [(None, False, ["copy"]), (None, True, ["sums", "copy"]), ((FLOAT, (3,)), False, ["copy", "new_total"])],
)
def test_arrays_are_made_where_wanted_and_returned_unless_hidden(total, with_sums, made):
    form = ArrayForm(Accumulate)
    call = form.deduce({"x": (FLOAT, (5, 3)), "total": total}, {"with_sums": with_sums}, MLU590)
    assert [name for name in call.specs if name in call.outputs] == made
    assert [output.name for output in form.results] == ["sums", "new_total"]


@pytest.mark.parametrize(
    ("operator", "spelling"),
    [pytest.param(one, old, id=old.c_name) for one in catalog.operators().values() for old in one.spellings],
)
def test_an_old_spelling_warns_once_and_passes_its_arguments_on_by_name(
    monkeypatch, caplog, operator, spelling
):
    monkeypatch.setattr(functions, operator.c_name, lambda handle, *arguments: arguments)
    warn_deprecated.cache_clear()
    taken = [field.name for field in operator.spelling_fields(spelling)]
    for _ in range(2):
        passed = getattr(mluop, spelling.c_name)(None, *taken)
    assert (
        caplog.messages == [f"{spelling.c_name} is deprecated: call {operator.c_name}"] * spelling.deprecated
    )
    for field, argument in zip(operator.fields, passed, strict=True):
        assert (argument or 0) == (field.name if field.name in taken else spelling.implies.get(field.name, 0))


@every_operator
def test_a_call_survives_its_message_and_has_a_cost(name):
    for sample in samples(name):
        call = checked(name, sample)
        operator, launch = type(call), call.to_launch()
        assert operator.checked(operator.decode(catalog.open_launch(launch)[1]), MLU590).to_launch() == launch
        usual, worst = (Expression(text)(vars(call)) for text in (call.flops, call.worst_flops or call.flops))
        assert 0 < usual <= worst


@pytest.mark.parametrize(
    "operator",
    [
        one
        for one in catalog.every_operator().values()
        if "vendor" in [s.name for s in ArrayForm(one).settings]
    ],
    ids=lambda operator: operator.full_name,
)
def test_a_launch_follows_the_vendor_unless_it_says_otherwise(operator):
    """So a stored launch, or one from a stock client, means the C function."""
    for changed, vendor in ({}, False), ({"vendor": True}, True):
        _, message = catalog.open_launch(Example(operator, changed).checked().to_launch())
        assert ("corrected" in str(message)) != vendor
        assert operator.checked(operator.decode(message), MLU590).vendor == vendor


class Offset(Operator):
    """Adds a number."""

    x = Input(INT32, "N", "The values.")
    by = WideFloat("The number.")
    vendor = Vendor(real="The number is a float32.", right="It is exact.")
    y = Output("x", "N", "The sums.")

    checks = (Shapes(),)


def test_a_wide_float_keeps_its_digits_except_for_the_vendor():
    form, number = ArrayForm(Offset), 2**24 + 1
    exact, rounded = (
        form.deduce({"x": (INT32, (3,))}, {"by": number, "vendor": one}, MLU590) for one in (False, True)
    )
    from_c = Offset.checked({field.key: vars(exact)[field.key] for field in Offset.fields}, MLU590)
    assert (exact.by, rounded.by, from_c.by) == (number, number - 1, number - 1)
