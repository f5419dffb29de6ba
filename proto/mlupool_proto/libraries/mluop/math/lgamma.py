"""The logarithm of the gamma function."""

from mlupool_proto.declare import Input, Operator, Output
from mlupool_proto.libraries.mluop.math.elementwise import ANY_STRIDES, CROWDED
from mlupool_proto.types.dtypes import FLOATS


class Lgamma(Operator):
    """Takes the natural logarithm of the magnitude of each element's gamma function. Any strides work.

    The result is +inf at 0, at the negative integers and at both infinities.
    """

    x = Input(FLOATS, "*S", "The numbers.")
    y = Output("x", "*S", "log |gamma(x)|.")

    checks = ANY_STRIDES
    in_place = ("x",)
    flops = "60 * x.count"
    worst_flops = flops
    differences = (CROWDED,)
