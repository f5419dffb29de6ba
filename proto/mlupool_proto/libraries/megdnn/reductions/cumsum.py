"""Running sums."""

from mlupool_proto.declare import Contiguous, DoneIfEmpty, Dtypes, Input, Output, Pointers, Scalar, Shapes
from mlupool_proto.libraries.megdnn.axes import HAS_AXIS, NO_AXIS
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator
from mlupool_proto.libraries.megdnn.types import NUMERIC


class Cumsum(MegDnnOperator):
    """Gives each place along an axis the sum of the elements before it. Integers wrap."""

    names = ("CumsumForward", "Cumsum")

    src = Input(NUMERIC, "*S", "The elements.")
    dst = Output("src", "*S", "The sums.")
    axis = Scalar(int, "The axis, which must be set.", default=NO_AXIS)
    exclusive = Scalar(bool, "Whether a sum leaves out the element at its own place.", default=True)
    reverse = Scalar(bool, "Whether the sums start from the end.", default=False)

    checks = (*HAS_AXIS, Dtypes(), Shapes(), Contiguous(), DoneIfEmpty(), Pointers())
    example = {"axis": 1}
    flops = "src.count"
    worst_flops = "20 * src.count"
    differences = ("Floats are added in double, and each sum is rounded from that.",)
