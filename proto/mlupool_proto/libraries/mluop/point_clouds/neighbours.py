"""Searches for the points near a point."""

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
    Ranks,
    Scalar,
    Shapes,
    Supported,
    Workspace,
)
from mlupool_proto.types.dtypes import FLOATS, INT32


class BallQuery(Operator):
    """Lists the earliest points in a ball or a shell around each centre.

    A point at distance d counts if min_radius <= d < max_radius, or if d is 0. A short list is filled up with
    its first entry. For an empty ball the C function leaves idx as it was, and the array interfaces give zeros.
    """

    new_xyz = Input(FLOATS, "B M 3", "The centres.")
    xyz = Input("new_xyz", "B N 3", "The points.")
    min_radius = Scalar(float, "The inner radius.", default=0.0)
    max_radius = Scalar(float, "The outer radius.")
    nsample = Scalar(int, "The length of each list.", default=32)
    idx = Output(INT32, "B M nsample", "The indices of the points in each ball.", partial=True)

    checks = (
        Need("min_radius >= 0"),
        Need("max_radius >= 0"),
        Need("nsample >= 0"),
        Shapes(),
        Contiguous(),
        Dtypes(),
        Countable(),
        Supported("xyz.count <= 536_895_360", "the limit of this architecture", when="device.arch == 372"),
        NotEmpty("new_xyz"),
        DoneIf("N == 0 or nsample == 0"),
        Pointers(),
    )
    example = {
        "B": 1,
        "M": 256,
        "N": 4096,
        "max_radius": 0.8,
        "new_xyz": "cloud(random, B, M)",
        "xyz": "cloud(random, B, N)",
    }
    flops = "B * (200 * N + M * (1000 + 20 * nsample))"
    device_flops = "10 * B * M * N"
    worst_flops = f"{flops} + 30 * B * M * N"
    differences = ("Distances between half points are computed in float32.",)


class ThreeNNForward(Operator):
    """Finds the three nearest known points of each unknown one, nearest first. Of equals, the earlier wins.

    Where fewer than three are at a finite distance, the rest have distance inf and index 0.
    """

    python_name = "three_nn_forward"

    unknown = Input(FLOATS, "B N 3", "The points to search from.")
    known = Input("unknown", "B M 3", "The points to search among.")
    workspace = Workspace("known.bytes")
    dist2 = Output("unknown", "B N 3", "The squared distances.")
    idx = Output(INT32, "B N 3", "The indices into known.")

    checks = (
        Shapes(),
        Dtypes(),
        Contiguous(),
        Countable(),
        NotEmpty("unknown"),
        DoneIf("M == 0 and not (unknown_ptr and dist2_ptr and idx_ptr)"),
        Pointers(when="M > 0"),
    )
    example = {"B": 1, "N": 1024, "M": 256}
    queries = (Query("mluOpGetThreeNNForwardWorkspaceSize", "known", (Ranks(),)),)
    flops = "B * (200 * M + 1000 * N)"
    device_flops = "10 * B * N * M"
    worst_flops = f"{flops} + 15 * B * N * M"
    differences = (
        "Distances between half points are computed and compared in float32.",
        "The real workspace has a further part, whose size is not public.",
    )
