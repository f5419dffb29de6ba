"""The sorting of a polygon's vertices: the one step of a differentiable rotated IoU that has no gradient."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    DoneIf,
    Dtypes,
    Input,
    NotEmpty,
    Operator,
    Output,
    Pointers,
    Ranks,
    Shapes,
    Vendor,
)
from mlupool_proto.types.dtypes import BOOL, FLOAT, INT32


class DiffIouRotatedSortVerticesForward(Operator):
    """Orders the vertices of the polygon that two rotated boxes share.

    The valid vertices come counterclockwise about the origin from the +x axis, then the first again. The rest
    of the row is the first index from 8 up that is not valid, as is all of it if fewer than 3 are valid.
    Identical boxes give four vertices.
    """

    vertices = Input(
        FLOAT, "B N 24 2", "The boxes' 8 corners and 16 crossings, less the mean of the valid ones."
    )
    mask = Input(BOOL, "B N 24", "Which of them are valid.")
    num_valid = Input(INT32, "B N", "How many are valid.")
    vendor = Vendor(
        real="A vertex whose y is exactly 0 is passed over, vertices that nearly coincide or lie close to "
        "the origin may be too, and a slot that finds no next vertex holds 0. With more than 8 valid "
        "vertices a row holds the first nine.",
        right="Angles are compared exactly, and each is taken once. Of more than 8 vertices, those that add "
        "the least area are left out.",
    )
    idx = Output(INT32, "B N 9", "The indices of the vertices, in order.")

    checks = (
        Ranks(),
        Contiguous(),
        Dtypes(),
        Shapes(),
        Countable(),
        DoneIf("N == 0"),
        NotEmpty("vertices"),
        Pointers(),
    )
    example = {
        "B": 1,
        "N": 512,
        "vertices": "normal(random, *shape)",
        "mask": "shuffled(random, *shape) < 6",
        "num_valid": "6",
    }
    flops = "1000 * B * N"
    worst_flops = "8000 * B * N"
    differences = (
        "With 9 to 24 valid vertices the real library writes past the row. A num_valid above 24 is a fault.",
    )
