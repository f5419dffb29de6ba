"""The overlap of rotated boxes."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    DoneIfEmpty,
    Dtypes,
    Input,
    Need,
    Operator,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Supported,
    Switch,
)
from mlupool_proto.types.dtypes import FLOAT


class BoxIouRotated(Operator):
    """Measures how much rotated boxes overlap, from the area of the polygon that they share.

    A box is (centre x, centre y, width, height, angle in radians). One whose area is below 1e-14, or
    which is not finite, overlaps nothing.
    """

    mode = Scalar(int, "0 divides the intersection by the union, 1 by the area of the bbox1 box.", default=0)
    aligned = Scalar(bool, "Whether to compare row with row, and not every pair.", default=False)
    bbox1 = Input(
        FLOAT,
        {"bbox1.dims[:1] == (0,)": "N _", "else": "N 5"},
        "The first boxes.",
        columns="cx cy width height angle",
    )
    bbox2 = Input(
        FLOAT,
        {"bbox2.dims[:1] == (0,)": "M _", "else": "M 5"},
        "The second boxes.",
        columns="cx cy width height angle",
    )
    ious = Output(FLOAT, {"aligned": "N", "else": "N M"}, "The overlaps, from 0 to 1.")
    loose_corners = Switch(
        "Whether a corner up to 0.01 outside the other box counts as a vertex of the shared polygon, as it "
        "does in many detectors for point clouds. An overlap can then be above 1."
    )

    checks = (
        Dtypes(),
        Need("mode in (0, 1)"),
        Shapes(),
        Need("N == M", "aligned boxes come in pairs", when="aligned"),
        Supported("N <= 10_000_000", when="aligned and device.arch < 592"),
        Contiguous(),
        DoneIfEmpty("ious"),
        Countable(),
        Pointers(),
    )
    example = {"N": 32, "M": 500, "bbox1": "rotated_boxes(random, N)", "bbox2": "rotated_boxes(random, M)"}
    flops = "20 * ious.count + 100 * (N + M)"
    device_flops = "400 * ious.count"
    worst_flops = "(2000 if loose_corners else 400) * ious.count"
    differences = (
        "Overlaps are worked out in float64, so identical boxes and slivers come out right. Only where one box "
        "is some 1e13 times the other's size is an overlap lost in rounding, and 0.",
    )
