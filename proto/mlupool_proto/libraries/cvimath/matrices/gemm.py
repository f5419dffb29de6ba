"""The matrix product."""

from mlupool_proto.declare import (
    Contiguous,
    DoneIfEmpty,
    Dtypes,
    Input,
    Need,
    Output,
    Pointers,
    Scalar,
    Shapes,
)
from mlupool_proto.libraries.cvimath.operators import INT8, UINT8, CvimathOperator, signed_overflow
from mlupool_proto.types.dtypes import BFLOAT16, INT32, UINT32


class Gemm(CvimathOperator):
    """Multiplies two matrices of bf16 or of bytes."""

    lhs_gaddr = Input((BFLOAT16, INT8, UINT8), "M K", "The left matrix.")
    rhs_gaddr = Input("lhs_gaddr", "K N", "The right matrix.")
    dest_gaddr = Output(
        {
            "lhs_gaddr.dtype == BFLOAT16": BFLOAT16,
            "planes": UINT8,
            "lhs_gaddr.dtype == INT8": INT32,
            "else": UINT32,
        },
        {"planes": "4 M N", "else": "M N"},
        "The product.",
    )
    planes = Scalar(
        bool, "Splits 32-bit sums into planes of bytes, lowest first, as the C function does.", default=False
    )
    vendor = signed_overflow()

    is_regular = False
    input_checks = (Need("lhs_gaddr.dtype != BFLOAT16", "only sums of bytes have planes", when="planes"),)
    checks = (Dtypes(), Shapes(), Contiguous(), DoneIfEmpty("dest_gaddr"), Pointers())
    on_matrix_unit = True
    example = {"M": 64, "K": 64, "N": 64}
    flops = "M * N * (2 * K + 1)"
    # The kernel pads the operands to whole tiles.
    worst_flops = f"{flops} + (M + 6) * (N + 64) * (K + 4) // 8"
    documented = ("Sums of bytes are exact in 32 bits. bf16 is summed in float32, and rounded once.",)
    inferred = ("Sums of bytes wrap around. Magnitudes below 2^-126 may count as zero.",)
    differences = ("The chip slices a product that is too large for it. Here there is always one slice.",)
