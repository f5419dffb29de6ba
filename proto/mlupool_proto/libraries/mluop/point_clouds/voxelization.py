"""Grouping of points into voxels of bounded size."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    DoneIf,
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
    Workspace,
)
from mlupool_proto.types.dtypes import FLOAT, INT32


class Voxelization(Operator):
    """Sorts points into the cells of a grid, numbering the occupied cells by first appearance.

    Along each axis the grid starts at the least coordinate, and has (greatest - least) / size cells, rounded to the
    nearest whole number with halves up. A point is in cell floor((p - least) / size). Both are computed in float32.

    So the grid, and not the range, decides which points are kept. From 0 to 10, a size of 4 makes three cells and
    keeps 0 <= p < 12, and a size of 3 makes three too and keeps only 0 <= p < 9.

    Points outside the grid, in a full voxel, or in a voxel past max_voxels are dropped. Unused output is 0.
    """

    points = Input(FLOAT, "N C", "The points: x, y, z, then any features.", columns="x y z ...")
    voxel_size = Input(FLOAT, "3", "The size of a cell along x, y and z.", columns="x y z | dx dy dz")
    coors_range = Input(
        FLOAT, "6", "The least x, y and z of the range, then the greatest.", columns="x1 y1 z1 x2 y2 z2"
    )
    max_points = Scalar(int, "The most points to keep in a voxel.", default=35)
    max_voxels = Scalar(int, "The most voxels to make.", default=20_000)
    NDim = Scalar(int, "The number of coordinates: 3.", fixed=3)
    deterministic = Scalar(bool, "Must be true.", fixed=True)
    workspace = Workspace("24 * N")
    voxels = Output(FLOAT, "max_voxels max_points C", "The points of each voxel.", valid="voxel_num")
    coors = Output(INT32, "max_voxels 3", "The cell of each voxel, as (z, y, x).", valid="voxel_num")
    num_points_per_voxel = Output(
        INT32, "max_voxels", "The number of points in each voxel.", valid="voxel_num"
    )
    voxel_num = Output(INT32, "1", "The number of voxels.")

    checks = (
        Need("deterministic"),
        Need("max_points >= 0"),
        Need("max_voxels >= 0"),
        Shapes(),
        Need("NDim == 3"),
        Contiguous(),
        Dtypes(),
        Countable("points coors num_points_per_voxel"),
        NotEmpty("points"),
        Pointers("workspace"),
        DoneIf("max_points == 0 or max_voxels == 0"),
        Need("C >= 3", "a point has x, y and z"),
    )
    example = {
        "N": 10_000,
        "C": 4,
        "max_points": 5,
        "max_voxels": 4000,
        "points": "random.uniform(-4, 4, shape)",
        "voxel_size": "0.125, 0.125, 8",
        "coors_range": "-4, -4, -4, 4, 4, 4",
    }
    queries = (
        Query(
            "mluOpGetVoxelizationWorkspaceSize",
            "points voxel_size coors_range max_points max_voxels NDim deterministic "
            "voxels coors num_points_per_voxel voxel_num",
            checks[:-1],
        ),
    )
    only_moves = True
    flops = "50 * N"
    # All the voxels may collide in the hash table.
    worst_flops = f"{flops} + N * min(N, max_voxels)"
    differences = (
        "Points of fewer than three values are BAD_PARAM.",
        "As in the real library, data pointers are not tested at the call: a NULL one is a fault.",
    )
