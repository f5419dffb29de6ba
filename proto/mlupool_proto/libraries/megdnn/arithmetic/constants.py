"""Element-wise arithmetic whose constants are settings."""

from mlupool_proto.declare import (
    Contiguous,
    DoneIfEmpty,
    Dtypes,
    Input,
    Need,
    Output,
    Overwrites,
    Pointers,
    Scalar,
    Shapes,
    WideFloat,
    term,
)
from mlupool_proto.libraries.megdnn.operators import Apart, MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import FLOATS, NUMERIC, exact_integers
from mlupool_proto.types.tensors import TensorSpec


@term
def stretches_to(part: TensorSpec, whole: TensorSpec) -> bool:
    pairs = zip(reversed(part.dims), reversed(whole.dims), strict=False)
    return part.rank <= whole.rank and all(extent in (1, wanted) for extent, wanted in pairs)


class PowC(MegDnnOperator):
    """Raises each element to a constant power.

    An exponent within float32's epsilon of an integer counts as that integer, so negative bases work.
    """

    src = Input(FLOATS, "*S", "The bases, with any strides.")
    dst = Output("src", "*S", "The powers.")
    exp = Scalar(float, "The exponent.", default=0.0)

    checks = (Ndims(), Dtypes(), Shapes(), Contiguous("dst"), DoneIfEmpty(), Pointers())
    in_place = ("src",)
    example = {"exp": 2.0}
    flops = "dst.count"
    worst_flops = "40 * dst.count"


class AddUpdate(MegDnnOperator):
    """Sets dst to alpha * dst + beta * delta + bias."""

    names = ("AddUpdateForward", "AddUpdate")

    dst = Input(NUMERIC, "*S", "What is updated, with any strides.")
    delta = Input("dst", "*S2", "What is added, with any strides. It broadcasts to the shape of dst.")
    updated = Overwrites("dst", "The sum.")
    alpha = WideFloat("Multiplies dst.", default=1.0)
    beta = WideFloat("Multiplies delta.", default=1.0)
    bias = WideFloat("Is added to each element.", default=0.0)
    vendor = exact_integers("alpha, beta and bias")

    checks = (
        Ndims("dst delta"),
        Dtypes("dst delta"),
        Need("stretches_to(delta, dst)", "delta must broadcast to the shape of dst"),
        Need(
            "alpha % 1 == beta % 1 == bias % 1 == 0",
            "integer tensors need whole numbers",
            when="dst.dtype not in (FLOAT, HALF, BFLOAT16)",
        ),
        DoneIfEmpty("dst"),
        Apart("dst"),
        Pointers(),
    )
    example = {"S2": "S"}
    in_place = ("delta",)
    flops = "4 * dst.count"
    worst_flops = flops
