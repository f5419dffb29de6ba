"""Absolute values and logarithms, and what all element-wise operators share."""

from mlupool_proto.declare import (
    Countable,
    DoneIfEmpty,
    Dtypes,
    InEnum,
    Input,
    JointlyDense,
    Need,
    Operator,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Supported,
    term,
)
from mlupool_proto.types.dtypes import BFLOAT16, COMPLEX_FLOAT, FLOAT, FLOATS, INT32
from mlupool_proto.types.enums import ComputationPreference, LogBase
from mlupool_proto.types.tensors import TensorSpec

PREFER = "The trade of speed for precision, which changes nothing here."
PRECISE = ComputationPreference.MLUOP_COMPUTATION_HIGH_PRECISION

UNARY_CHECKS = (
    Dtypes(),
    Shapes(),
    Need("x.rank >= 1"),
    Countable(when="device.arch < 592"),
    Need("x.rank <= 8 or jointly_dense(x, y)", when="x.count"),
    *(
        Supported(
            f"0 <= stride_span({name}) < 2**31",
            "older devices count places in 32 bits",
            when="device.arch < 592 and x.count and not jointly_dense(x, y)",
        )
        for name in ("x", "y")
    ),
    Pointers(when="x.count"),
)
ANY_STRIDES = (*UNARY_CHECKS, DoneIfEmpty(), Supported("not y.crowded", "results may not share a place"))
CROWDED = "An output with more elements than its strides have places is NOT_SUPPORTED. In the real library they race."


@term
def stride_span(tensor: TensorSpec) -> int:
    """The places from a tensor's first element to its last."""
    return 1 + sum((extent - 1) * stride for extent, stride in zip(tensor.dims, tensor.strides, strict=True))


class Abs(Operator):
    """Takes the absolute value of each element. Any strides work."""

    x = Input(
        {
            "device.arch >= 592": (*FLOATS, BFLOAT16, INT32, COMPLEX_FLOAT),
            "else": (*FLOATS, INT32, COMPLEX_FLOAT),
        },
        "*S",
        "The numbers.",
    )
    y = Output({"x.dtype == COMPLEX_FLOAT": FLOAT, "else": "x"}, "*S", "Their absolute values.")

    checks = ANY_STRIDES
    in_place = ("x",)
    flops = "x.count"
    worst_flops = flops
    differences = (CROWDED,)


class Log(Operator):
    """Takes the logarithm of each element."""

    prefer = Scalar(ComputationPreference, PREFER, fixed=PRECISE)
    base = Scalar(LogBase, "The base.", default=LogBase.MLUOP_LOG_E)
    x = Input(FLOATS, "*S", "The numbers.")
    y = Output("x", "*S", "Their logarithms.")

    checks = (*UNARY_CHECKS, JointlyDense(), DoneIfEmpty(), InEnum("base"))
    in_place = ("x",)
    flops = "8 * x.count"
    worst_flops = flops
