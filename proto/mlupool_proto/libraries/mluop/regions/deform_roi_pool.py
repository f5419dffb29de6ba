"""Bilinear pooling of upright regions whose bins move."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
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
    Vendor,
)
from mlupool_proto.declare.rules import Rule
from mlupool_proto.libraries.mluop.maps import FORWARD_SIZES
from mlupool_proto.types.dtypes import FLOATS
from mlupool_proto.types.layouts import NHWC

_REGIONS = "The regions, as (batch index, x1, y1, x2, y2)."
_OFFSETS = "How far each bin moves: a plane for x and one for y, in units of gamma times the region's side."
_BINS = "R pooled_height pooled_width C"
_PLANES = "R 2 pooled_height pooled_width"

_WELL_FORMED = (
    Layouts(),
    Contiguous(),
    Dtypes(),
    Need("pooled_height > 0"),
    Need("pooled_width > 0"),
    Shapes(),
)


def _paired(name: str) -> Need:
    return Need(f"({name} is None) == ({name}_ptr == 0)", "a descriptor and its pointer come together")


def _unless_empty(bins: str) -> tuple[Rule, ...]:
    return (
        NotEmpty(f"rois {bins}"),
        Need("B > 0", "a region needs an image"),
        DoneIfEmpty("input"),
        Pointers(),
    )


class DeformRoiPoolForward(Operator):
    """Averages the bins of each region as an aligned RoiAlignForward does, after moving each by its offset.

    A bin whose region or offset is not finite is 0.
    """

    input = Input(FLOATS, "B H W C", "The feature maps.", layout=NHWC)
    rois = Input("input", "R 5", _REGIONS, columns="batch x1 y1 x2 y2")
    offset = Input("input", _PLANES, _OFFSETS, optional=True)
    pooled_height = Scalar(
        int, "The rows of bins in a region.", default=Deduced("offset.dims[2] if offset else 7")
    )
    pooled_width = Scalar(
        int, "The columns of bins in a region.", default=Deduced("offset.dims[3] if offset else 7")
    )
    spatial_scale = Scalar(float, "Takes the regions' coordinates to the feature map's.", default=1.0)
    sampling_ratio = Scalar(
        int, "The samples along each side of a bin; 0 or less for one a pixel.", default=0
    )
    gamma = Scalar(float, "Scales the offsets.", default=0.1)
    output = Output("input", _BINS, "The bins.", layout=NHWC)

    checks = (*_WELL_FORMED, Countable(), _paired("offset"), *_unless_empty("output"))
    gradients = {"input offset": "deform_roi_pool_backward(grad_output, input, rois, offset)"}
    example = {
        **FORWARD_SIZES,
        "pooled_height": 7,
        "pooled_width": 7,
        "rois": "regions(random, R, (B, H, W), spatial_scale)",
        "offset": "normal(random, *shape)",
    }
    flops = "8 * output.count * max(sampling_ratio, 2) ** 2"
    worst_flops = (
        "8 * R * pooled_height * pooled_width * (C + 16) * max(4 * (H + 2) * (W + 2), sampling_ratio**2)"
    )
    differences = (
        "A batch index out of range is a fault.",
        "The maps and the bins must have rank 4, which the real library assumes without a check.",
    )


class DeformRoiPoolBackward(Operator):
    """Takes the gradient of DeformRoiPoolForward's bins back to the feature maps and the offsets."""

    grad_output = Input(FLOATS, _BINS, "The gradient of the bins.", layout=NHWC)
    input = Input("grad_output", "B H W C", "The feature maps.", layout=NHWC)
    rois = Input("grad_output", "R 5", _REGIONS, columns="batch x1 y1 x2 y2")
    offset = Input("grad_output", _PLANES, _OFFSETS, optional=True)
    pooled_height = Scalar(int, "The rows of bins in a region.", fixed=Deduced("grad_output.dims[1]"))
    pooled_width = Scalar(int, "The columns of bins in a region.", fixed=Deduced("grad_output.dims[2]"))
    spatial_scale = DeformRoiPoolForward.spatial_scale
    sampling_ratio = DeformRoiPoolForward.sampling_ratio
    gamma = DeformRoiPoolForward.gamma
    vendor = Vendor(
        real="grad_offset weighs a sample's clamped neighbours by its unclamped position, so within a "
        "pixel of the map's edge it is not the derivative.",
        right="It is the derivative there too.",
    )
    grad_input = Output("grad_output", "B H W C", "The gradient of the feature maps.", layout=NHWC)
    grad_offset = Output(
        "grad_output", _PLANES, "The gradient of the offsets.", optional=True, wanted="offset"
    )

    checks = (
        *_WELL_FORMED,
        _paired("offset"),
        _paired("grad_offset"),
        Need("(offset is None) == (grad_offset is None)"),
        Countable(),
        *_unless_empty("grad_output"),
    )
    example = DeformRoiPoolForward.example
    flops = "(24 if offset else 8) * grad_output.count * max(sampling_ratio, 2) ** 2"
    worst_flops = f"3 * {DeformRoiPoolForward.worst_flops}"
    differences = DeformRoiPoolForward.differences
