"""Bilinear pooling of rotated regions."""

from mlupool_proto.declare import (
    Contiguous,
    Deduced,
    DoneIfEmpty,
    Dtypes,
    Input,
    Layouts,
    Need,
    NotEmpty,
    Operator,
    Output,
    Pointers,
    Scalar,
    Shapes,
)
from mlupool_proto.declare.rules import Rule
from mlupool_proto.libraries.mluop.maps import BACKWARD_SIZES, FORWARD_SIZES, MAPS_SHAPE
from mlupool_proto.types.dtypes import FLOATS
from mlupool_proto.types.layouts import NHWC

_REGIONS = "The regions, as (batch index, centre x, centre y, width, height, radians)."


def _checks(maps: str, bins: str) -> tuple[Rule, ...]:
    return (
        Layouts(),
        Dtypes(),
        Contiguous(),
        Shapes(),
        Need("pooled_height > 0"),
        Need("pooled_width > 0"),
        Need("spatial_scale >= 0"),
        Need("sample_ratio >= 0"),
        NotEmpty(f"rois {bins}"),
        DoneIfEmpty(maps),
        Pointers(),
    )


class RoiAlignRotatedForward(Operator):
    """Averages each rotated region of a feature map into a fixed grid of bins, sampling between the pixels.

    The point (u, v) of a region lies at (u cos + v sin, v cos - u sin) from its centre. A sample more than a
    pixel outside the map counts as 0, and a region that is not finite gives zeros.
    """

    features = Input(FLOATS, "B H W C", "The feature maps.", layout=NHWC)
    rois = Input("features", "R 6", _REGIONS, columns="batch cx cy width height angle")
    pooled_height = Scalar(int, "The rows of bins in a region.", default=7)
    pooled_width = Scalar(int, "The columns of bins in a region.", default=7)
    sample_ratio = Scalar(int, "The samples along each side of a bin; 0 for one a pixel.", default=0)
    spatial_scale = Scalar(float, "Takes the regions' centres and sides to the feature map's.", default=1.0)
    aligned = Scalar(
        bool, "Whether to shift regions by -0.5 pixels. If not, their sides are at least 1.", default=True
    )
    clockwise = Scalar(bool, "Whether to negate the angles.", default=False)
    output = Output("features", "R pooled_height pooled_width C", "The bins.", layout=NHWC)

    checks = _checks("features", "output")
    gradients = {"features": "roi_align_rotated_backward(grad_output, rois, batch=B, height=H, width=W)"}
    example = {**FORWARD_SIZES, "rois": "rotated_regions(random, R, (B, H, W), spatial_scale)"}
    flops = "8 * output.count * max(sample_ratio, 2) ** 2"
    worst_flops = "8 * R * pooled_height * pooled_width * (C + 16) * max(4 * (H + W + 8), sample_ratio) ** 2"
    differences = (
        "A batch index out of range is a fault.",
        "With no pixels in the maps the C function succeeds and writes nothing, as the real one does.",
    )


class RoiAlignRotatedBackward(Operator):
    """Takes the gradient of RoiAlignRotatedForward's bins back to the feature maps."""

    top_grad = Input(FLOATS, "R pooled_height pooled_width C", "The gradient of the bins.", layout=NHWC)
    rois = Input("top_grad", "R 6", _REGIONS, columns="batch cx cy width height angle")
    batch, height, width = MAPS_SHAPE
    pooled_height = Scalar(int, "The rows of bins in a region.", fixed=Deduced("top_grad.dims[1]"))
    pooled_width = Scalar(int, "The columns of bins in a region.", fixed=Deduced("top_grad.dims[2]"))
    sample_ratio = RoiAlignRotatedForward.sample_ratio
    spatial_scale = RoiAlignRotatedForward.spatial_scale
    aligned = RoiAlignRotatedForward.aligned
    clockwise = RoiAlignRotatedForward.clockwise
    bottom_grad = Output("top_grad", "batch height width C", "The gradient of the feature maps.", layout=NHWC)

    checks = _checks("bottom_grad", "top_grad")
    example = {
        **BACKWARD_SIZES,
        "pooled_height": 7,
        "pooled_width": 7,
        "rois": "rotated_regions(random, R, (batch, height, width), spatial_scale)",
    }
    flops = "8 * top_grad.count * max(sample_ratio, 2) ** 2"
    worst_flops = (
        "8 * R * pooled_height * pooled_width * (C + 16) * max(4 * (height + width + 8), sample_ratio) ** 2"
    )
    differences = ("A batch index out of range is a fault.",)
