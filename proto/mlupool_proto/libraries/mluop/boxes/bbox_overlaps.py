"""The overlap of upright boxes."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    DoneIf,
    DoneIfEmpty,
    Dtypes,
    Input,
    Need,
    NotEmpty,
    Operator,
    Output,
    Pointers,
    Ranks,
    Scalar,
    Shapes,
    Vendor,
)
from mlupool_proto.types.dtypes import FLOATS


class BboxOverlaps(Operator):
    """Measures how much boxes (x1, y1, x2, y2) overlap."""

    mode = Scalar(int, "0 divides the intersection by the union, 1 by the area of the bbox1 box.", default=0)
    aligned = Scalar(bool, "Whether to compare row with row, and not every pair.", default=False)
    offset = Scalar(int, "0 or 1: added to every width and height, and the least divisor.", default=0)
    vendor = Vendor(
        real="Where the divisor is 0, as for two boxes without area, the overlap is NaN.",
        right="It is 0.",
    )
    bbox1 = Input(
        FLOATS, {"bbox1.dims[:1] == (0,)": "N _", "else": "N 4"}, "The first boxes.", columns="x1 y1 x2 y2"
    )
    bbox2 = Input(
        "bbox1", {"bbox2.dims[:1] == (0,)": "M _", "else": "M 4"}, "The second boxes.", columns="x1 y1 x2 y2"
    )
    ious = Output("bbox1", {"aligned": "N", "else": "N M"}, "The overlaps, from 0 to 1.")

    checks = (
        Dtypes(),
        Ranks("bbox1 bbox2"),
        Contiguous(),
        Need("mode in (0, 1)"),
        Shapes("bbox1 bbox2"),
        Need("offset in (0, 1)"),
        Need("N == M", "aligned boxes come in pairs", when="aligned"),
        DoneIf("aligned and N == 0 and ious.dims[:1] + ious.dims[-1:] == (0, 1)"),
        Shapes("ious"),
        NotEmpty("ious", when="aligned"),
        DoneIfEmpty("ious"),
        Countable(),
        Pointers(),
    )
    example = {"N": 32, "M": 2000, "bbox1": "upright_boxes(random, N)", "bbox2": "upright_boxes(random, M)"}
    flops = "20 * ious.count"
    worst_flops = flops
    differences = (
        "As in the real library, the C function needs ious of shape (0, 1) for no aligned boxes, and refuses (0).",
        "A box that holds NaN gives NaN; the header promises no result.",
        "Half boxes are compared in float32, so that large areas do not overflow.",
    )
