"""Refinement of a feature map by a rotated box at each pixel."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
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
)
from mlupool_proto.types.dtypes import FLOATS
from mlupool_proto.types.layouts import NHWC

_BOXES = "One box for each pixel, as (centre y, centre x, width, height, radians)."

_WELL_FORMED = (Ranks(), Dtypes(), Layouts(), Contiguous(), Shapes())
_SETTINGS = (Need("points in (1, 5)"), Need("spatial_scale > 0"))


class RotatedFeatureAlignForward(Operator):
    """Adds to each pixel the samples at the centre of its box and, for 5 points, at the four corners.

    A sample more than a pixel outside the map, or not at a finite place, counts as 0.
    """

    input = Input(FLOATS, "B H W C", "The feature maps.", layout=NHWC)
    bboxes = Input("input", "B H W 5", _BOXES)
    spatial_scale = Scalar(float, "Takes the boxes' centres and sides to the feature map's.", default=1.0)
    points = Scalar(int, "The samples of a box: 1 or 5.", default=1)
    output = Output("input", "B H W C", "The refined maps.", layout=NHWC)

    checks = (*_WELL_FORMED, Countable(), NotEmpty(), *_SETTINGS, Pointers())
    gradients = {"input": "rotated_feature_align_backward(grad_output, bboxes)"}
    example = {
        "B": 1,
        "H": 38,
        "W": 50,
        "C": 64,
        "bboxes": "rotated_box_of_each_pixel(random, shape, spatial_scale)",
    }
    flops = "8 * points * B * H * W * (C + 16)"
    worst_flops = flops


class RotatedFeatureAlignBackward(Operator):
    """Takes the gradient of RotatedFeatureAlignForward's result back to the feature maps."""

    top_output = Input(FLOATS, "B H W C", "The gradient of the refined maps.", layout=NHWC)
    bboxes = Input("top_output", "B H W 5", _BOXES)
    spatial_scale = RotatedFeatureAlignForward.spatial_scale
    points = RotatedFeatureAlignForward.points
    bottom_input = Output("top_output", "B H W C", "The gradient of the feature maps.", layout=NHWC)

    checks = (*_WELL_FORMED, *_SETTINGS, Countable(), NotEmpty(), Pointers())
    example = RotatedFeatureAlignForward.example
    flops = RotatedFeatureAlignForward.flops
    worst_flops = flops
