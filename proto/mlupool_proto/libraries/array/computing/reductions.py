"""Functions of whole axes."""

from enum import IntEnum
from functools import cache
from math import prod

import numpy as np

from mlupool_proto.declare import (
    Deduced,
    DoneIfEmpty,
    Dtypes,
    InEnum,
    Input,
    Ints,
    Need,
    Output,
    Pointers,
    Scalar,
    term,
)
from mlupool_proto.libraries.array.operators import WELL_FORMED, ArrayOperator, Defined
from mlupool_proto.libraries.array.shapes import axes_among, recent
from mlupool_proto.libraries.array.types import REALS, Typed, result_type
from mlupool_proto.types.dtypes import INT32
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import Shape


@term
class Reduction(IntEnum):
    """The function that Reduce applies, by its name in NumPy."""

    SUM = 0
    MEAN = 1
    MIN = 2
    MAX = 3
    ARGMIN = 4
    ARGMAX = 5
    ANY = 6
    ALL = 7


SEARCHES = (Reduction.ARGMIN, Reduction.ARGMAX)
_NEED_AN_ELEMENT = (Reduction.MIN, Reduction.MAX, *SEARCHES)


@term
@cache
def reduced(mode: int, dtype: int) -> Typed:
    name = Reduction(mode).name.lower()
    return result_type(name, lambda one: getattr(np.ones(1, one), name)().dtype, dtype)


@term
@recent
def reduced_shape(mode: int, dims: Shape, axes: tuple[int, ...], keepdims: bool) -> Shape:
    axes = axes_among(axes, len(dims))
    if mode in _NEED_AN_ELEMENT:
        length, name = prod([dims[axis] for axis in axes]), Reduction(mode).name.lower()
        if not length:
            raise Refused(
                f"x has shape {dims}, so there is no element along the axes {axes} to find the {name} of"
            )
        if length >= 2**31 and mode in SEARCHES:
            raise Refused(f"the axes {axes} have {length} elements, but {name} takes fewer than 2^31")
    return tuple([1 if axis in axes else n for axis, n in enumerate(dims) if keepdims or axis not in axes])


class Reduce(ArrayOperator):
    """Reduces any of the axes.

    NaN is both the least and the greatest element. ARGMIN and ARGMAX give the first place of theirs, counted over
    the reduced axes as if they were flattened. Of no elements, the sum is 0 and the mean is NaN.
    """

    x = Input(REALS, "*S", "The elements.")
    result = Output(
        "reduced(mode, x.dtype)",
        "*reduced_shape(mode,S,axes,keepdims)",
        "The function's values.",
        blank="inf - inf if mode == Reduction.MEAN else mode == Reduction.ALL",
    )
    mode = Scalar(Reduction, "The function.", default=Reduction.SUM)
    axes = Ints(
        "The axes to reduce. A negative one counts from the end.", default=Deduced("tuple(range(x.rank))")
    )
    keepdims = Scalar(bool, "Whether the result keeps those axes, with extent 1.", default=False)

    input_checks = (
        InEnum(),
        Dtypes("x"),
        Defined(
            "reduced_shape(mode, x.dims, axes, keepdims)",
            "distinct axes of x, which have an element unless the function needs none",
        ),
    )
    checks = (*WELL_FORMED, DoneIfEmpty("x"), Pointers())
    example = {"axes": -1}
    flops = "x.count"
    worst_flops = "8 * x.count + 40 * result.count"


class Argsort(ArrayOperator):
    """Gives the indices that sort an axis in rising order. Equal elements keep their order, and NaN comes last."""

    x = Input(REALS, "*S", "The elements.")
    result = Output(INT32, "*S", "The indices.")
    axis = Scalar(int, "The axis. A negative one counts from the end.", default=-1)

    input_checks = (Need("-x.rank <= axis < x.rank"), Need("x.dims[axis] < 2**31"))
    flops = "16 * x.count"
    worst_flops = "100 * x.count"
