"""The decoding of a YOLO detector's head."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Deduced,
    DoneIfEmpty,
    Dtypes,
    Input,
    Need,
    Operator,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Vendor,
)
from mlupool_proto.types.dtypes import FLOAT, INT32


class YoloBox(Operator):
    """Turns a YOLO head's output into boxes and class scores.

    Each anchor has the channels x, y, width, height and objectness, then one for each class. With iou_aware,
    an IoU channel for each anchor comes before all of those. A cell whose confidence is below the threshold
    gives zeros in both outputs.
    """

    x = Input(FLOAT, "N C H W", "The head's output.")
    img_size = Input(INT32, "N 2", "The height and width of each image.", columns="height width")
    anchors = Input(INT32, "L", "The width and height of each anchor, end to end.")
    class_num = Scalar(
        int, "The number of classes.", fixed=Deduced("C // max(L // 2, 1) - (6 if iou_aware else 5)")
    )
    conf_thresh = Scalar(float, "The least confidence of a cell that is decoded.", default=0.01)
    downsample_ratio = Scalar(int, "The network's input pixels for each cell along a side.", default=32)
    clip_bbox = Scalar(bool, "Whether to cut the boxes to the image.", default=True)
    scale = Scalar(float, "Stretches a centre's range about the middle of its cell.", default=1.0)
    iou_aware = Scalar(bool, "Whether the confidence also weighs a predicted IoU.", default=False)
    iou_aware_factor = Scalar(float, "The IoU's weight in a geometric mean with objectness.", default=0.5)
    vendor = Vendor(
        real="Clipping only raises x1 and y1 to 0 and lowers x2 and y2 to the last pixel, so a box outside "
        "the image comes out inverted, and NaN becomes the edge. There may be at most 2558 classes.",
        right="Clipping moves both corners into the image and leaves NaN, and there may be any number of "
        "classes.",
    )
    boxes = Output(FLOAT, "N L//2 4 H*W", "Planes of x1, y1, x2 and y2, in the image's pixels.")
    scores = Output(FLOAT, "N L//2 class_num H*W", "Each class's probability times the confidence.")

    checks = (
        Shapes("x img_size anchors"),
        Dtypes(),
        Need("not (iou_aware_factor < 0 or iou_aware_factor > 1)", when="iou_aware"),
        Need("L > 0 and L % 2 == 0", "an anchor is a width and a height"),
        Need("class_num >= 1", "x has that many channels for each anchor, after 5, or 6 if iou_aware"),
        Need("class_num <= 2558", when="vendor"),
        Need("C == L // 2 * (5 + iou_aware + class_num)"),
        Shapes("boxes scores"),
        Countable(),
        Pointers(when="x.count"),
        Contiguous(),
        DoneIfEmpty("x"),
    )
    example = {
        "N": 1,
        "H": 19,
        "W": 19,
        "L": 6,
        "classes": 80,
        "C": "L // 2 * (5 + iou_aware + classes)",
        "x": "normal(random, *shape)",
        "img_size": "32 * H, 32 * W",
        "anchors": "random.integers(10, 120, shape)",
    }
    flops = "10 * x.count + 100 * boxes.count"
    worst_flops = flops
