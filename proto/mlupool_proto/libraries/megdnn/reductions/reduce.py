"""Sums, products and extremes along an axis."""

from enum import IntEnum

from mlupool_proto.declare import (
    Contiguous,
    Deduced,
    DoneIfEmpty,
    Dtypes,
    InEnum,
    Input,
    Need,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Vendor,
    term,
)
from mlupool_proto.libraries.megdnn.axes import HAS_AXIS, NO_AXIS
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator
from mlupool_proto.libraries.megdnn.quantisation import valid_quantisation
from mlupool_proto.libraries.megdnn.types import NUMERIC, scale_of, zero_point_of
from mlupool_proto.types.dtypes import FLOAT, HALF, INT32


@term
class ReduceMode(IntEnum):
    """How Reduce combines elements."""

    SUM = 0
    SUM_SQR = 1
    PRODUCT = 2
    MIN = 3
    MAX = 4
    MEAN = 5


@term
class ReduceDataType(IntEnum):
    """The types in which Reduce takes (I), returns (O) and computes (C)."""

    DEFAULT = 0
    FLOAT_IO16xC32 = 1
    FLOAT_O32xC32 = 2
    FLOAT_O16xC32 = 3
    QUINT_I8xO32 = 4
    QINT_I8xO32 = 5


def _is(*names: str) -> str:
    return " or ".join(f"data_type == ReduceDataType.{name}" for name in names)


_SCALE = Deduced(f"0 if {_is('FLOAT_O32xC32')} else src_scale")
_ZERO_POINT = Deduced(f"src_zero_point if {_is('DEFAULT')} else 0")


class Reduce(MegDnnOperator):
    """Combines the elements along an axis, which stays with length 1.

    With DEFAULT, integer sums and products wrap, and an integer MEAN truncates. FLOAT_O32xC32 takes any type.
    The two quantised data types give int32 with the input's scale, and their MEAN rounds.
    """

    names = ("ReduceForward", "Reduce")

    src = Input(NUMERIC, "*S", "The elements.")
    dst = Output(
        {_is("DEFAULT"): "src", _is("FLOAT_O32xC32"): FLOAT, _is("FLOAT_O16xC32"): HALF, "else": INT32},
        "*collapsed(src,axis)",
        "The results.",
    )
    mode = Scalar(ReduceMode, "How to combine them.", default=ReduceMode.SUM)
    axis = Scalar(int, "The axis, which must be set.", default=NO_AXIS)
    data_type = Scalar(ReduceDataType, "The types of src and dst.", default=ReduceDataType.DEFAULT)
    src_scale = scale_of("src")
    src_zero_point = zero_point_of("src")
    dst_scale = scale_of("dst", _SCALE)
    dst_zero_point = zero_point_of("dst", _ZERO_POINT)
    vendor = Vendor(
        real="An integer MEAN divides a sum that has wrapped, so that of int8 100 and 100 is -28. "
        "A quantised SUM_SQR or PRODUCT passes through float32, so an int32 above 2^24 loses digits.",
        right="MEAN divides the exact sum, and those two are computed in double.",
    )

    input_checks = (
        *HAS_AXIS,
        InEnum(),
        *valid_quantisation("src"),
        Need("data_type != ReduceDataType.FLOAT_IO16xC32", "MegDNN has withdrawn it"),
        Need("src.dtype in (FLOAT, HALF, BFLOAT16)", "FLOAT_O16xC32 takes floats", when=_is("FLOAT_O16xC32")),
        Need("src.dtype == UINT8 and src_scale > 0", "for QUINT_I8xO32", when=_is("QUINT_I8xO32")),
        Need("src.dtype == INT8 and src_scale > 0", "for QINT_I8xO32", when=_is("QINT_I8xO32")),
        Need(
            "mode not in (ReduceMode.SUM_SQR, ReduceMode.PRODUCT)",
            "for a quantised type these need another data_type",
            when=f"src_scale and {_is('DEFAULT')}",
        ),
    )
    checks = (
        Dtypes(),
        Shapes(),
        Need(f"dst_scale == ({_SCALE})"),
        Need(f"dst_zero_point == ({_ZERO_POINT})"),
        Contiguous(),
        DoneIfEmpty("dst"),
        Need("src.count > 0", "the axis must not be empty"),
        Pointers(),
    )
    example = {"axis": 1}
    flops = "src.count"
    worst_flops = "2 * src.count + 100 * dst.count"
    differences = (
        "Floats are combined in double, so a half sum overflows only if its result does.",
        "MIN and MAX are NaN if any element is. In MegDNN of the header's date, that depends on its position.",
    )
