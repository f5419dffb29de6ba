"""Interpolation of features between three points."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    DoneIfEmpty,
    Dtypes,
    Input,
    Layouts,
    NotEmpty,
    Operator,
    Option,
    Output,
    Pointers,
    Shapes,
    Vendor,
)
from mlupool_proto.types.dtypes import FLOATS, INT32
from mlupool_proto.types.layouts import ARRAY

_CHECKS = (Layouts(), Dtypes(), Shapes(), Contiguous(), Countable())


class ThreeInterpolateForward(Operator):
    """Blends the features of three known points for each new point."""

    features = Input(FLOATS, "B C M", "The features of the known points.", layout=ARRAY)
    indices = Input(INT32, "B N 3", "The three known points of each new one.", layout=ARRAY)
    weights = Input("features", "B N 3", "The share of each.", layout=ARRAY)
    output = Output("features", "B C N", "The features of the new points.", layout=ARRAY)
    vendor = Vendor(real="The term of an index out of range counts as 0.", right="Such an index is a fault.")

    checks = (*_CHECKS, NotEmpty("output"), DoneIfEmpty("features"), Pointers())
    gradients = {"features": "three_interpolate_backward(grad_output, indices, weights, known_points=M)"}
    example = {"B": 1, "C": 64, "M": 256, "N": 1024, "indices": "random.integers(M, size=shape)"}
    flops = "6 * output.count"
    worst_flops = "6 * B * (C + 32) * (N + M)"


class ThreeInterpolateBackward(Operator):
    """The gradient of ThreeInterpolateForward with respect to its features."""

    grad_output = Input(FLOATS, "B C N", "The gradient of the new points' features.", layout=ARRAY)
    indices = Input(INT32, "B N 3", "The three known points of each new one.", layout=ARRAY)
    weights = Input("grad_output", "B N 3", "The share of each.", layout=ARRAY)
    known_points = Option(int, "The number of known points.")
    grad_features = Output(
        "grad_output", "B C known_points", "The gradient of the known points' features.", layout=ARRAY
    )
    vendor = ThreeInterpolateForward.vendor

    checks = (*_CHECKS, NotEmpty("grad_output"), DoneIfEmpty("grad_features"), Pointers())
    example = {
        "B": 1,
        "C": 64,
        "N": 1024,
        "known_points": 256,
        "indices": "random.integers(known_points, size=shape)",
    }
    flops = "6 * grad_output.count"
    worst_flops = "6 * B * (C + 32) * (N + known_points)"
