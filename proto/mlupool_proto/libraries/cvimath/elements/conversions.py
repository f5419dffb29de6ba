"""Conversions between float32 and bf16, which the chip makes by moving half of each float."""

from mlupool_proto.declare import DoneIfEmpty, Dtypes, Input, Need, Output, Pointers, Shapes
from mlupool_proto.libraries.cvimath.operators import CvimathOperator, Format
from mlupool_proto.types.dtypes import BFLOAT16, FLOAT


class S2sFp32Bf16(CvimathOperator):
    """Keeps the upper 16 bits of each float. It does not round."""

    gaddr_fp32 = Input(FLOAT, "*S", "The floats.", desc="fp32_shape")
    gaddr_bf16 = Output(BFLOAT16, "*S", "Their upper halves.", desc="bf16_shape")
    fmt = Format()

    is_regular = False
    overflow_bits = None
    flops = "gaddr_fp32.count"
    worst_flops = flops
    differences = (
        "These shapes count elements. The C function's both have a w of twice the number of floats.",
    )


class Bf16Fp32(CvimathOperator):
    """Widens bf16 to float32, which is exact."""

    tg_bf16 = Input(BFLOAT16, "*S", "The numbers, with any strides.")
    tg_fp32 = Output(FLOAT, "*S", "The same numbers.")

    is_regular = False
    checks = (Dtypes(), Shapes(), DoneIfEmpty(), Need("not tg_fp32.crowded"), Pointers())
    overflow_bits = None
    flops = "tg_bf16.count"
    worst_flops = flops
    differences = ("The C function's `tg_fp32` is declared as bf16, with twice the w.",)
