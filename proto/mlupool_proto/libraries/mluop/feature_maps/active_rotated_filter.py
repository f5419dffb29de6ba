"""The rotating filters of Oriented Response Networks."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Dtypes,
    Input,
    Need,
    NotEmpty,
    Operator,
    Output,
    Pointers,
    Query,
    Shapes,
    Vendor,
    Workspace,
)
from mlupool_proto.types.dtypes import FLOATS, INT32


class ActiveRotatedFilterForward(Operator):
    """Makes turned copies of each filter, by moving its weights among orientations and taps."""

    input = Input(FLOATS, "O I R K K", "The filters, by output plane, input plane and orientation.")
    indices = Input(INT32, "R K K Turns", "Where each weight goes in each copy, from 1 to R * K * K.")
    workspace = Workspace("input.bytes")
    output = Output("input", "O*Turns I*R K K", "The copies, by filter and then turn.")
    vendor = Vendor(real="R, K and Turns have only a few values each.", right="They may have any.")

    checks = (
        Shapes(),
        Need("R in (1, 2, 4, 8, 16, 32, 64, 128)", when="vendor"),
        Need("K in (1, 3)", when="vendor"),
        Need("Turns in (2, 4, 8)", when="vendor"),
        Contiguous(),
        Dtypes(),
        Countable(),
        NotEmpty(),
        Pointers(),
    )
    example = {
        "O": 32,
        "I": 32,
        "R": 2,
        "K": 3,
        "indices": "1 + shuffled(random, Turns, R * K * K).T.reshape(shape)",
    }
    queries = (Query("mluOpGetActiveRotatedFilterForwardWorkspaceSize", "input"),)
    only_moves = True
    flops = "output.count"
    worst_flops = flops
    differences = (
        "This follows indices, as the header says. The real library assumes the usual table of even turns.",
        "An index out of range is a fault.",
        "A place that no index names is 0, and one named twice takes the later weight.",
    )
