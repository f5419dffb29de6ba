"""Comparisons with zero, which give 1 or 0 in bf16."""

from mlupool_proto.declare import InEnum, Input, Output, Scalar, Vendor
from mlupool_proto.libraries.cvimath.enums import CvmMaskType
from mlupool_proto.libraries.cvimath.operators import CvimathOperator, Format, Scratch, Table
from mlupool_proto.types.dtypes import BFLOAT16

_ONLY_ZERO = (
    "Only 0 and -0 are zero: they read the table's first entry, and all else its second. By the vendor's source the "
    "chip would also take 1/2, 1/8 and so on for zero, which is not what the header says."
)


class _Mask(CvimathOperator):
    example = {"tl_ifmap": "random.integers(-2, 3, shape)"}
    flops = "8 * tl_ifmap.count"
    worst_flops = flops


class Emit0Idx(_Mask):
    """Marks the elements that are zero."""

    python_name = "emit_0_idx"

    tl_ifmap = Input(BFLOAT16, "*S", "The numbers.")
    tl_buf = Scratch()
    tbl_answer = Table("cvm_gen_0_tbl")
    tl_ofmap_bf16 = Output(BFLOAT16, "*S", "The mask.")
    fmt = Format()

    differences = (_ONLY_ZERO,)


class _BySign(_Mask):
    tl_ifmap = Input(BFLOAT16, "*S", "The numbers.")
    tl_buf = Scratch()
    tl_pos_neg_buf = Table("cvm_pos_neg_tbl")
    tl_ofmap_bf16 = Output(BFLOAT16, "*S", "The mask.")
    fmt = Format()


class EmitNegIdx(_BySign):
    """Marks the elements whose sign bit is set."""


class EmitPosIdx(_BySign):
    """Marks the elements whose sign bit is clear."""

    documented = ("0 gives 1, as the header's summary and the source say. The header's example has 0.",)


class Emit01RevertInput(_Mask):
    """Swaps the zeros and ones of a mask."""

    python_name = "emit_0_1_revert_input"

    tl_ifmap = Input(BFLOAT16, "*S", "The mask.")
    tl_buf = Scratch()
    tl_ofmap_bf16 = Output(BFLOAT16, "*S", "B(|x - 1|).")
    fmt = Format()

    in_place = ("tl_ifmap",)
    example = {"tl_ifmap": "random.integers(2, size=shape)"}


class EmitMask(_Mask):
    """Marks the elements that compare with zero in a given way."""

    tl_ifmap = Input(BFLOAT16, "*S", "The numbers.")
    tl_buf = Scratch()
    tl_buf2 = Scratch(only_if="mask in (CvmMaskType.CVM_MASK_TYPE_GT_0, CvmMaskType.CVM_MASK_TYPE_LE_0)")
    tl_buf3 = Scratch(only_if="mask == CvmMaskType.CVM_MASK_TYPE_GT_0")
    tl_pos_neg_table = Table("cvm_pos_neg_tbl")
    tl_0_idx_table = Table("cvm_gen_0_tbl")
    tl_ofmap_bf16 = Output(BFLOAT16, "*S", "The mask.")
    fmt = Format()
    mask = Scalar(CvmMaskType, "The comparison.")
    vendor = Vendor(
        real="-0 is below 0 and also equal to it, and NaN is above or below 0 by its sign bit.",
        right="-0 is 0, and NaN passes no comparison.",
    )

    input_checks = (InEnum("mask"),)
    example = {**_Mask.example, "mask": CvmMaskType.CVM_MASK_TYPE_GT_0}
    flops = "16 * tl_ifmap.count"
    worst_flops = flops
    documented = ("It is made of the tests of the sign bit and of zero.",)
    differences = (_ONLY_ZERO, "-0 <= 0 gives 1, where the source adds the two tests and would give 2.")
