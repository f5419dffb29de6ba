"""Summing of points into a bird's-eye view."""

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
    Scalar,
    Shapes,
)
from mlupool_proto.types.dtypes import FLOAT, INT32


class VoxelPoolingForward(Operator):
    """Sums the features of the points in each vertical column of a grid. Points outside it are dropped."""

    batch_size = Scalar(int, "The number of clouds.", fixed=Deduced("geom_xyz.dims[0]"))
    num_points = Scalar(int, "The points in a cloud.", fixed=Deduced("geom_xyz.dims[1]"))
    num_channels = Scalar(int, "The features of a point.", fixed=Deduced("input_features.dims[2]"))
    num_voxel_x = Scalar(int, "The cells of the grid along x.")
    num_voxel_y = Scalar(int, "The cells of the grid along y.")
    num_voxel_z = Scalar(int, "The cells of the grid along z.", default=1)
    geom_xyz = Input(INT32, "batch_size num_points 3", "The cell of each point, as (x, y, z).")
    input_features = Input(FLOAT, "batch_size num_points num_channels", "The features of the points.")
    output_features = Output(FLOAT, "batch_size num_voxel_y num_voxel_x num_channels", "The sums.")
    pos_memo = Output(
        INT32,
        "batch_size num_points 3",
        "Where each point went, as (batch index, y, x), or three times -1.",
        blank="-1",
    )

    checks = (
        Dtypes(),
        Need("num_voxel_x > 0"),
        Need("num_voxel_y > 0"),
        Need("num_voxel_z > 0"),
        Shapes(),
        Need("num_channels > 0"),
        NotEmpty("geom_xyz"),
        Contiguous(),
        Countable(),
        Pointers(),
    )
    example = {
        "batch_size": 1,
        "num_points": 4096,
        "num_channels": 32,
        "num_voxel_x": 32,
        "num_voxel_y": 32,
        "geom_xyz": "random.integers((num_voxel_x, num_voxel_y, num_voxel_z), size=shape)",
    }
    flops = "input_features.count + 5 * geom_xyz.count"
    worst_flops = flops
    differences = (
        "The header has the caller fill pos_memo with -1. Neither the real library nor this one needs that.",
    )
