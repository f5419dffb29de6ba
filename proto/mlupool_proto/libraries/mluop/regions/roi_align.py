"""Bilinear pooling of upright regions."""

from mlupool_proto.declare import (
    BAD_PARAM,
    ClearIf,
    Contiguous,
    Countable,
    Deduced,
    Descriptor,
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
    Spelling,
    Uses,
    Vendor,
)
from mlupool_proto.libraries.mluop.maps import BACKWARD_SIZES, FORWARD_SIZES, MAPS_SHAPE
from mlupool_proto.types.dtypes import FLOATS
from mlupool_proto.types.layouts import ARRAY, NHWC

_REGIONS = "The regions, as (batch index, x1, y1, x2, y2)."
_BINS = "R pooled_height pooled_width C"


class RoiAlignForwardDescriptor(Descriptor):
    """The settings of RoiAlignForward."""

    c_tag = "cnnlRoiAlignStruct"
    setter = "mluOpSetRoiAlignForwardDescriptor_v2"
    argument = "roialign_desc"
    destroy_argument = "desc"

    pooled_height = Scalar(int, "The rows of bins in a region.", default=7)
    pooled_width = Scalar(int, "The columns of bins in a region.", default=7)
    sampling_ratio = Scalar(
        int, "The samples along each side of a bin; 0 or less for one a pixel.", default=0
    )
    spatial_scale = Scalar(float, "Takes the boxes' coordinates to the feature map's.", default=1.0)
    pool_mode = Scalar(int, "0 takes the largest sample of a bin, 1 their average.", default=1)
    aligned = Scalar(
        bool, "Whether to shift boxes by -0.5 pixels. If not, their sides are at least 1.", default=True
    )

    checks = (
        Need("pooled_height > 0"),
        Need("pooled_width > 0"),
        Need("pool_mode in (0, 1)"),
    )


class RoiAlignForward(Operator):
    """Pools each region of a feature map into a fixed grid of bins, sampling between the pixels.

    A sample more than a pixel outside the map counts as 0. A box that is not finite has no samples, nor has
    an aligned one without area at one sample a pixel. Its bins are 0, and the coordinates of its maxima -1.
    """

    c_name = "mluOpRoiAlignForward_v2"

    roialign_desc = Uses(RoiAlignForwardDescriptor)
    input = Input(FLOATS, "B H W C", "The feature maps.", layout=NHWC)
    boxes = Input("input", "R 5", _REGIONS, layout=ARRAY, columns="batch x1 y1 x2 y2")
    vendor = Vendor(
        real="A bin with no sample above the lowest float has that as its maximum. A maximum whose y is -1 "
        "says so, and thus gets no gradient.",
        right="A bin with no sample has the maximum 0, and any other the greatest of its samples, which is "
        "NaN only if all are. A y of -1 is given as 0, which samples the same pixels.",
    )
    output = Output("input", _BINS, "The bins.", layout=NHWC)
    argmax_x = Output("input", _BINS, "The x of each maximum.", layout=NHWC, only_if="pool_mode == 0")
    argmax_y = Output("input", _BINS, "The y of each maximum.", layout=NHWC, only_if="pool_mode == 0")

    checks = (
        Pointers(),
        Dtypes(),
        Layouts(),
        Shapes(),
        Contiguous(),
        Countable(),
        DoneIfEmpty("output"),
        Need("B > 0", "a box needs an image"),
        NotEmpty("input"),
    )
    gradients = {
        "input": "roi_align_backward(grad_output, boxes, argmax_x, argmax_y, batch=B, height=H, width=W)"
    }
    example = {**FORWARD_SIZES, "boxes": "regions(random, R, (B, H, W), spatial_scale)"}
    flops = "8 * output.count * max(sampling_ratio, 2) ** 2"
    worst_flops = (
        "8 * R * pooled_height * pooled_width * (C + 16) * max(4 * (H + 2) * (W + 2), sampling_ratio**2)"
    )
    differences = (
        "The real library's checks are not public, so these are the header's rules.",
        "A batch index out of range is a fault.",
    )


class RoiAlignBackward(Operator):
    """Takes the gradient of RoiAlignForward's bins back to the feature maps.

    A maximum whose `argmax_y` is -1, or that lies outside the map, has no gradient.
    """

    c_name = "mluOpRoiAlignBackward_v2"

    grads = Input(FLOATS, "R P Q C", "The gradient of the bins.", layout=NHWC)
    boxes = Input("grads", "R 5", _REGIONS, layout=ARRAY, columns="batch x1 y1 x2 y2")
    argmax_x = Input("grads", "R P Q C", "The x of each maximum.", layout=NHWC, only_if="pool_mode == 0")
    argmax_y = Input("grads", "R P Q C", "The y of each maximum.", layout=NHWC, only_if="pool_mode == 0")
    batch, height, width = MAPS_SHAPE
    spatial_scale = RoiAlignForwardDescriptor.spatial_scale
    sampling_ratio = RoiAlignForwardDescriptor.sampling_ratio
    aligned = RoiAlignForwardDescriptor.aligned
    pool_mode = Scalar(
        int, "0 if the bins are maxima, 1 if averages.", default=Deduced("0 if argmax_x or argmax_y else 1")
    )
    vendor = Vendor(
        real="spatial_scale must be above 0 and at most 1.",
        right="It may be any that RoiAlignForward takes.",
    )
    grads_image = Output("grads", "batch height width C", "The gradient of the feature maps.", layout=NHWC)

    spellings = (
        Spelling(
            "mluOpRoiAlignBackward",
            "spatial_scale sampling_ratio aligned grads boxes grads_image",
            implies={"pool_mode": 1},
            deprecated=False,
        ),
    )
    checks = (
        Pointers(),
        Need("pool_mode in (0, 1)"),
        Need("0 < spatial_scale <= 1", when="vendor"),
        Dtypes(),
        Layouts(),
        Shapes(),
        Contiguous(status=BAD_PARAM),
        Countable(status=BAD_PARAM),
        ClearIf("grads.count == 0", "grads_image"),
        Need("batch > 0", "a box needs an image"),
        NotEmpty("grads_image"),
    )
    example = {
        **BACKWARD_SIZES,
        "P": 7,
        "Q": 7,
        "boxes": "regions(random, R, (batch, height, width), spatial_scale)",
    }
    flops = "8 * grads.count * max(sampling_ratio, 2) ** 2"
    worst_flops = "8 * R * P * Q * (C + 16) * max(4 * (height + 2) * (width + 2), sampling_ratio**2)"
    differences = RoiAlignForward.differences
