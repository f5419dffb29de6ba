"""The indices of the greatest and the least elements along an axis."""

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
    Vendor,
)
from mlupool_proto.libraries.megdnn.axes import HAS_AXIS
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator
from mlupool_proto.libraries.megdnn.types import NUMERIC
from mlupool_proto.types.dtypes import INT32


class Argmax(MegDnnOperator):
    """Finds the first of the largest elements along an axis.

    NaN never wins, and nothing but NaN gives 0.
    """

    names = ("ArgmaxForward", "Argmax")

    src = Input(NUMERIC, "*S", "The elements.")
    dst = Output(INT32, "*collapsed(src,axis)", "The indices along the axis.")
    axis = Scalar(int, "The axis, which stays with length 1.", default=0)
    vendor = Vendor(
        real="Elements are compared as float32, so integers above 2^24 can tie.",
        right="Integers are compared exactly.",
    )

    input_checks = HAS_AXIS
    checks = (Dtypes(), Shapes(), Contiguous(), DoneIfEmpty("dst"), Need("0 < S[axis] <= 2**31"), Pointers())
    flops = "src.count"
    worst_flops = "10 * src.count + 100 * dst.count"


class Argmin(Argmax):
    """Finds the first of the smallest elements along an axis. It compares them as Argmax does."""

    names = ("ArgminForward", "Argmin")
