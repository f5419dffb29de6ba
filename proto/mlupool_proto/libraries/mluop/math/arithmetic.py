"""Element-wise quotients and square roots."""

from mlupool_proto.declare import (
    Countable,
    DoneIfEmpty,
    Dtypes,
    Input,
    JointlyDense,
    Need,
    Operator,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Supported,
    term,
)
from mlupool_proto.libraries.mluop.math.elementwise import PRECISE, PREFER, UNARY_CHECKS
from mlupool_proto.types.dtypes import BFLOAT16, FLOAT, FLOATS, INT32
from mlupool_proto.types.enums import ComputationPreference
from mlupool_proto.types.tensors import Shape


@term
def broadcast(first: Shape, second: Shape) -> Shape | None:
    """The shape that two shapes broadcast to, if there is one."""
    rank = max(len(first), len(second))
    pairs = list(zip((1,) * (rank - len(first)) + first, (1,) * (rank - len(second)) + second, strict=True))
    return (
        tuple(b if a == 1 else a for a, b in pairs) if all(a == b or 1 in (a, b) for a, b in pairs) else None
    )


class Sqrt(Operator):
    """Takes the square root of each element."""

    prefer = Scalar(ComputationPreference, PREFER, fixed=PRECISE)
    x = Input(
        {"device.arch >= 592": (*FLOATS, BFLOAT16, INT32), "else": (*FLOATS, INT32)}, "*S", "The numbers."
    )
    y = Output({"x.dtype == INT32": FLOAT, "else": "x"}, "*S", "Their square roots.")

    checks = (
        Need("prefer in (MLUOP_COMPUTATION_FAST, MLUOP_COMPUTATION_HIGH_PRECISION)"),
        *UNARY_CHECKS,
        JointlyDense(),
        DoneIfEmpty(),
    )
    in_place = ("x",)
    gradients = {"x": "sqrt_backward(y, grad_y)"}
    flops = "2 * x.count"
    worst_flops = flops


class SqrtBackward(Operator):
    """Gives the gradient of a square root's argument: diff_y / (2 y)."""

    y = Input(FLOATS, "*S", "The square roots.")
    diff_y = Input("y", "*S", "Their gradient.", desc="dy_desc")
    diff_x = Output("y", "*S", "The gradient of the arguments.", desc="dx_desc")

    checks = (
        Dtypes(),
        Shapes(),
        Need("1 <= y.rank <= 8"),
        Pointers(when="y.count"),
        Countable(when="device.arch < 592"),
        JointlyDense(),
        DoneIfEmpty(),
    )
    in_place = ("y", "diff_y")
    flops = "2 * y.count"
    worst_flops = flops


class Div(Operator):
    """Divides each element of x by that of y."""

    prefer = Scalar(ComputationPreference, PREFER, fixed=PRECISE)
    x = Input(FLOATS, "*X", "The dividends.")
    y = Input("x", "*Y", "The divisors, in the shape of x.")
    z = Output("x", "*Z", "The quotients, in the shape of x.")

    checks = (
        Dtypes(),
        Need("1 <= x.rank <= 8 and 1 <= y.rank <= 8"),
        Need("z.dims == broadcast(x.dims, y.dims)"),
        Pointers(when="z.count"),
        Countable("z", when="device.arch < 592"),
        JointlyDense(),
        DoneIfEmpty(),
        Supported("x.count == y.count == z.count", "Div does not broadcast"),
    )
    example = {"Y": "X"}
    deduce = {"Z": "broadcast(X, Y) or X"}
    in_place = ("x", "y")
    flops = "2 * z.count"
    worst_flops = flops
    differences = (
        "Shapes that need broadcasting are NOT_SUPPORTED. The real library accepts them and returns garbage.",
    )
