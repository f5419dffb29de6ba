"""Position-sensitive pooling, in which each bin of a region has channels of its own."""

from mlupool_proto.declare import (
    Contiguous,
    Deduced,
    DoneIf,
    DoneIfEmpty,
    Dtypes,
    Input,
    Layouts,
    Need,
    NotEmpty,
    Operator,
    Output,
    Pointers,
    Ranks,
    Scalar,
    Shapes,
    Supported,
    Vendor,
)
from mlupool_proto.declare.rules import Rule
from mlupool_proto.libraries.mluop.maps import FORWARD_SIZES, MAPS_SHAPE
from mlupool_proto.types.dtypes import FLOAT, INT32
from mlupool_proto.types.layouts import NHWC

_REGIONS = "The regions, as (batch index, x1, y1, x2, y2), with both corners inside."
_MAPPING = "The channel of the maps that each value comes from."
_BINS = "R pooled_height pooled_width output_dim"


def _checks(maps: str, bins: str) -> tuple[Rule, ...]:
    return (
        Ranks(),
        Dtypes(),
        Layouts(),
        Shapes(bins),
        Need("pooled_height == pooled_width"),
        Need("output_dim >= 1"),
        Need("spatial_scale > 0"),
        Need("rois.dims[1] == 5"),
        Contiguous(),
        Shapes(),
        Need("C == pooled_height * pooled_width * output_dim", "each bin has channels of its own"),
        *(Supported(f"{name}.bytes < 2**31") for name in (maps, bins, "rois")),
    )


class PsRoiPoolForward(Operator):
    """Averages channel (c * group_size + i) * group_size + j over bin (i, j) of each region, for each c.

    Corners are rounded and then scaled, sides are at least 0.1, and bins grow outward to whole pixels. A bin
    with no pixel in the map gives 0, as does a region that is not finite.
    """

    pooled_height = Scalar(int, "The same as group_size.", fixed=Deduced("group_size"))
    pooled_width = Scalar(int, "The same as group_size.", fixed=Deduced("group_size"))
    spatial_scale = Scalar(float, "Takes the regions' coordinates to the feature map's.", default=1.0)
    group_size = Scalar(int, "The bins along each side of a region.", default=7)
    output_dim = Scalar(int, "The channels of a bin.", fixed=Deduced("max(C // max(group_size, 1) ** 2, 1)"))
    input = Input(FLOAT, "B H W C", "The feature maps.", layout=NHWC)
    rois = Input(FLOAT, "R 5", _REGIONS, columns="batch x1 y1 x2 y2")
    vendor = Vendor(
        real="The edges of bins are rounded from float32, so a bin can take a pixel too many, even one "
        "past its region.",
        right="Edges are exact.",
    )
    output = Output(FLOAT, _BINS, "The bins.", layout=NHWC)
    mapping_channel = Output(INT32, _BINS, _MAPPING, layout=NHWC)

    checks = (
        Need("group_size >= 1"),
        Need("group_size == pooled_height"),
        *_checks("input", "output"),
        NotEmpty("rois", when="input.count"),
        DoneIfEmpty("rois"),
        DoneIf("B == 0 or not (input.count or (rois_ptr and output_ptr and mapping_channel_ptr))"),
        Pointers(when="input.count"),
    )
    gradients = {
        "input": "ps_roi_pool_backward(grad_output, rois, mapping_channel, batch=B, height=H, width=W)"
    }
    example = {
        **FORWARD_SIZES,
        "C": "4 * group_size**2",
        "rois": "regions(random, R, (B, H, W), spatial_scale)",
    }
    flops = "input.count + 4 * output.count"
    worst_flops = "input.count + 2 * R * (output_dim + 16) * (H + 2 * group_size) * (W + 2 * group_size)"
    differences = (
        "A batch index out of range is a fault. But with no maps at all the C function succeeds and writes nothing, "
        "as the real one does.",
    )


class PsRoiPoolBackward(Operator):
    """Shares the gradient of each of PsRoiPoolForward's bins among its pixels, in the channels given."""

    pooled_height = Scalar(int, "The rows of bins in a region.", fixed=Deduced("top_grad.dims[1]"))
    pooled_width = Scalar(int, "The same as pooled_height.", fixed=Deduced("top_grad.dims[2]"))
    spatial_scale = PsRoiPoolForward.spatial_scale
    output_dim = Scalar(int, "The channels of a bin.", fixed=Deduced("top_grad.dims[3]"))
    top_grad = Input(FLOAT, _BINS, "The gradient of the bins.", layout=NHWC)
    rois = Input(FLOAT, "R 5", _REGIONS, columns="batch x1 y1 x2 y2")
    mapping_channel = Input(INT32, _BINS, _MAPPING, layout=NHWC)
    batch, height, width = MAPS_SHAPE
    vendor = PsRoiPoolForward.vendor
    bottom_grad = Output(FLOAT, "batch height width C", "The gradient of the feature maps.", layout=NHWC)

    deduce = {"C": "pooled_height * pooled_width * output_dim"}
    checks = (*_checks("bottom_grad", "top_grad"), NotEmpty("rois"), DoneIfEmpty(), Pointers())
    example = {
        "height": 38,
        "width": 50,
        "R": 64,
        "output_dim": 4,
        "pooled_height": 7,
        "pooled_width": "pooled_height",
        "rois": "regions(random, R, (batch, height, width), spatial_scale)",
        "mapping_channel": "random.integers(prod(shape[1:]), size=shape)",
    }
    flops = "bottom_grad.count + 4 * top_grad.count"
    worst_flops = (
        "bottom_grad.count"
        " + 4 * R * (output_dim + 16) * (height + 2 * pooled_height) * (width + 2 * pooled_width)"
    )
    differences = ("A batch index out of range is a fault, and so is a channel that a pixel lacks.",)
