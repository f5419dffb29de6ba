"""The two halves of a masked convolution, which works at chosen pixels only."""

from mlupool_proto.declare import (
    ClearIf,
    Contiguous,
    Countable,
    Deduced,
    DoneIf,
    Dtypes,
    Input,
    Layouts,
    Need,
    NotEmpty,
    Operator,
    Option,
    Output,
    Pointers,
    Query,
    Scalar,
    Shapes,
    Workspace,
)
from mlupool_proto.types.dtypes import FLOATS, INT32
from mlupool_proto.types.layouts import NCHW


class MaskedIm2colForward(Operator):
    """Copies the window around each chosen pixel into a column. Pixels outside the map are 0."""

    feature = Input(FLOATS, "1 C H W", "The feature map.", layout=NCHW)
    mask_h_idx = Input(INT32, "M", "The row of each chosen pixel.")
    mask_w_idx = Input(INT32, "M", "The column of each chosen pixel.")
    kernel_h = Scalar(int, "The rows of a window.", default=3)
    kernel_w = Scalar(int, "The columns of a window.", default=3)
    pad_h = Scalar(int, "How far above its pixel a window starts.", default=Deduced("kernel_h // 2"))
    pad_w = Scalar(int, "How far left of its pixel a window starts.", default=Deduced("kernel_w // 2"))
    workspace = Workspace("feature.bytes + data_col.bytes")
    data_col = Output("feature", "C*kernel_h*kernel_w M", "The windows, by channel, row and column.")

    checks = (
        Layouts(),
        Dtypes(),
        Need("kernel_h > 0 and kernel_w > 0"),
        Shapes(),
        Contiguous(),
        Countable(),
        NotEmpty("feature"),
        DoneIf("M == 0"),
        Pointers(),
    )
    example = {
        "C": 64,
        "H": 38,
        "W": 50,
        "M": 200,
        "mask_h_idx": "random.integers(H, size=shape)",
        "mask_w_idx": "random.integers(W, size=shape)",
    }
    queries = (
        Query(
            "mluOpGetMaskedIm2colForwardWorkspaceSize",
            "feature mask_h_idx mask_w_idx kernel_h kernel_w data_col",
            checks,
        ),
    )
    only_moves = True
    flops = "data_col.count"
    worst_flops = flops


class MaskedCol2imForward(Operator):
    """Puts each column at its chosen pixel, in a map that is otherwise 0."""

    col = Input(FLOATS, "C M", "The channels of each chosen pixel.")
    mask_h_idx = MaskedIm2colForward.mask_h_idx
    mask_w_idx = MaskedIm2colForward.mask_w_idx
    workspace = Workspace("col.bytes + im.bytes", order="size pointer")
    im = Output("col", "1 C height width", "The feature map.", layout=NCHW)
    height = Option(int, "The rows of the map.")
    width = Option(int, "The columns of the map.")

    checks = (
        Layouts(),
        Dtypes(),
        Shapes(),
        Contiguous(),
        Countable(),
        NotEmpty("im"),
        ClearIf("M == 0", "im"),
        Pointers(),
    )
    example = {
        "C": 64,
        "height": 38,
        "width": 50,
        "M": 200,
        "mask_h_idx": "random.integers(height, size=shape)",
        "mask_w_idx": "random.integers(width, size=shape)",
    }
    queries = (Query("mluOpGetMaskedCol2imForwardWorkspaceSize", "col mask_h_idx mask_w_idx im", checks),)
    only_moves = True
    flops = "col.count"
    worst_flops = flops
    differences = (
        "A pixel outside the map is a fault.",
        "A pixel that is chosen twice takes the later column. The real library may give it either.",
    )
