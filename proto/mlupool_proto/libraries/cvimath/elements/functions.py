"""Functions that the chip computes from tables."""

from mlupool_proto.declare import Input, Need, Output, Scalar, Vendor
from mlupool_proto.libraries.cvimath.operators import CvimathOperator, Format, Scratch, Table
from mlupool_proto.types.dtypes import BFLOAT16

_BY_PARTS = "The result is B(tbl_answer[exponent] * tbl_answer_mantissa[low byte])."
_OUT_OF_RANGE = (
    "The tables cover magnitudes from 2^-62 to below 2^65. A smaller one takes the exponent entry of zero, and a "
    "larger one, infinity or NaN takes the last."
)
_BEYOND_THE_TABLES = (
    "Only magnitudes from 2^-62 to below 2^64 use the tables. The others give the IEEE result"
)
_SIGNED = "random.normal(0, 2, shape)"


class EmitSqrt(CvimathOperator):
    """Takes the square root of each element."""

    tl_ifmap = Input(BFLOAT16, "*S", "The numbers.")
    tl_buf = Scratch()
    tbl_answer = Table("cvm_gen_sqrt")
    tbl_answer_mantissa = Table("cvm_gen_sqrt_mantissa")
    tl_ofmap_bf16 = Output(BFLOAT16, "*S", "Their roots.")
    vendor = Vendor(
        real="Every number uses the tables. A negative one reads an entry that no generator writes, by default 0.",
        right=f"{_BEYOND_THE_TABLES}, as do negative numbers.",
    )

    flops = "8 * tl_ifmap.count"
    worst_flops = flops
    documented = (_BY_PARTS,)
    inferred = (_OUT_OF_RANGE,)


class EmitReciprocal(CvimathOperator):
    """Takes one over each element."""

    tl_ifmap = Input(BFLOAT16, "*S", "The numbers.")
    tl_buf = Scratch()
    tbl_answer = Table("cvm_gen_reciprocal")
    tbl_answer_mantissa = Table("cvm_gen_reciprocal_mantissa")
    tl_ofmap_bf16 = Output(BFLOAT16, "*S", "Their reciprocals.")
    vendor = Vendor(
        real="Every number uses the tables. Either zero gives the largest finite value, as a disabled test of the "
        "vendor's has it.",
        right=f"{_BEYOND_THE_TABLES}.",
    )

    flops = "8 * tl_ifmap.count"
    worst_flops = flops
    documented = (_BY_PARTS,)
    inferred = (_OUT_OF_RANGE,)


class EmitSigmoid(CvimathOperator):
    """Takes the logistic function of each element, by interpolation between 256 points."""

    tl_ifmap = Input(BFLOAT16, "*S", "The numbers.")
    tl_buf = Scratch()
    tl_table_answer = Table("cvm_sigmoid_tbl's values from -128 / scale to 128 / scale")
    tl_table_answer_slope = Table("cvm_sigmoid_tbl's slopes over that range")
    tl_ofmap_bf16 = Output(BFLOAT16, "*S", "The results.")
    scale = Scalar(float, "The points in one unit, as cvm_sigmoid_scale gives them.", default=16.0)
    vendor = Vendor(
        real="Outside the tables' range it extrapolates, and so can leave [0, 1].",
        right="There the function is computed without the tables.",
    )

    input_checks = (Need("0 < scale < 2**127"),)
    example = {"tl_ifmap": _SIGNED}
    flops = "16 * tl_ifmap.count"
    worst_flops = flops
    documented = (
        "With v = B(x * B(scale)), and k its whole part limited to int8, the result is "
        "B(value[k] + B(v - k) * slope[k]).",
    )
    differences = ("The chip destroys `tl_ifmap`, though the header does not say so.",)


class AtanEmit(CvimathOperator):
    """Takes the arctangent of each element, in radians."""

    tl_ifmap = Input(BFLOAT16, "*S", "The numbers.")
    tl_buf = Scratch()
    tl_buf2 = Scratch()
    tl_buf3 = Scratch()
    tl_y0_buf = Table("cvm_atan_y0")
    tl_slope_buf = Table("cvm_atan_slope")
    tl_invert_buf = Table("cvm_atan_s_01")
    tl_pos_neg_buf = Table("cvm_pos_neg_tbl")
    tl_table_answer = Table("cvm_gen_reciprocal")
    tl_table_answer_mantissa = Table("cvm_gen_reciprocal_mantissa")
    tl_ofmap_bf16 = Output(BFLOAT16, "*S", "The angles.")
    fmt = Format()
    vendor = Vendor(real="NaN gives an angle.", right="NaN gives NaN.")

    example = {"tl_ifmap": _SIGNED}
    flops = "48 * tl_ifmap.count"
    worst_flops = flops
    documented = (
        "With v = 100 * min(|x|, 1 / |x|), k the whole number nearest B(v) and d = B(B(v - k) * slope[k]), the "
        "magnitude is B(y0[k + 102] + d) if |x| < 1, and otherwise B(y0[k] - d).",
    )
    inferred = (_OUT_OF_RANGE,)


class _Atan2(CvimathOperator):
    y = Input(BFLOAT16, "*S", "The ordinates.")
    x = Input(BFLOAT16, "*S", "The abscissas.")
    tl_buf = Scratch("x")
    tl_buf2 = Scratch("x")
    tl_buf3 = Scratch("x")
    tl_y0_buf = Table("cvm_atan_y0 for radians, or of cvm_atan_fast_degree_y0 for degrees")
    tl_invert_buf = Table("cvm_atan_s_01")
    tl_pos_neg_buf = Table("cvm_pos_neg_tbl")
    tl_table_answer = Table("cvm_gen_reciprocal")
    tl_table_answer_mantissa = Table("cvm_gen_reciprocal_mantissa")
    tl_ofmap_bf16 = Output(BFLOAT16, "*S", "The angles.")
    fmt = Format()
    vendor = Vendor(
        real="Every point uses the tables, and a negative y / x that overflows becomes positive.",
        right="Unless both coordinates are 0 or have magnitudes from 2^-62 to below 2^64, the angle is computed "
        "without the tables.",
    )

    is_void = True
    example = {"y": _SIGNED, "x": _SIGNED}
    flops = "64 * x.count"
    worst_flops = flops
    documented = (
        "It takes the arctangent of B(y * (1 / x)) as AtanEmit does, but with no slope.",
        "With H half a turn, and s = -1 if y < 0 and otherwise 1: x < 0 adds s * H, and x = 0 gives s * H / 2. "
        "y = 0 gives H if x < 0, and otherwise 0.",
    )
    inferred = (_OUT_OF_RANGE, "-0 counts as 0.")


class Atan2MergeEmit(_Atan2):
    """Takes the angle of each point (x, y), in radians."""


class Atan2FastDegreeEmit(_Atan2):
    """Takes the angle of each point (x, y), in degrees."""
