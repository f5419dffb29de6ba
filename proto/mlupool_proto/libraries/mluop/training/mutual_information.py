"""The recursion of the RNN-T loss: a sum over all the ways to align S symbols with T frames."""

from mlupool_proto.declare import (
    NOT_SUPPORTED,
    Contiguous,
    Countable,
    DoneIf,
    Dtypes,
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
    Supported,
    Vendor,
    Workspace,
)
from mlupool_proto.types.dtypes import FLOAT, INT64

_BOUNDARY = "Each lattice's first and last cells, as (s, t, s, t). Without it they are (0, 0, S, T)."
_P = "The log of the total weight of the paths from the first cell to each cell."

_TENSORS = (
    Supported("px.dims[2] == py.dims[2] + 1", "the modified recursion is not supported"),
    Shapes(),
    Contiguous(),
    Dtypes(status=NOT_SUPPORTED),
    Countable(),
)
_BOUNDARY_IS_DESCRIBED = Need("opt_boundary is not None", when="opt_boundary_ptr")

_OUTSIDE = "A boundary that is not inverted and leaves the lattice is a fault."


class MutualInformationForward(Operator):
    """Sums the weights of all the paths through each lattice, in the log domain.

    Outside the boundary `p` keeps its old contents, which in the array interfaces are zeros.
    """

    px = Input(FLOAT, "B S T+1", "The log weight of the step from (s, t) to (s + 1, t).")
    py = Input(FLOAT, "B S+1 T", "The log weight of the step from (s, t) to (s, t + 1).")
    opt_boundary = Input(INT64, "B 4", _BOUNDARY, optional=True)
    p = Output(FLOAT, "B S+1 T+1", _P, partial=True)
    workspace = Workspace("0")
    ans = Output(FLOAT, "B", "The value of p at each last cell.")
    vendor = Vendor(
        real="A boundary that ends before it begins gives 0, and a NaN that reaches a cell through py is ignored.",
        right="Such a boundary has no path and gives minus infinity, and NaN spreads through both kinds of step.",
    )

    checks = (
        Ranks(),
        Need("px.dims[0] == py.dims[0] == p.dims[0] == ans.dims[0]"),
        *_TENSORS,
        DoneIf("B == 0"),
        Pointers("px", when="S > 0"),
        Pointers("py", when="T > 0"),
        Pointers("workspace p ans opt_boundary"),
        _BOUNDARY_IS_DESCRIBED,
    )
    gradients = {"px py": "mutual_information_backward(px, py, opt_boundary, p, grad_ans)"}
    example = {"B": 4, "S": 30, "T": 100, "px": "-random.random(shape)", "py": "-random.random(shape)"}
    queries = (Query("mluOpGetMutualInformationForwardWorkspaceSize", "px py opt_boundary p ans"),)
    flops = "40 * B * (S + 16) * (T + 16)"
    worst_flops = flops
    differences = (_OUTSIDE,)


class MutualInformationBackward(Operator):
    """Gives the gradients of the steps' log weights: each step's share of all the paths, times `ans_grad`.

    They are 0 outside the boundary, and everywhere for a boundary that ends before it begins.
    """

    px = MutualInformationForward.px
    py = MutualInformationForward.py
    opt_boundary = Input(INT64, "B 4", _BOUNDARY, optional=True)
    p = Input(FLOAT, "B S+1 T+1", _P)
    ans_grad = Input(FLOAT, "B", "The gradient of ans.")
    overwrite_ans_grad = Scalar(
        bool,
        "Whether to replace ans_grad with the gradient that reaches the first cell, which should equal it.",
        fixed=False,
    )
    workspace = Workspace("4 * p.count")
    px_grad = Output(FLOAT, "B S T+1", "The gradient of px.")
    py_grad = Output(FLOAT, "B S+1 T", "The gradient of py.")
    new_ans_grad = Overwrites(
        "ans_grad", "The gradient at the first cell.", only_if="overwrite_ans_grad", hidden=True
    )
    vendor = Vendor(
        real="A finite step between two unreachable cells has the share 1, so a lattice without a path has gradients. "
        "A share that is not finite counts as 0.",
        right="A step to an unreachable cell has the share 0, and NaN spreads.",
    )

    checks = (
        Ranks(),
        Need(
            "px.dims[0] == py.dims[0] == p.dims[0] == ans_grad.dims[0] == px_grad.dims[0] == py_grad.dims[0]"
        ),
        *_TENSORS,
        DoneIf("B == 0 or S == T == 0"),
        Pointers("px px_grad", when="S > 0"),
        Pointers("py py_grad", when="T > 0"),
        Pointers("workspace p ans_grad opt_boundary"),
        _BOUNDARY_IS_DESCRIBED,
    )
    example = {**MutualInformationForward.example, "px": "-0.7", "py": "-0.7"}
    queries = (
        Query(
            "mluOpGetMutualInformationBackwardWorkspaceSize",
            "px py opt_boundary p ans_grad overwrite_ans_grad",
        ),
    )
    flops = "40 * B * (S + 1) * (T + 16)"
    worst_flops = flops
    differences = (_OUTSIDE,)
