"""Indexing by masks, where the data decides the result's length."""

from mlupool_proto.declare import Countable, DoneIfEmpty, HostCount, Input, Need, Output, Pointers, Scalar
from mlupool_proto.libraries.array.operators import WELL_FORMED, ArrayOperator
from mlupool_proto.libraries.array.types import EVERY_TYPE
from mlupool_proto.types.dtypes import BOOL, INT32

_CHECKS = (*WELL_FORMED, Countable("mask"), DoneIfEmpty("mask"), Pointers())


class Mask(ArrayOperator):
    """Gives `x[mask]`: the entries of the leading axes where a mask is true, along one axis."""

    x = Input(EVERY_TYPE, "*S", "The array.")
    mask = Input(BOOL, "*M", "Has the shape of one or more leading axes of x.")
    result = Output("x", "mask.count *S[mask.rank:]", "The entries, in order.", valid="count")
    count = HostCount("The number of entries.")

    input_checks = (
        Need("x.dims[:mask.rank] == mask.dims", "a mask has the shape of the axes that it indexes"),
    )
    checks = _CHECKS
    example = {"M": "S[:1]"}
    only_moves = True
    flops = "mask.count"
    worst_flops = "8 * mask.count"


class Argwhere(ArrayOperator):
    """Finds where a mask is true. Each column of the result can then index an axis, with Index."""

    mask = Input(BOOL, "*M", "The mask.")
    x = Input(
        EVERY_TYPE, "*S", "The array that will be indexed, to check the mask's shape against.", optional=True
    )
    result = Output(
        INT32, "mask.count mask.rank", "The indices of each true element, in order.", valid="count"
    )
    axis = Scalar(int, "The first axis of x that the mask stands for.", default=0)
    count = HostCount("The number of true elements.")

    input_checks = (
        Need("mask.rank > 0"),
        Need("volume(x) < 2**48", "no device holds a larger array", when="x"),
        Need(
            "x.dims[axis:][:mask.rank] == mask.dims",
            "a mask has the shape of the axes that it indexes",
            when="x",
        ),
    )
    checks = _CHECKS
    flops = "result.count"
    worst_flops = "40 * result.count"
