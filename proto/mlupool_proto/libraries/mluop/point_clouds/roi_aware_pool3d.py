"""Pooling of the points in each box into a grid of voxels."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Deduced,
    Dtypes,
    Input,
    Need,
    NotEmpty,
    Operator,
    Option,
    Output,
    Pointers,
    Query,
    Scalar,
    Shapes,
    Spelling,
    Supported,
    Vendor,
    Workspace,
)
from mlupool_proto.types.dtypes import FLOATS, INT32

_POOLED = "boxes_num out_x out_y out_z channels"
_LISTS = "boxes_num out_x out_y out_z max_pts_each_voxel"
_SETTINGS = (
    Need("pool_method in (0, 1)"),
    Need("max_pts_each_voxel > 0"),
    Need("out_x > 0"),
    Need("out_y > 0"),
    Need("out_z > 0"),
)
_LIMITS = (Supported("boxes_num < 65536"), Supported("channels < 65536"))


class RoiAwarePool3dForward(Operator):
    """Divides each box into voxels along its own axes, and pools the earliest points of each voxel.

    A box's top and bottom are inside it, and its sides are not. A maximum passes over NaN.
    An empty voxel gives 0.
    """

    python_name = "roi_aware_pool3d_forward"

    pool_method = Scalar(int, "0 takes the maximum of a voxel's points, 1 their average.", default=0)
    boxes_num = Scalar(int, "The number of boxes.", fixed=Deduced("rois.dims[0]"))
    pts_num = Scalar(int, "The number of points.", fixed=Deduced("pts.dims[0]"))
    channels = Scalar(int, "The features of a point.", fixed=Deduced("pts_feature.dims[1]"))
    rois = Input(
        FLOATS,
        "boxes_num 7",
        "The boxes, as x, y and z of the bottom's centre, three sides, and radians about z.",
        columns="x y z dx dy dz angle",
    )
    pts = Input("rois", "pts_num 3", "The points.", columns="x y z")
    pts_feature = Input("rois", "pts_num channels", "Their features.")
    workspace = Workspace(
        "pts_feature.dims[0] * (3 + pts_feature.dims[1] + max(pts_feature.dims[1], 3))"
        " * (2 if pts_feature.dtype == HALF else 4)"
    )
    max_pts_each_voxel = Scalar(int, "One more than the most points that a voxel takes.", default=128)
    out_x = Scalar(int, "The voxels along a box's first side.", default=14)
    out_y = Scalar(int, "The voxels along its second side.", default=Deduced("out_x"))
    out_z = Scalar(int, "The voxels along its height.", default=Deduced("out_x"))
    argmax = Output(
        INT32,
        _POOLED,
        "The point that has each maximum, or -1. For an average, zeros.",
        optional=True,
        blank="0 if pool_method else -1",
    )
    pts_idx_of_voxels = Output(INT32, _LISTS, "For each voxel, a count, so many points, and then zeros.")
    pooled_features = Output("rois", _POOLED, "The features of each voxel.")
    vendor = Vendor(
        real="If the z of a point or a box, or a box's height, is NaN, only x and y are tested. "
        "A maximum passes over -inf.",
        right="Such a point is not in the box, and -inf can be a maximum.",
    )

    _always = "rois pts pts_feature pts_idx_of_voxels pooled_features"
    checks = (
        *_SETTINGS,
        Shapes(_always),
        Dtypes(_always),
        Need("channels > 0"),
        NotEmpty("rois pts"),
        Contiguous(),
        *_LIMITS,
        Supported("max_pts_each_voxel <= (2944 if rois.dtype == HALF else 2976)"),
        Countable(_always),
        Supported("boxes_num * pts_num < 2**31"),
        Pointers(f"workspace {_always}"),
        Need("argmax is not None", "a maximum needs it", when="pool_method == 0"),
        Shapes("argmax", when="pool_method == 0"),
        Dtypes("argmax", when="pool_method == 0"),
        Pointers("argmax", when="pool_method == 0"),
    )
    gradients = {"pts_feature": "roi_aware_pool3d_backward(pts_idx_of_voxels, argmax, grad_pooled_features)"}
    example = {
        "boxes_num": 16,
        "pts_num": 4096,
        "out_x": 6,
        "max_pts_each_voxel": 16,
        "rois": "cuboids(random, boxes_num)",
        "pts": "cloud(random, pts_num)",
    }
    queries = (
        Query(
            "mluOpGetRoiAwarePool3dForwardWorkspaceSize",
            "rois pts pts_feature",
            old_name="mluOpGetRoiawarePool3dForwardWorkspaceSize",
            optional="rois pts",
        ),
    )
    spellings = (Spelling("mluOpRoiawarePool3dForward"),)
    flops = "pts_num * (200 + 2 * channels) + 1000 * boxes_num + pooled_features.count"
    device_flops = "27 * boxes_num * pts_num + pooled_features.count"
    worst_flops = f"{flops} + boxes_num * pts_num * (60 + 2 * channels)"
    differences = (
        "Half points are placed in their voxels in float32.",
        "For an average, argmax may be NULL.",
    )


class RoiAwarePool3dBackward(Operator):
    """The gradient of RoiAwarePool3dForward with respect to the points' features."""

    python_name = "roi_aware_pool3d_backward"

    pool_method = Scalar(int, "0 if the voxels hold maxima, 1 if averages.", default=0)
    boxes_num = Scalar(int, "The number of boxes.", fixed=Deduced("grad_out.dims[0]"))
    out_x = Scalar(int, "The voxels along a box's first side.", fixed=Deduced("grad_out.dims[1]"))
    out_y = Scalar(int, "The voxels along its second side.", fixed=Deduced("grad_out.dims[2]"))
    out_z = Scalar(int, "The voxels along its height.", fixed=Deduced("grad_out.dims[3]"))
    channels = Scalar(int, "The features of a point.", fixed=Deduced("grad_out.dims[4]"))
    max_pts_each_voxel = Scalar(
        int, "The length of a voxel's list.", fixed=Deduced("pts_idx_of_voxels.dims[4]")
    )
    pts_idx_of_voxels = Input(INT32, _LISTS, "For each voxel, a count and so many points. Read for averages.")
    argmax = Input(INT32, _POOLED, "The point that has each maximum, or -1. Read for maxima.")
    grad_out = Input(FLOATS, _POOLED, "The gradient of the voxels' features.")
    pts_num = Option(int, "The number of points.")
    grad_in = Output("grad_out", "pts_num channels", "The gradient of the points' features.")

    checks = (
        Shapes(),
        Dtypes(),
        *_SETTINGS,
        NotEmpty(),
        Contiguous(),
        *_LIMITS,
        Supported("max_pts_each_voxel <= 98240"),
        Countable(),
        Pointers(),
    )
    example = {
        "pts_num": 4096,
        "pts_idx_of_voxels": "random.integers(min(pts_num, max_pts_each_voxel), size=shape)",
        "argmax": "random.integers(pts_num, size=shape)",
    }
    spellings = (Spelling("mluOpRoiawarePool3dBackward"),)
    flops = "2 * grad_out.count"
    worst_flops = "2 * grad_out.count * (max_pts_each_voxel if pool_method else 1) + 2 * grad_in.count"
    differences = ("A point that does not exist, or a count that its list cannot hold, is a fault.",)
