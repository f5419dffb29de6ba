"""Max pooling of regions that are rounded to whole pixels."""

from mlupool_proto.declare import (
    BAD_PARAM,
    ClearIf,
    Contiguous,
    Countable,
    DoneIfEmpty,
    Dtypes,
    Input,
    Layouts,
    Need,
    NotEmpty,
    Operator,
    Option,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Vendor,
)
from mlupool_proto.declare.rules import Rule
from mlupool_proto.libraries.mluop.maps import BACKWARD_SIZES, FORWARD_SIZES, MAPS_SHAPE
from mlupool_proto.types.dtypes import FLOATS, INT32
from mlupool_proto.types.enums import PoolingMode
from mlupool_proto.types.layouts import ARRAY, NHWC

_REGIONS = "The regions, as (batch index, x1, y1, x2, y2), with both corners inside."
_BINS = "R pooled_height pooled_width C"


def _checks(scale_limited_when: str | None = None) -> tuple[Rule, ...]:
    return (
        Pointers(),
        Need("pooling_mode == MLUOP_POOLING_MAX"),
        Need("spatial_scale > 0"),
        Need("spatial_scale <= 1", when=scale_limited_when),
        Dtypes(),
        Layouts(),
        Shapes(),
        Contiguous(status=BAD_PARAM),
        Countable(status=BAD_PARAM),
    )


class RoiPoolingForward(Operator):
    """Takes the largest pixel in each bin of each region, the first in row order if several are equal.

    Corners are scaled and then rounded, and bins grow outward to whole pixels. A bin with no pixel in the map
    gives 0 and the index -1, as does a region that is not finite.
    """

    pooling_mode = Scalar(PoolingMode, "Only the maximum is supported.", fixed=PoolingMode.MLUOP_POOLING_MAX)
    input = Input(FLOATS, "B H W C", "The feature maps.", layout=NHWC)
    rois = Input("input", "R 5", _REGIONS, layout=ARRAY, columns="batch x1 y1 x2 y2")
    pooled_height = Option(int, "The rows of bins in a region.", default=7)
    pooled_width = Option(int, "The columns of bins in a region.", default=7)
    spatial_scale = Scalar(float, "Takes the regions' coordinates to the feature map's.", default=1.0)
    vendor = Vendor(
        real="The edges of bins are rounded from float32, so a bin can take a pixel too many, even one "
        "past its region. A bin with nothing above the lowest float gives that and the index -1. On "
        "an MLU370 a NaN restarts the search. spatial_scale is at most 1.",
        right="Edges are exact, a maximum is always a pixel of its bin and NaN only if all are, and the "
        "scale may be above 1.",
    )
    output = Output("input", _BINS, "The bins.", layout=NHWC)
    argmax = Output(INT32, _BINS, "Where in its map each maximum is: y * W + x.", bare=True, points_to="int")

    checks = (
        *_checks("vendor"),
        DoneIfEmpty("output"),
        Need("B > 0", "a region needs an image"),
        NotEmpty("input"),
    )
    gradients = {"input": "roi_pooling_backward(grad_output, rois, argmax, batch=B, height=H, width=W)"}
    example = {**FORWARD_SIZES, "rois": "regions(random, R, (B, H, W), spatial_scale)"}
    flops = "16 * output.count"
    worst_flops = "4 * R * (C + 16) * (H + 2 * pooled_height) * (W + 2 * pooled_width)"
    differences = (
        "The real library's checks are not public, so these are the header's rules, "
        "without its limit on the area of a bin.",
        "A batch index out of range is a fault.",
    )


class RoiPoolingBackward(Operator):
    """Adds the gradient of each of RoiPoolingForward's bins to the pixel that held its maximum."""

    pooling_mode = RoiPoolingForward.pooling_mode
    grads = Input(FLOATS, "R P Q C", "The gradient of the bins.", layout=NHWC)
    rois = Input("grads", "R 5", _REGIONS, layout=ARRAY, columns="batch x1 y1 x2 y2")
    argmax = Input(
        INT32,
        "R P Q C",
        "Where in its map each maximum is: y * width + x.",
        layout=NHWC,
        points_to="const int",
    )
    batch, height, width = MAPS_SHAPE
    spatial_scale = Scalar(float, "Has no effect.", fixed=1.0)
    grads_image = Output("grads", "batch height width C", "The gradient of the feature maps.", layout=NHWC)

    checks = (
        *_checks(),
        ClearIf("grads.count == 0", "grads_image"),
        Need("batch > 0", "a region needs an image"),
        NotEmpty("grads_image"),
    )
    example = {
        **BACKWARD_SIZES,
        "P": 7,
        "Q": 7,
        "rois": "regions(random, R, (batch, height, width))",
        "argmax": "random.integers(height * width, size=shape)",
    }
    flops = "4 * grads.count"
    worst_flops = flops
    differences = (
        "The real library's checks are not public, so these are the header's rules.",
        "A batch index out of range is a fault. An entry of argmax outside the map is skipped, "
        "as the header allows.",
    )
