"""The box that each point is in."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    DoneIfEmpty,
    Dtypes,
    Input,
    Layouts,
    Need,
    Operator,
    Output,
    Pointers,
    Shapes,
    Switch,
    Vendor,
)
from mlupool_proto.types.dtypes import BOOL, FLOAT, INT32
from mlupool_proto.types.layouts import ARRAY


class PointsInBoxes(Operator):
    """Finds the first box that holds each point. Top and bottom are inside, and the sides lie 1e-5 further out."""

    points = Input(FLOAT, "B N 3", "The points.", layout=ARRAY)
    boxes = Input(
        FLOAT,
        "B M 7",
        "The boxes, as the centre's x, y and z, three sides, and radians about z.",
        layout=ARRAY,
    )
    points_indices = Output(
        {"every_box": BOOL, "else": INT32},
        {"every_box": "B N M", "else": "B N"},
        "The index of each point's box, or -1.",
        layout=ARRAY,
        blank="0 if every_box else -1",
    )
    vendor = Vendor(
        real="If the z of a point or a box, or a box's height, is NaN, only x and y are tested.",
        right="Then the point is not in the box.",
    )
    from_bottom = Switch(
        "Whether boxes are as in RoiPointPool3d: z is the bottom's, and the sides have no margin."
    )
    every_box = Switch(
        "Whether the result tells of each box if it holds the point, in place of the first one's index."
    )

    checks = (
        Dtypes(),
        Layouts(),
        Shapes(),
        Contiguous(),
        Countable("points boxes"),
        DoneIfEmpty(),
        Pointers(),
        Need("28 * M + 36 <= device.nram", "the boxes must fit in a core's memory"),
    )
    example = {
        "B": 1,
        "N": 10_000,
        "M": 32,
        "points": "cloud(random, B, N)",
        "boxes": "cuboids(random, B, M)",
    }
    flops = "200 * B * (N + M)"
    device_flops = "27 * B * N * M"
    worst_flops = f"{flops} + 20 * B * N * M + 100_000 * B"
