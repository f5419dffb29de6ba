"""The multi-scale deformable attention of Deformable DETR."""

from mlupool_proto.declare import (
    ClearIf,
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
    Ranks,
    Scalar,
    Shapes,
    Switch,
)
from mlupool_proto.types.dtypes import FLOAT, INT32

_VALUE = FLOAT, "B Keys Heads C", "The pixels of every level, row by row."
_SHAPES = INT32, "L 2", "The height and width of each level."
_STARTS = INT32, "L", "The first key of each level."
_LOCATIONS = FLOAT, "B Q Heads L P 2", "The points, as (x, y) with the edges of a level at 0 and 1."
_WEIGHTS = FLOAT, "B Q Heads L P", "The weight of each point."

_WHOLE_STEPS = Need("im2col_step > 0 and B % min(B, im2col_step) == 0", when="B != 0")
_SIZES = {"B": 1, "Q": 300, "C": 32, "L": 4, "P": 4, "side": 12, "Keys": "L * side**2"}
_DIFFERENCES = (
    "A level that does not lie within the keys is a fault.",
    "A point that is not finite counts as outside its level. The real library does not support one.",
)


class MsDeformAttnForward(Operator):
    """For each query and head, sums weighted samples from feature maps of several sizes.

    Sampling is bilinear, and pixels outside a map count as 0.
    """

    data_value = Input(*_VALUE)
    data_spatial_shapes = Input(*_SHAPES, columns="height width")
    data_level_start_index = Input(*_STARTS)
    data_sampling_loc = Input(*_LOCATIONS)
    data_attn_weight = Input(*_WEIGHTS)
    im2col_step = Scalar(int, "The images to process at once, which does not change the result.", fixed=1)
    data_col = Output(FLOAT, "B Q Heads C", "The sums.")

    checks = (
        Shapes(),
        Contiguous(),
        Dtypes(),
        Countable(),
        NotEmpty("data_col"),
        ClearIf("L == 0 or P == 0", "data_col"),
        _WHOLE_STEPS,
        Pointers(),
        ClearIf("Keys == 0", "data_col"),
    )
    gradients = {
        "data_value data_sampling_loc data_attn_weight": "ms_deform_attn_backward(data_value, "
        "data_spatial_shapes, data_level_start_index, data_sampling_loc, data_attn_weight, grad_data_col)"
    }
    example = {**_SIZES, "data_spatial_shapes": "side", "data_level_start_index": "np.arange(L) * side**2"}
    flops = "data_attn_weight.count * (10 * C + 40)"
    worst_flops = flops
    differences = _DIFFERENCES


class MsDeformAttnBackward(Operator):
    """Gives the gradients of MsDeformAttnForward's values, points and weights."""

    value = Input(*_VALUE)
    spatial_shapes = Input(*_SHAPES, columns="height width")
    level_start_index = Input(*_STARTS)
    sampling_loc = Input(*_LOCATIONS)
    attn_weight = Input(*_WEIGHTS)
    grad_output = Input(FLOAT, "B Q Heads C", "The gradient of the sums.")
    im2col_step = MsDeformAttnForward.im2col_step
    grad_value = Output(FLOAT, "B Keys Heads C", "The gradient of value.")
    grad_sampling_loc = Output(FLOAT, "B Q Heads L P 2", "The gradient of sampling_loc.")
    grad_attn_weight = Output(FLOAT, "B Q Heads L P", "The gradient of attn_weight.")
    as_sampling_grid = Switch(
        "Whether a point on a pixel's centre takes the slope that a sampler of grids from -1 to 1 gives it: points "
        "are rounded as on such a grid, and row and column -1 have the slope from above."
    )

    checks = (
        Ranks(),
        Contiguous(),
        Dtypes(),
        Shapes(),
        _WHOLE_STEPS,
        Countable(),
        NotEmpty("grad_output"),
        DoneIf("L == 0 or P == Keys == 0"),
        ClearIf("P == 0", "grad_value"),
        ClearIf("Keys == 0", "grad_sampling_loc grad_attn_weight"),
        Pointers(),
    )
    example = {**_SIZES, "spatial_shapes": "side", "level_start_index": "np.arange(L) * side**2"}
    flops = "attn_weight.count * (17 * C + 100)"
    worst_flops = flops
    differences = (*_DIFFERENCES, "With no levels, the C function leaves grad_value as it was.")
