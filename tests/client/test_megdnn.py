"""What all of `mlupool.megdnn`'s classes share."""

from dataclasses import dataclass

import numpy as np
import pytest

from mlupool import cnrt, megdnn
from mlupool.megdnn import TensorLayout, TensorND, Workspace, dtype
from mlupool.megdnn.operators import ParamBase
from mlupool_proto.declare import Deduced, Input, Operator, Output
from mlupool_proto.libraries.megdnn.types import INT8, scale_of
from mlupool_proto.types.dtypes import INT32
from tests.operators.checks import refused
from tests.support.c_style import ok
from tests.support.megdnn import place, read

X = np.arange(6, dtype=np.int32).reshape(2, 3)


def test_a_repeat_follows_its_pointers_its_list_and_its_param(runtime):
    opr = megdnn.Handle().create_operator(megdnn.ConcatForward)
    for axis, count in [(0, 2)] * 3 + [(1, 2), (0, 3)] * 3:
        opr.param().axis = axis
        parts = [X * (index + axis) for index in range(count)]
        srcs = [place(part) for part in parts]
        dst = place(np.zeros(opr.deduce_layout([one.layout for one in srcs]).shape, np.int32))
        opr.exec(srcs, dst)
        np.testing.assert_array_equal(read(dst), np.concatenate(parts, axis))


def test_bad_tensors_are_refused_after_good_ones(runtime):
    opr, src, dst = megdnn.Concat(), place(X), place(X)
    for _ in range(3):
        opr.exec([src, place(X[:0])], dst)
        opr.exec([src], dst)
    for srcs, reason in [
        (src, "must be a list of tensors"),
        ([TensorND(None, src.layout)], "a tensor of srcs is NULL"),
        ([TensorND()], "srcs[0] is no tensor"),
        ([place(X, strides=(-3, 1))], "srcs[0] has shape (2, 3) and strides (-3, 1), but must be contiguous"),
        ([place(X, dtype.QuantizedS32(0.5))], "srcs has a quantised type"),
    ]:
        with refused(reason):
            opr.exec(srcs, dst)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: TensorLayout([1] * 8), "at most 7 axes"),
        (lambda: TensorLayout([2], np.float32), "must be a DType"),
        (lambda: TensorLayout([2], stride=[1, 1]), "one entry for each axis"),
        (lambda: dtype.Quantized8Asymm(1, 256), "zero_point is 256"),
        (lambda: dtype.QuantizedS8(0), "scale is 0"),
        (lambda: megdnn.CondTake.Param(mode="above"), "must be one of eq, neq"),
    ],
)
def test_bad_values_are_refused(make, reason):
    with refused(reason):
        make()


class Widen(Operator):
    src = Input(INT8, "*S", "The integers.")
    dst = Output(INT32, "*S", "The same.")
    src_scale = scale_of("src")
    dst_scale = scale_of("dst", Deduced("src_scale"))


def test_a_scale_travels_as_a_setting():
    class Opr(megdnn.OperatorBase):
        @dataclass
        class Param(ParamBase):
            declared = Widen

    assert Opr()._deduce(src=TensorLayout([2], dtype.QuantizedS8(0.5)))[0].dtype == dtype.QuantizedS32(0.5)
    assert Opr()._deduce(src=TensorLayout([2], dtype.Int8()))[0].dtype == dtype.Int32()


def test_cond_take_asks_the_policy_for_outputs_of_their_final_size(reported):
    opr, data, asked = megdnn.CondTake(param=megdnn.CondTake.Param("geq", 4)), place(X), []

    def policy(*request):
        asked.append(request)
        return place(np.zeros(request[2], np.int32))

    size = opr.get_workspace_in_bytes(data.layout)
    pointer = ok(cnrt.cnrtMalloc(size))
    with refused("workspace has 47 bytes, but needs 48"):
        opr.exec(data, data, Workspace(pointer, size - 1), policy)
    outputs = opr.exec(data, data, Workspace(pointer, size), policy)
    assert [read(one).tolist() for one in outputs] == [[4, 5], [4, 5]]
    assert asked == [(0, dtype.Int32(), (2,)), (1, dtype.Int32(), (2,))]
    assert reported() == []


def test_the_sanitizer_names_the_tensor_of_a_list(reported):
    src = place(X)
    megdnn.Concat().exec([src, TensorND(ok(cnrt.cnrtMalloc(24)), src.layout)], place(np.vstack([X, X])))
    (report,) = reported()
    assert "ConcatForward.exec reads srcs[1]" in report
