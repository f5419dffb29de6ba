"""Functions of each channel's plane, in bf16 or in bytes."""

from mlupool_proto.declare import Contiguous, DoneIfEmpty, Dtypes, Input, Need, Output, Pointers, Shapes
from mlupool_proto.libraries.cvimath.operators import INT8, UINT8, CvimathOperator, signed_overflow
from mlupool_proto.types.dtypes import BFLOAT16
from mlupool_proto.types.tensors import TensorSpec

_TYPES = (BFLOAT16, INT8, UINT8)


class ReduceHwMul(CvimathOperator):
    """Multiplies all the elements of each channel."""

    mp_tl_mulsum = Input(_TYPES, "1 C H W", "The factors.")
    product = Output("mp_tl_mulsum", "1 C 1 1", "The products, with any strides.")
    vendor = signed_overflow()

    is_regular = False
    checks = (
        Dtypes(),
        Shapes(),
        Contiguous("mp_tl_mulsum"),
        Need("H * W > 0"),
        DoneIfEmpty(),
        Need("not product.crowded"),
        Pointers(),
    )
    in_place = ("mp_tl_mulsum",)
    flops = "8 * mp_tl_mulsum.count + 64 * C"
    worst_flops = flops
    documented = (
        "Each round multiplies the first half by the second, and rounds or saturates to the type. An odd count "
        "leaves the first element out of that round.",
    )
    differences = (
        "The C function leaves each product in its channel's first element, and destroys the others.",
    )

    @staticmethod
    def works_in_place(input: TensorSpec, output: TensorSpec) -> bool:
        return input.strides[1] == output.strides[1]


class Upsample2d(CvimathOperator):
    """Enlarges each pixel to a block of the weight's size."""

    context = "ctx"

    tl_input = Input(_TYPES, "N C H W", "The images.")
    tl_weight = Input(
        {"tl_input.dtype == BFLOAT16": BFLOAT16, "else": (INT8, UINT8)},
        "1 C SH SW",
        "All 1, for plain copies.",
    )
    tl_output = Output("tl_input", "N C H*SH W*SW", "The enlarged images.")
    vendor = signed_overflow()

    input_checks = (Shapes("tl_input tl_weight"), Need("SH * SW > 0"))
    example = {"SH": 2, "SW": 2, "tl_weight": "1"}
    flops = "8 * tl_output.count"
    # Each row has a cost of its own.
    worst_flops = f"{flops} + 40 * N * C * H * SH"
    inferred = (
        "As in a convolution, a block is the pixel times the weight turned by half a turn, rounded or saturated.",
    )
