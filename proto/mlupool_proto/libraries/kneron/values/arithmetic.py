"""Element-wise arithmetic."""

from mlupool_proto.declare import Input, Need, Output, Scalar
from mlupool_proto.libraries.kneron.operators import KneronOperator
from mlupool_proto.types.dtypes import FLOAT


class Invsqrt(KneronOperator):
    """Takes one over the square root of each element."""

    x = Input(FLOAT, "*S", "The numbers.")
    y = Output(FLOAT, "*S", "Their inverse square roots.")

    in_place = ("x",)
    flops = "4 * x.count"
    worst_flops = flops
    documented = (
        "A draft of Kneron's operator page lists an inverse square root, as a rewrite of division.",
    )
    inferred = ("There is no epsilon: 0 gives infinity, and a negative number NaN.",)


class Scale(KneronOperator):
    """Multiplies by one factor, or by one for each index along an axis, and may add a bias."""

    x = Input(FLOAT, "*S", "The numbers.")
    scale = Input(FLOAT, "*F", "One factor, or a vector of them along `axis`.")
    bias = Input(FLOAT, "*F", "What to add after multiplying.", optional=True)
    y = Output(FLOAT, "*S", "x * scale + bias.")
    axis = Scalar(int, "The axis of a vector of factors. A negative one counts from the end.", default=1)

    input_checks = (
        Need("-x.rank <= axis < x.rank", when="scale.count != 1"),
        Need("scale.dims == (x.dims[axis],)", when="scale.count != 1"),
    )
    in_place = ("x",)
    example = {"F": "(S[1],)", "bias": None}
    flops = "2 * x.count"
    worst_flops = flops
    documented = ("A draft of Kneron's operator page rewrites ReduceMean as ReduceSum and then KneronScale.",)
    inferred = (
        "The attributes have no factor, so it is a second input.",
        "The optional bias and the default axis are those of Caffe's Scale layer.",
    )
