"""Conversion between element types."""

from mlupool_proto.declare import (
    Contiguous,
    DoneIfEmpty,
    Dtypes,
    Input,
    Option,
    Output,
    Pointers,
    Shapes,
    Vendor,
)
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.quantisation import valid_quantisation
from mlupool_proto.libraries.megdnn.types import NUMERIC, scale_of, zero_point_of
from mlupool_proto.types.dtypes import BOOL, HALF
from mlupool_proto.types.enums import DataType


class TypeCvt(MegDnnOperator):
    """Converts each element to another type.

    Integers wrap. Floats become integers by truncation, which is undefined out of range. Anything but zero is
    true. Ties round away from zero for half, as on MegDNN's CPU back ends, and to even for bfloat16.

    Quantised values pass through their real value in float32. Quantising rounds ties away from zero, and saturates.
    """

    names = ("TypeCvtForward", "TypeCvt")

    src = Input((*NUMERIC, BOOL), "*S", "The elements, with any strides.")
    dst = Output((*NUMERIC, BOOL), "*S", "The same in the new type.")
    dst_dtype = Option(DataType, "The new type.")
    src_scale = scale_of("src")
    src_zero_point = zero_point_of("src")
    dst_scale = scale_of("dst")
    dst_zero_point = zero_point_of("dst")
    vendor = Vendor(
        real="Where src or dst is quantised, an int32 above 2^24 loses digits in float32.",
        right="From integers to int32, such a number is converted in double.",
    )

    checks = (
        Ndims(),
        Dtypes(),
        Shapes(),
        *valid_quantisation("src"),
        *valid_quantisation("dst"),
        Contiguous("dst"),
        DoneIfEmpty(),
        Pointers(),
    )
    in_place = ("src",)
    example = {"dst_dtype": HALF}
    flops = "4 * dst.count"
    worst_flops = flops
