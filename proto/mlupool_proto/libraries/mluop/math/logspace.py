"""A geometric progression."""

from collections.abc import Mapping
from typing import Any, Self

from mlupool_proto.declare import (
    Deduced,
    DoneIf,
    Dtypes,
    Int64,
    Need,
    Operator,
    Option,
    Output,
    Scalar,
    Vendor,
)
from mlupool_proto.types.dtypes import FLOAT, FLOATS, INT32
from mlupool_proto.types.enums import DataType
from mlupool_proto.types.layouts import ARRAY
from mlupool_proto.types.models import Model
from mlupool_proto.types.tensors import tensor_spec


class Logspace(Operator):
    """Raises a base to evenly spaced exponents.

    One step gives base ** start. A negative base gives NaN where the exponent is no integer.
    """

    start = Scalar(float, "The first exponent.")
    end = Scalar(float, "The last exponent.")
    steps = Scalar(Int64, "The number of exponents.")
    base = Scalar(float, "The base.", default=10.0)
    vendor = Vendor(
        real="An integer is truncated from a float32, so above 2^24 it may be off by several.",
        right="It is the whole part of the power, for the settings as their shortest decimals.",
    )
    res = Output((*FLOATS, INT32), "*S", "The powers, in its first `steps` elements. Integers are truncated.")
    dtype = Option(DataType, "The type of the result: float, half or int32.", default=FLOAT)
    res_dtype = Option(DataType, "The same as dtype.", fixed=Deduced("dtype"))

    checks = (Need("steps >= 0"), Need("steps <= res.count"), Dtypes(), DoneIf("steps == 0"))
    example = {"start": -2, "end": 3, "steps": 4096}
    deduce = {"S": "(steps,)"}
    flops = "50 * steps"
    worst_flops = "100 * steps"
    differences = (
        "The shape and strides of res are ignored: the powers are written side by side.",
        "The exponents are exact whatever the type. "
        "The real kernel first converts start and end to the type of res.",
        "An integer result saturates, and is 0 for NaN.",
    )

    @classmethod
    def checked(cls, values: Mapping[str, Any], device: Model, on_arrays: bool = False) -> Self:
        res, steps = values["res"], values["steps"]
        if res is not None and 0 < steps <= res.count:
            values = {**values, "res": tensor_spec(ARRAY, res.dtype, (steps,), None, 0)}
        return super().checked(values, device, on_arrays)
