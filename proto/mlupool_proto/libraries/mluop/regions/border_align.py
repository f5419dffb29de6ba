"""Max pooling along the borders of boxes."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Deduced,
    Dtypes,
    Input,
    Layouts,
    Need,
    NotEmpty,
    Operator,
    Option,
    Output,
    Pointers,
    Ranks,
    Scalar,
    Shapes,
    Switch,
)
from mlupool_proto.types.dtypes import FLOATS, INT32
from mlupool_proto.types.layouts import NHWC

_BOXES = "The boxes, as (x1, y1, x2, y2)."
_ARGMAX = "Which sample each maximum is, from 0 to pool_size."
_MAXIMA = {"any_boxes": "N K 4 D//4", "else": "N H*W 4 D//4"}

_WELL_FORMED = (Ranks(), Contiguous(), Dtypes(), Layouts(), Shapes())
_RUNNABLE = (NotEmpty(), Countable(), Pointers())


class BorderAlignForward(Operator):
    """Takes the largest of pool_size + 1 evenly spaced samples along each border of each box.

    The top, left, bottom and right borders each read a quarter of the channels. The first two start at
    (x1, y1), and the others run back from (x2, y2). The first maximum wins. A sample more than a pixel outside
    the map, or not at a finite place, counts as 0.
    """

    input = Input(FLOATS, "N H W D", "The feature maps.", layout=NHWC)
    boxes = Input("input", {"any_boxes": "N K 4", "else": "N H*W 4"}, _BOXES)
    pool_size = Scalar(int, "The steps along a border.", default=10)
    output = Output("input", _MAXIMA, "The maxima.", layout=NHWC)
    argmax_idx = Output(INT32, _MAXIMA, _ARGMAX, layout=NHWC)
    any_boxes = Switch("Whether an image may have any number of boxes, and not one for each pixel.")

    checks = (*_WELL_FORMED, Need("D % 4 == 0", "there are four borders"), *_RUNNABLE)
    gradients = {"input": "border_align_backward(grad_output, boxes, argmax_idx, height=H, width=W)"}
    example = {"N": 1, "H": 19, "W": 25, "D": 128, "boxes": "box_of_each_pixel(random, (N, H, W))"}
    flops = "10 * N * boxes.dims[1] * (D + 16) * (max(pool_size, 0) + 1)"
    worst_flops = flops
    differences = ("A pool_size of 0 or less takes only the corner at which a border starts.",)


class BorderAlignBackward(Operator):
    """Takes the gradient of BorderAlignForward's maxima back to the pixels around their samples."""

    grad_output = Input(FLOATS, "N K 4 C", "The gradient of the maxima.", layout=NHWC)
    boxes = Input("grad_output", "N K 4", _BOXES)
    argmax_idx = Input(INT32, "N K 4 C", _ARGMAX, layout=NHWC)
    height = Option(int, "The rows of a feature map.")
    width = Option(int, "The columns of a feature map.", default=Deduced("K // max(height, 1)"))
    pool_size = BorderAlignForward.pool_size
    grad_input = Output("grad_output", "N height width 4*C", "The gradient of the feature maps.", layout=NHWC)
    any_boxes = BorderAlignForward.any_boxes

    checks = (
        *_WELL_FORMED,
        Need("K == height * width", "each pixel has a box", when="not any_boxes"),
        Need("pool_size > 0"),
        *_RUNNABLE,
    )
    example = {
        "N": 1,
        "C": 32,
        "height": 19,
        "width": 25,
        "K": "height * width",
        "boxes": "box_of_each_pixel(random, (N, height, width))",
        "argmax_idx": "random.integers(pool_size + 1, size=shape)",
    }
    flops = "10 * N * K * 4 * (C + 16) * (pool_size + 1)"
    worst_flops = f"{flops} + 4 * grad_input.count"
    differences = (
        "An entry of argmax_idx outside the header's range is a fault; the real library skips it.",
    )
