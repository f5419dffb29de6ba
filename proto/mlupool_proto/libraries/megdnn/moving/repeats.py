"""Several copies of a tensor or of each element, and the sums that are their gradients."""

from mlupool_proto.declare import (
    Contiguous,
    DoneIfEmpty,
    Dtypes,
    Input,
    Ints,
    Need,
    Output,
    Pointers,
    Shapes,
    term,
)
from mlupool_proto.libraries.megdnn.operators import HOLDABLE, MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import NUMERIC
from mlupool_proto.types.tensors import Shape

_ONE_COUNT_AN_AXIS = Need("len(times) == len(S)", "times has one count for each axis")


class Tile(MegDnnOperator):
    """Lays copies of a tensor side by side: abc twice is abcabc."""

    names = ("TileForward", "Tile")

    src = Input(NUMERIC, "*S", "What is copied.")
    dst = Output("src", "*multiplied(S,times)", "The copies.")
    times = Ints("The number of copies along each axis.")

    input_checks = (Ndims("src"), Shapes("src"), _ONE_COUNT_AN_AXIS, Need("min(times) >= 0"))
    checks = (Dtypes(), Shapes(), HOLDABLE, Contiguous(), DoneIfEmpty("dst"), Pointers())
    example = {"times": "(2,) * len(S)"}
    only_moves = True
    flops = "2 * dst.count"
    worst_flops = flops


class Repeat(Tile):
    """Lays copies of each element side by side: abc twice is aabbcc."""

    names = ("RepeatForward", "Repeat")


class TileBackward(MegDnnOperator):
    """The gradient of Tile, which is the sum over the copies."""

    diff = Input(NUMERIC, "*S", "The gradient of the copies.")
    grad = Output("diff", "*divided(S,times)", "The gradient of what was copied.")
    times = Ints("The number of copies along each axis.")

    input_checks = (
        Ndims("diff"),
        Shapes("diff"),
        _ONE_COUNT_AN_AXIS,
        Need("min(times) >= 1"),
        Need("multiplied(divided(diff.dims, times), times) == diff.dims", "times must divide the shape"),
    )
    checks = (Dtypes(), Shapes(), Contiguous(), DoneIfEmpty("grad"), Pointers())
    example = {"times": "(2,) * len(S)"}
    flops = "10 * diff.count"
    worst_flops = flops
    differences = ("16-bit floats are summed in float32.",)


class RepeatBackward(TileBackward):
    """The gradient of Repeat, which is the sum over the copies."""


@term
def multiplied(shape: Shape, times: Shape) -> Shape:
    return tuple(extent * count for extent, count in zip(shape, times, strict=True))


@term
def divided(shape: Shape, times: Shape) -> Shape:
    return tuple(extent // count for extent, count in zip(shape, times, strict=True))
