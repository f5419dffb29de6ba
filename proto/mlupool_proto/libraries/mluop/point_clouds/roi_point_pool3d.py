"""Sampling of the points in each box."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Deduced,
    Dtypes,
    Input,
    Need,
    NotEmpty,
    Operator,
    Output,
    Pointers,
    Query,
    Scalar,
    Shapes,
    Vendor,
    Workspace,
)
from mlupool_proto.types.dtypes import FLOATS, INT32


class RoiPointPool3d(Operator):
    """Gathers the earliest points in each box, and repeats them in turn if they are too few.

    A box's top and bottom are inside it, and its sides are not. An empty box gives zeros.
    """

    python_name = "roi_point_pool3d"

    batch_size = Scalar(int, "The number of clouds.", fixed=Deduced("points.dims[0]"))
    pts_num = Scalar(int, "The points in a cloud.", fixed=Deduced("points.dims[1]"))
    boxes_num = Scalar(int, "The boxes of a cloud.", fixed=Deduced("boxes3d.dims[1]"))
    feature_in_len = Scalar(int, "The features of a point.", fixed=Deduced("point_features.dims[2]"))
    sampled_pts_num = Scalar(int, "The points to take from each box.", default=512)
    points = Input(FLOATS, "batch_size pts_num 3", "The points.")
    point_features = Input("points", "batch_size pts_num feature_in_len", "Their features.")
    boxes3d = Input(
        "points",
        "batch_size boxes_num 7",
        "The boxes, as x, y and z of the bottom's centre, three sides, and radians about z.",
    )
    workspace = Workspace("points.bytes + point_features.bytes")
    pooled_features = Output(
        "points",
        "batch_size boxes_num sampled_pts_num 3+feature_in_len",
        "The x, y, z and features of each point taken.",
    )
    pooled_empty_flag = Output(
        INT32, "batch_size boxes_num", "1 for a box without points, else 0.", blank="1"
    )
    vendor = Vendor(
        real="If the z of a point or a box, or a box's height, is NaN, only x and y are tested.",
        right="Then the point is not in the box.",
    )

    _arrangement = (Shapes(), Contiguous(), Dtypes())
    _not_empty = (Need("feature_in_len > 0"), Need("sampled_pts_num > 0"), NotEmpty())
    checks = (*_arrangement, *_not_empty, Pointers())
    example = {
        "batch_size": 1,
        "pts_num": 4096,
        "boxes_num": 32,
        "sampled_pts_num": 128,
        "points": "cloud(random, batch_size, pts_num)",
        "boxes3d": "cuboids(random, batch_size, boxes_num)",
    }
    queries = (
        Query(
            "mluOpGetRoiPointPool3dWorkspaceSize",
            "batch_size pts_num boxes_num feature_in_len sampled_pts_num "
            "points point_features boxes3d pooled_features pooled_empty_flag",
            (*_arrangement, Countable(), *_not_empty),
        ),
    )
    only_moves = True
    flops = "batch_size * (200 * pts_num + boxes_num * (1000 + 20 * sampled_pts_num))"
    device_flops = "27 * batch_size * boxes_num * pts_num"
    worst_flops = f"{flops} + 30 * batch_size * boxes_num * pts_num"
    differences = (
        "Half points are tested against their boxes in float32.",
        "The real workspace has a further part, whose size is not public.",
    )
