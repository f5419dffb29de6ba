"""Reduction of all the points in each voxel, however many they are."""

from mlupool_proto.declare import (
    ClearIf,
    Contiguous,
    Countable,
    DoneIf,
    DoneIfEmpty,
    Dtypes,
    InEnum,
    Input,
    Need,
    Operator,
    Output,
    Overwrites,
    Pointers,
    Query,
    Ranks,
    Scalar,
    Shapes,
    Vendor,
    Workspace,
)
from mlupool_proto.types.dtypes import FLOAT, INT32
from mlupool_proto.types.enums import ReduceMode


class DynamicPointToVoxelForward(Operator):
    """Combines the features of the points that share a voxel. Voxels come sorted by their coordinates.

    A point with a negative coordinate is in no voxel. A maximum passes over NaN.
    """

    reduce_type = Scalar(
        ReduceMode, "Takes the maximum, the mean or the sum.", default=ReduceMode.MLUOP_REDUCE_DMAX
    )
    feats = Input(FLOAT, "N C", "The features of the points.")
    coors = Input(INT32, "N 3", "The voxel of each point.")
    workspace = Workspace("8 * coors.count")
    voxel_feats = Output(FLOAT, "M C", "The features of each voxel.", valid="voxel_num")
    voxel_coors = Output(INT32, "M 3", "The coordinates of each voxel.", valid="voxel_num")
    point2voxel_map = Output(INT32, "N", "The number of each point's voxel, or -1.", blank="-1")
    voxel_points_count = Output(INT32, "M", "The number of points in each voxel.", valid="voxel_num")
    voxel_num = Output(INT32, "1", "The number of voxels.")
    masked_coors = Overwrites(
        "coors", "The coordinates, with all three -1 for a point in no voxel.", hidden=True
    )
    vendor = Vendor(
        real="Points that have no features make no voxels, and a sum is refused.",
        right="They are grouped like any others, and a sum works.",
    )

    checks = (
        Ranks(),
        Contiguous(),
        Dtypes(),
        Need("reduce_type in (MLUOP_REDUCE_DMAX, MLUOP_REDUCE_DMEAN)", when="vendor"),
        InEnum(),
        Shapes(),
        Need("M <= N"),
        Countable(),
        DoneIf("N == 0 or (vendor and C == 0)"),
        Pointers(),
    )
    gradients = {
        "feats": "dynamic_point_to_voxel_backward(grad_voxel_feats, feats, voxel_feats, point2voxel_map, "
        "voxel_points_count, point2voxel_map.new_full((1,), M), vendor=False)"
    }
    example = {"N": 10_000, "C": 4, "coors": "random.integers(16, size=shape)"}
    queries = (Query("mluOpGetDynamicPointToVoxelForwardWorkspaceSize", "feats coors"),)
    deduce = {"M": "N"}
    flops = "N * (C + 100)"
    worst_flops = flops
    differences = (
        "As in the real library, the C function writes to coors, and sets the unused rows of voxel_feats "
        "to -inf for a maximum and to 0 for a mean.",
        "More voxels than the outputs have rows is a fault.",
        "The real workspace's size is not public, so this one is an estimate.",
    )


class DynamicPointToVoxelBackward(Operator):
    """Gives the gradient of each voxel's maximum to the earliest point that holds that maximum.

    That of a mean or a sum goes to all the voxel's points.
    """

    reduce_type = Scalar(ReduceMode, "What the voxels hold.", default=ReduceMode.MLUOP_REDUCE_DMAX)
    grad_voxel_feats = Input(FLOAT, "M C", "The gradient of voxel_feats.")
    feats = Input(FLOAT, "N C", "The features of the points.")
    voxel_feats = Input(FLOAT, "M C", "The maxima of each voxel.")
    point2voxel_map = Input(INT32, "N", "The number of each point's voxel, or -1.")
    voxel_points_count = Input(INT32, "M", "The number of points in each voxel. Read for means.")
    voxel_num = Input(INT32, "1", "The number of voxels. If it is 0, so is the result.")
    workspace = Workspace("4 * feats.count")
    grad_feats = Output(FLOAT, "N C", "The gradient of feats.")
    vendor = Vendor(
        real="It takes only maxima, and only so many points that their map fits in a core's memory.",
        right="It takes means and sums too, and any number of points.",
    )

    checks = (
        Contiguous(),
        Dtypes(),
        Shapes(),
        Need("M <= N"),
        Need("reduce_type == MLUOP_REDUCE_DMAX", when="vendor"),
        InEnum(),
        Countable("feats"),
        Need("5 * N + 20 * C + 4 <= device.nram", "the map must fit in a core's memory", when="vendor"),
        DoneIfEmpty("grad_feats"),
        Pointers("grad_voxel_feats voxel_feats voxel_points_count", when="M > 0"),
        Pointers("feats point2voxel_map voxel_num grad_feats workspace"),
        ClearIf("M == 0", "grad_feats"),
    )
    example = {
        "N": 10_000,
        "M": "1 + N // 4",
        "C": 4,
        "feats": "random.integers(3, size=shape)",
        "voxel_feats": "2",
        "point2voxel_map": "random.integers(M, size=shape)",
        "voxel_num": "M",
    }
    queries = (
        Query(
            "mluOpGetDynamicPointToVoxelBackwardWorkspaceSize",
            "reduce_type grad_voxel_feats feats voxel_feats point2voxel_map voxel_points_count voxel_num",
        ),
    )
    flops = "N * (2 * C + 20)"
    worst_flops = flops
    differences = ("An entry of point2voxel_map that is neither -1 nor a row of voxel_feats is a fault.",)
