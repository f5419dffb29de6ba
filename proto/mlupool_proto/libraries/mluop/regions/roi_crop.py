"""Bilinear sampling of feature maps on given grids."""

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
    Shapes,
)
from mlupool_proto.declare.rules import Rule
from mlupool_proto.libraries.mluop.maps import BACKWARD_SIZES, FORWARD_SIZES, MAPS_SHAPE
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.layouts import NHWC


def _checks(batch: str) -> tuple[Rule, ...]:
    return (
        Dtypes(),
        Ranks(),
        Layouts(),
        Contiguous(),
        Shapes(),
        Countable(),
        NotEmpty(),
        Pointers(),
        Need(f"R % {batch} == 0", "each map has as many grids"),
    )


class RoiCropForward(Operator):
    """Samples the feature maps at the points of each grid. Consecutive grids share a map.

    Pixels outside the map count as 0, and a point that is not finite gives 0.
    """

    input = Input(FLOAT, "B H W C", "The feature maps.", layout=NHWC)
    grid = Input(FLOAT, "R P Q 2", "The points, as (y, x), with -1 and 1 at the centres of the outer pixels.")
    output = Output(FLOAT, "R P Q C", "The samples.", layout=NHWC)

    checks = _checks("B")
    gradients = {"input": "roi_crop_backward(grad_output, grid, batch=B, height=H, width=W)"}
    example = {**FORWARD_SIZES, "P": 7, "Q": 7, "grid": "random.uniform(-1, 1, shape)"}
    flops = "8 * R * P * Q * (C + 16)"
    worst_flops = flops
    differences = (
        "Grids that do not divide evenly among the maps are refused. The real library runs past the last map.",
    )


class RoiCropBackward(Operator):
    """Takes the gradient of RoiCropForward's samples back to the feature maps."""

    grad_output = Input(FLOAT, "R P Q C", "The gradient of the samples.", layout=NHWC)
    grid = RoiCropForward.grid
    batch, height, width = MAPS_SHAPE
    grad_input = Output(FLOAT, "batch height width C", "The gradient of the feature maps.", layout=NHWC)

    checks = _checks("batch")
    example = {**BACKWARD_SIZES, "P": 7, "Q": 7, "grid": "random.uniform(-1, 1, shape)"}
    flops = RoiCropForward.flops
    worst_flops = flops
    differences = RoiCropForward.differences
