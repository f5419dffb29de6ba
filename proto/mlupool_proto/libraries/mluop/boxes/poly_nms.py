"""Non-maximum suppression of quadrilaterals."""

from mlupool_proto.declare import (
    ClearIf,
    Contiguous,
    Countable,
    Dtypes,
    Input,
    Layouts,
    Operator,
    Output,
    Pointers,
    Query,
    Scalar,
    Shapes,
    Supported,
    Vendor,
    Workspace,
)
from mlupool_proto.types.dtypes import FLOAT, INT32
from mlupool_proto.types.layouts import ARRAY


class PolyNms(Operator):
    """Keeps the best-scoring quadrilaterals, dropping each that overlaps a better one which was kept.

    They need not be convex. One whose area is below 1e-14, or which is not finite, overlaps nothing.
    """

    boxes = Input(
        FLOAT,
        "N 9",
        "Four corners (x, y) in either direction, then a score.",
        layout=ARRAY,
        columns="x1 y1 x2 y2 x3 y3 x4 y4 score",
    )
    iou_threshold = Scalar(float, "A box is dropped if its IoU with a kept one is above this.", default=0.5)
    vendor = Vendor(
        real="There may be at most 9769 boxes, and one that scores minus infinity is left out.",
        right="There may be any number, and minus infinity is a score like any other.",
    )
    workspace = Workspace("4 * N * ((N + 31) // 32) + 8 * N")
    output = Output(INT32, "N", "The indices of the kept boxes, lowest first.", valid="output_size")
    output_size = Output(INT32, "1", "The number of kept boxes.", bare=True)

    queries = (Query("mluOpGetPolyNmsWorkspaceSize", "boxes", (Shapes(),)),)
    checks = (
        Pointers("output_size"),
        Dtypes(),
        Layouts(),
        Shapes(),
        Contiguous(),
        Countable(when="not vendor"),
        ClearIf("N == 0", "output_size"),
        Pointers(),
        Supported("N <= 9769", "the boxes must fit one core's memory", when="vendor"),
    )
    example = {"N": 500, "boxes": "quadrilaterals(random, N)"}
    flops = "600 * N"
    device_flops = "400 * N * N"
    worst_flops = "600 * N + 400 * N * N"
    differences = (
        "Of equal scores the lower index wins. The header leaves ties open, and on a device neither drops the other.",
        "A box whose score is NaN is left out; the header promises no result.",
    )
