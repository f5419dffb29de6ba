"""Packs many tensors into one vector."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Deduced,
    DoneIfEmpty,
    Dtypes,
    Input,
    Inputs,
    Need,
    Option,
    Output,
    Pointers,
    Scalar,
    Shapes,
)
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import NUMERIC
from mlupool_proto.types.dtypes import INT32


class ParamPackConcat(MegDnnOperator):
    """Flattens each tensor into its own stretch of one vector, and zeroes the gaps before them."""

    deducible = False

    srcs = Inputs(NUMERIC, "*_", "The parts.")
    offsets = Input(INT32, "P", "Where each part begins and ends in dst, in elements and in rising order.")
    dst = Output("srcs[0]", "L", "The vector.")
    clears_tail = Scalar(bool, "Whether to zero what follows the last part, which MegDNN leaves.", fixed=True)
    length = Option(int, "The length of the result.", default=Deduced("sum(one.count for one in srcs)"))

    deduce = {"L": "length"}
    checks = (
        Ndims(),
        Dtypes(),
        Shapes(),
        Need("P == 2 * len(srcs)", "each part has a beginning and an end"),
        Need("sum(one.count for one in srcs) <= L", "the parts must fit"),
        Contiguous(),
        Countable("dst"),
        DoneIfEmpty("dst"),
        Pointers(),
    )
    example = {
        "N": 1024,
        "P": 8,
        "srcs_shapes": "[(N,)] * (P // 2)",
        "offsets": "[(end + 1) // 2 * N for end in range(P)]",
    }
    only_moves = True
    flops = "dst.count + 1000 * len(srcs)"
    worst_flops = "dst.count + 3000 * len(srcs)"
    differences = (
        "`srcs` is the list of tensors, and not a host array of their addresses.",
        "Offsets that do not rise, leave dst or do not match a part's size are a fault.",
    )
