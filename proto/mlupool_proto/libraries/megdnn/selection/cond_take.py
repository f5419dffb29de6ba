"""Selection by a condition."""

from enum import IntEnum

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    DoneIfEmpty,
    Dtypes,
    HostCount,
    InEnum,
    Input,
    Need,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Vendor,
    WideFloat,
)
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import NUMERIC
from mlupool_proto.types.dtypes import BOOL, INT32


class CondTakeMode(IntEnum):
    """How CondTake compares its mask with a value."""

    EQ = 0
    NEQ = 1
    LT = 2
    LEQ = 3
    GT = 4
    GEQ = 5


class CondTake(MegDnnOperator):
    """Takes the elements at the places where a mask passes a test.

    For a float mask EQ is abs(mask - val) < eps and NEQ its negation, so NaN passes NEQ alone.
    """

    by_hand = ("exec", "get_workspace_in_bytes")

    data = Input((*NUMERIC, BOOL), "*S", "The elements.")
    mask = Input((*NUMERIC, BOOL), "*S", "What is tested.")
    values = Output("data", "data.count", "The elements that are taken, in order.", valid="count")
    indices = Output(INT32, "data.count", "Their places in the flattened data.", valid="count")
    mode = Scalar(CondTakeMode, "The test.", default=CondTakeMode.EQ)
    val = WideFloat(
        "What the mask is compared with. For a float mask it is first rounded to that type.", default=0.0
    )
    eps = Scalar(float, "The tolerance of EQ and NEQ for a float mask.", default=1e-6)
    vendor = Vendor(
        real="`val` is a float32, which is converted to the type of an integer or bool mask, so 0.5 equals 0. "
        "Infinity does not equal itself.",
        right="Such a mask is compared with the number as it was given, and infinity equals itself.",
    )
    count = HostCount("The number of elements taken.")

    input_checks = (
        Ndims("data mask"),
        InEnum(),
        Need("eps > 0"),
        Need("abs(val) <= 2**31", when="vendor and mask.dtype in (INT32, INT16, INT8, UINT8)"),
        Countable("data"),
    )
    checks = (Dtypes(), Shapes(), Contiguous(), DoneIfEmpty("data"), Pointers())
    example = {"mode": CondTakeMode.GT, "val": 0.6}
    only_moves = True
    flops = "8 * data.count"
    worst_flops = flops
    differences = (
        "A `val` outside the range of an integer mask's type is compared as it is, and does not wrap.",
    )
