"""`mlupool.kneron` beside its header, and on device pointers."""

import dataclasses
import re

import numpy as np
import pytest

from mlupool import cnrt, kneron
from mlupool_proto.libraries import catalog
from tests.operators import table
from tests.operators.checks import refused
from tests.support.c_style import download, ok, upload
from tests.support.outside import read_header


def place(array):
    return kneron.C_Tensor(upload(array), array.shape)


def test_nothing_in_the_header_is_missing():
    header = read_header("KneronOp_imp.h")
    functions = re.findall(r"CREATE_DECL_RUN_FUN\((\w+)\)", header)
    structs = dict(re.findall(r"^struct (\w+) \{(.*?)\}", header, re.M | re.S))
    assert (len(functions), len(structs)) == (10, 9)
    for name in [*functions, *re.findall(r"typedef struct \w+ (\w+);", header)]:
        assert callable(getattr(kneron, name))
    for name, body in structs.items():
        fields = [field.name for field in dataclasses.fields(getattr(kneron, name))]
        assert fields == re.findall(r"(\w+)(?:\[\d\])?;", body)


@pytest.mark.parametrize("name", catalog.operators("kneron"))
def test_first_prepared_and_repeated_calls_give_what_arrays_do(runtime, pool, name):
    form, queue = table.form_of(name), ok(cnrt.cnrtQueueCreate())
    for call in table.samples(name):
        attribute = getattr(kneron, f"{form.operator.c_name}Attribute")(name_="a label")
        for field in dataclasses.fields(attribute):
            if (value := call.get(field.name.rstrip("_"))) is not None:
                setattr(attribute, field.name, value)
        inputs = [place(call[one.name]) if one.name in call else None for one in form.inputs]
        shapes = kneron.output_shapes(attribute, *(one.shape for one in inputs if one))
        for _ in range(3):
            outputs = [place(np.full(shape, np.nan, np.float32)) for shape in shapes]
            getattr(kneron, form.operator.c_name)(attribute, *inputs, *outputs, queue)
            ok(cnrt.cnrtQueueSync(queue))
            for output, expected in zip(outputs, table.run(pool, name, call).values(), strict=True):
                np.testing.assert_array_equal(download(output.data, output.shape), expected)


def test_a_repeat_notices_every_change(runtime):
    x, y, queue = place(np.float32([1, 2, 3])), place(np.zeros(3, np.float32)), ok(cnrt.cnrtQueueCreate())
    attribute = kneron.KneronRollAttribute(axes_=[0], shifts_=[1])
    for _ in range(3):
        kneron.KneronRoll(attribute, x, y)
    with refused("KneronRoll: y is NULL"):
        kneron.KneronRoll(attribute, x, kneron.C_Tensor(None, [3]))
    with refused("y has shape (2,)"):
        kneron.KneronRoll(attribute, x, kneron.C_Tensor(y.data, [2]))
    with refused("x is a ndarray, but must be a tensor in device memory"):
        kneron.KneronRoll(attribute, np.ones(3), y)
    with refused("must be a KneronInvsqrtAttribute"):
        kneron.KneronInvsqrt(attribute, x, y)
    ok(cnrt.cnrtQueueDestroy(queue))
    with refused("queue was destroyed"):
        kneron.KneronRoll(attribute, x, y, queue)
    attribute.shifts_ = [2]
    kneron.KneronRoll(attribute, x, y)
    assert download(y.data, 3).tolist() == [2, 3, 1]


def test_a_struct_checks_its_fields(runtime):
    attribute, x = kneron.KneronChannelShuffleAttribute(mode_=None), place(np.ones((1, 2, 1, 1), np.float32))
    with refused("group is not set"):
        kneron.KneronChannelShuffle(attribute, x, x)
    with refused("group is 1.5, but must be an integer"):
        attribute.group_ = 1.5
    with pytest.raises(AttributeError, match="no field 'group'; it has name_, group_, mode_"):
        attribute.group = 2


def test_the_sanitizer_names_the_function(reported):
    x = place(np.zeros(4, np.float32))
    kneron.KneronRoll(kneron.KneronRollAttribute(axes_=[0], shifts_=[1]), x, x)
    kneron.KneronInvsqrt(kneron.KneronInvsqrtAttribute(), x, x)
    ok(cnrt.cnrtSyncDevice())
    overlap, not_finite = reported()
    assert "KneronRoll writes y" in overlap and "KneronInvsqrt writes y" in not_finite
