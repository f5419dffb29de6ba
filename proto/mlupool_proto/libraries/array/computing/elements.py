"""Functions of corresponding elements. Their inputs broadcast, and may differ in type."""

from enum import IntEnum
from functools import cache

import numpy as np

from mlupool_proto.declare import Dtypes, InEnum, Input, Need, Option, Output, Scalar, term
from mlupool_proto.libraries.array.operators import ArrayOperator, Defined
from mlupool_proto.libraries.array.types import NUMBERS, Typed, result_type
from mlupool_proto.types.dtypes import BOOL, HALF
from mlupool_proto.types.enums import DataType
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import TensorSpec

_TRUTHS = tuple(dict.fromkeys((BOOL, *NUMBERS)))


@term
class Operation(IntEnum):
    """The function that Arithmetic applies, by its name in NumPy."""

    ADD = 0
    SUBTRACT = 1
    MULTIPLY = 2
    DIVIDE = 3
    FLOOR_DIVIDE = 4
    REMAINDER = 5
    POWER = 6
    BITWISE_AND = 7
    BITWISE_OR = 8
    BITWISE_XOR = 9
    NEGATIVE = 10
    ABSOLUTE = 11
    INVERT = 12


class Comparison(IntEnum):
    """The test that Compare applies, by its name in NumPy."""

    EQUAL = 0
    NOT_EQUAL = 1
    LESS = 2
    LESS_EQUAL = 3
    GREATER = 4
    GREATER_EQUAL = 5


OPERATIONS: list[np.ufunc] = [getattr(np, one.name.lower()) for one in Operation]
COMPARISONS: list[np.ufunc] = [getattr(np, one.name.lower()) for one in Comparison]


@term
def computed(mode: int, x: TensorSpec, y: TensorSpec | None) -> Typed:
    return _computed(mode, x.dtype, y.dtype) if y else _computed(mode, x.dtype)


@cache
def _computed(mode: int, *inputs: int) -> Typed:
    function = OPERATIONS[mode]
    if len(inputs) != function.nin:
        raise Refused(f"{function.__name__} takes {'x alone' if function.nin == 1 else 'both x and y'}")
    return result_type(function.__name__, lambda *types: function.resolve_dtypes((*types, None))[-1], *inputs)


class Arithmetic(ArrayOperator):
    """Applies one of NumPy's arithmetic or bitwise functions.

    As in NumPy, integers wrap, an integer divided by 0 is 0, and a remainder has the sign of the divisor.
    """

    x = Input(NUMBERS, "*X", "The first operand.")
    y = Input(NUMBERS, "*Y", "The second, unless the function takes only one.", optional=True)
    result = Output(
        "computed(mode, x, y)", {"y": "*broadcast_shape(X,Y)", "else": "*X"}, "The function's values."
    )
    mode = Scalar(Operation, "The function.", default=Operation.ADD)

    input_checks = (
        InEnum(),
        Dtypes("x y"),
        Defined("computed(mode, x, y)", "the operands that the function takes"),
        Defined("broadcast_shape(x.dims, y.dims if y else ())", "shapes that broadcast"),
    )
    example = {"Y": "X", "y": None}
    flops = "result.count"
    # The remainder of two floats takes longer the further apart their exponents are.
    worst_flops = "result.count * (2000 if Operation.FLOOR_DIVIDE <= mode <= Operation.POWER else 40)"


class Compare(ArrayOperator):
    """Compares corresponding elements."""

    x = Input(NUMBERS, "*X", "The left side.")
    y = Input(NUMBERS, "*Y", "The right side.")
    result = Output(BOOL, "*broadcast_shape(X,Y)", "Where the test holds.")
    mode = Scalar(Comparison, "The test.", default=Comparison.EQUAL)

    input_checks = (InEnum(), Defined("broadcast_shape(x.dims, y.dims)", "shapes that broadcast"))
    example = {"Y": "X", "mode": Comparison.LESS}
    flops = "result.count"
    worst_flops = "40 * result.count"


class Where(ArrayOperator):
    """Takes each element from one of two arrays."""

    condition = Input(_TRUTHS, "*C", "Which array to take from. Anything but zero is true.")
    x = Input(NUMBERS, "*X", "The elements for where it is true.")
    y = Input(NUMBERS, "*Y", "The elements for where it is false.")
    result = Output("promoted(x.dtype, y.dtype)", "*broadcast_shape(C,X,Y)", "The chosen elements.")

    input_checks = (
        Dtypes("condition x y"),
        Defined("broadcast_shape(condition.dims, x.dims, y.dims)", "shapes that broadcast"),
    )
    example = {"X": "C", "Y": "C"}
    flops = "result.count"
    worst_flops = "40 * result.count"


class Cast(ArrayOperator):
    """Converts each element to another type, as NumPy's `astype` does.

    Integers wrap. Floats round to the nearest, ties to even, and become integers by truncation, which is undefined
    out of range. Anything but zero is true.
    """

    x = Input(NUMBERS, "*S", "The elements.")
    result = Output(NUMBERS, "*S", "The same in the new type.")
    result_dtype = Option(DataType, "The new type.")
    strict = Scalar(
        bool, "Whether an integer that does not fit a new integer type is a fault.", default=False
    )

    checks = (
        Need(
            "result.dtype == COMPLEX_FLOAT",
            "another type would lose the imaginary parts",
            when="x.dtype == COMPLEX_FLOAT",
        ),
        *ArrayOperator.checks,
    )
    example = {"result_dtype": HALF}
    flops = "x.count"
    worst_flops = "16 * x.count"
