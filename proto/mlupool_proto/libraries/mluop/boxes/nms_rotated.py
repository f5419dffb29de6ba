"""Non-maximum suppression of rotated boxes."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    DoneIfEmpty,
    Dtypes,
    Input,
    Operator,
    Output,
    Pointers,
    Query,
    Ranks,
    Scalar,
    Shapes,
    Vendor,
    Workspace,
)
from mlupool_proto.libraries.mluop.boxes.box_iou_rotated import BoxIouRotated
from mlupool_proto.types.dtypes import FLOAT, INT32


class NmsRotated(Operator):
    """Keeps the best-scoring rotated boxes, dropping each that overlaps a better one which was kept.

    A box is (centre x, centre y, width, height, angle in radians), and may have a label after that. One
    whose area is below 1e-14, or which is not finite, overlaps nothing. Of equal scores, the lower index wins.
    """

    iou_threshold = Scalar(float, "A box is dropped if its IoU with a kept one is above this.", default=0.5)
    boxes = Input(
        FLOAT,
        {"boxes.dims[1:] == (6,)": "N 6", "else": "N 5"},
        "The boxes.",
        columns="cx cy width height angle | cx cy width height angle label",
    )
    scores = Input(FLOAT, "N", "Their scores.")
    vendor = Vendor(
        real="Labels are ignored, and a box that scores minus infinity is left out.",
        right="A box drops only those that have its label, and minus infinity is a score like any other.",
    )
    workspace = Workspace("boxes.bytes + boxes.bytes // max(prod(boxes.dims[1:]), 1)")
    output = Output(INT32, "N", "The indices of the kept boxes, best first.", valid="result_num")
    result_num = Output(INT32, "1", "The number of kept boxes.", bare=True, points_to="int32_t")
    loose_corners = BoxIouRotated.loose_corners

    queries = (Query("mluOpGetNmsRotatedWorkspaceSize", "boxes"),)
    checks = (Dtypes(), Ranks(), Contiguous(), Shapes(), Countable(), DoneIfEmpty("boxes"), Pointers())
    example = {"N": 500, "boxes": "rotated_boxes(random, N)"}
    flops = "400 * N"
    device_flops = "200 * N * N"
    worst_flops = "400 * N + (1000 if loose_corners else 200) * N * N"
    differences = (
        "As in the real library, a C call with no boxes leaves result_num as it was.",
        "A box whose score is NaN is left out; the header promises no result.",
    )
