"""The default boxes of an SSD detector."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Deduced,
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
    Supported,
)
from mlupool_proto.types.dtypes import FLOAT


class PriorBox(Operator):
    """Lays the same set of boxes over each cell of a feature map.

    Each min size gives a box of that size for each aspect ratio, and with max sizes a square of side
    sqrt(min * max). The ratios are used as given: neither 1 nor reciprocals are added.
    """

    min_sizes = Input(FLOAT, "M", "The sides of the squares whose areas the boxes have, in pixels.")
    aspect_ratios = Input(FLOAT, "A", "Widths over heights.")
    variances = Input(FLOAT, "4", "The values that var repeats.")
    max_sizes = Input(FLOAT, "X", "One for each min size, or none.", may_omit=True)
    height = Scalar(int, "The rows of the feature map.")
    width = Scalar(int, "The columns of the feature map.")
    im_height = Scalar(int, "The height of the image, in pixels.")
    im_width = Scalar(int, "The width of the image, in pixels.")
    step_h = Scalar(float, "The pixels between rows.", default=Deduced("im_height / max(height, 1)"))
    step_w = Scalar(float, "The pixels between columns.", default=Deduced("im_width / max(width, 1)"))
    offset = Scalar(float, "Where in its cell a box's centre is, in steps.", default=0.5)
    clip = Scalar(bool, "Whether to cut the boxes to the image.", default=False)
    min_max_aspect_ratios_order = Scalar(
        bool,
        "Whether the ratio 1 and the square for the max size come first, and not the ratios and then that square.",
        default=False,
    )
    output = Output(FLOAT, "height width P 4", "The boxes (x1, y1, x2, y2), as shares of the image.")
    var = Output(FLOAT, "height width P 4", "The variances, for each box.")

    checks = (
        Shapes("min_sizes aspect_ratios variances max_sizes output"),
        Ranks("var"),
        Need("var.dims[3] == 4"),
        Need("height >= 0 and width >= 0"),
        Dtypes(),
        Need("step_h > 0"),
        Need("step_w > 0"),
        Contiguous(),
        Shapes("var"),
        Need("X in (0, M)"),
        Need("P == M * A + X"),
        Supported("P <= 2900", when="device.arch < 592"),
        Supported("P <= 2100", when="device.arch >= 592"),
        Countable(),
        Need("A > 0"),
        NotEmpty("min_sizes"),
        DoneIfEmpty("output"),
        Pointers("min_sizes aspect_ratios variances output var"),
        Pointers("max_sizes", when="X > 0"),
    )
    example = {
        "M": 2,
        "A": 3,
        "height": 38,
        "width": 38,
        "im_height": 300,
        "im_width": 300,
        "aspect_ratios": "1 + np.arange(A) / 2",
        "min_sizes": "random.uniform(30, 90, shape)",
    }
    deduce = {"P": "M * A + X"}
    flops = "2 * output.count + 50 * (height + width + 20) * P"
    worst_flops = flops
    differences = (
        "In min-max order it is a fault unless exactly one ratio is 1. The real library then makes more or "
        "fewer boxes than the output holds.",
    )
