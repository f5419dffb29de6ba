"""Deformable convolution."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Descriptor,
    Dtypes,
    Input,
    Ints,
    Layouts,
    Lengths,
    Need,
    NotEmpty,
    Operator,
    Option,
    Output,
    Pointers,
    Query,
    Scalar,
    Shapes,
    Supported,
    Switch,
    Uses,
    Workspace,
)
from mlupool_proto.types.dtypes import FLOAT, FLOATS
from mlupool_proto.types.enums import DataType
from mlupool_proto.types.layouts import ARRAY, NHWC


class DCNDescriptor(Descriptor):
    """The settings of the DCN operators."""

    c_tag = "cnnlDCNStruct"
    setter = "mluOpSetDCNDescriptor"
    argument = "dcn_desc"

    dimNb = Scalar(int, "The rank of the input: 4.", fixed=4)
    pad = Ints("The padding at the top, bottom, left and right.", "4", default=0)
    stride = Ints("The step of the filter down and across.", "2", default=1)
    dilation = Ints("The spacing of the filter's taps down and across.", "2", default=1)
    deformable_group = Scalar(int, "The number of channel groups, each with offsets of its own.", default=1)
    conv_group = Scalar(int, "The number of channel groups that are convolved apart.", default=1)
    im2col_step = Scalar(int, "The images to process at once, which does not change the result.", fixed=1)
    compute_type = Scalar(DataType, "Must be float.", fixed=FLOAT)

    checks = (
        Need("dimNb == 4"),
        Lengths(),
        Need("min(pad) >= 0"),
        Need("min(stride) >= 1"),
        Need("min(dilation) >= 1"),
        Need("deformable_group >= 1"),
        Need("conv_group >= 1"),
        Need("im2col_step >= 1"),
        Need("compute_type == FLOAT"),
    )


_FILTER = "Co filter_height filter_width C//conv_group"
_OFFSET = "N Ho Wo 2*deformable_group*filter_height*filter_width"
_MASK = "N Ho Wo deformable_group*filter_height*filter_width"

_MOVES = "How far each tap moves at each place: by deformable group, row and column, y and then x."
_FACTORS = "A factor for each tap at each place, in the same order."
_CHECKS = (
    Dtypes(),
    Layouts(),
    Shapes(),
    Need("C % deformable_group == 0"),
    Need("C % conv_group == 0 and Co % conv_group == 0"),
    Need("Ho == (H + pad[0] + pad[1] - dilation[0] * (filter_height - 1) - 1) // stride[0] + 1"),
    Need("Wo == (W + pad[2] + pad[3] - dilation[1] * (filter_width - 1) - 1) // stride[1] + 1"),
    # The array interfaces answer an empty tensor with zeros, which here would leave out the bias and its gradient.
    Need("input.count > 0 or offset.count == 0", "only an empty result can come from empty maps"),
    NotEmpty(),
    Need("N % im2col_step == 0"),
    Contiguous(),
    Countable(),
)
_COLUMNS = "im2col_step * Ho * Wo * filter_height * filter_width * C"
_COLUMNS_FIT = Supported(f"{_COLUMNS} < 2**31")
_COLUMN_BYTES_FIT = Supported(f"{_COLUMNS} * (2 if input.dtype == HALF else 4) < 2**31")
_MASKS_PAIR_UP = Need("(mask is None) == (grad_mask is None)")

_WORKSPACE = f"4 * {_COLUMNS}"


class _DCN(Operator):
    example = {
        "N": 1,
        "H": 24,
        "W": 24,
        "C": 32,
        "Co": 32,
        "filter_height": 3,
        "filter_width": 3,
        "Ho": "H - filter_height + 1",
        "Wo": "W - filter_width + 1",
        "offset": "normal(random, *shape)",
        "mask": None,
    }
    flops = "N * Ho * Wo * filter_height * filter_width * C * (2 * Co // conv_group + 16)"
    # The kernel has a fixed cost for each image and group of channels, however narrow, and for each few dozen channels
    # of a wide group.
    worst_flops = f"{flops} + conv_group * deformable_group * (50 * offset.count + 100_000 * N) + 200 * N * C"
    on_matrix_unit = True
    differences = (
        "The real library's checks are not public, so these are the header's rules.",
        "On-chip types are ignored: the arithmetic is in float, never quantized.",
        "A tap whose offset is not finite counts as outside the map.",
    )


class DCNForward(_DCN):
    """Convolves feature maps with a filter whose taps move by an offset of their own at each place.

    Taps sample bilinearly, and pixels outside a map count as 0. With a mask, this is DCNv2.
    """

    python_name = "dcn_forward"

    dcn_desc = Uses(DCNDescriptor)
    input = Input(FLOATS, "N H W C", "The feature maps.", layout=NHWC)
    offset = Input("input", _OFFSET, _MOVES, layout=NHWC)
    mask = Input("input", _MASK, _FACTORS, layout=NHWC, optional=True)
    filter = Input("input", _FILTER, "The weights.", layout=NHWC)
    bias = Input("input", "Co", "Added to each output channel.", layout=ARRAY, optional=True)
    workspace = Workspace(_WORKSPACE)
    output = Output("input", "N Ho Wo Co", "The convolved maps.", layout=NHWC)

    checks = (*_CHECKS, _COLUMNS_FIT, Pointers())
    queries = (
        Query("mluOpGetDCNForwardWorkspaceSize", "dcn_desc input offset mask filter bias output", checks),
    )
    gradients = {
        "input offset mask": "dcn_backward_data(input, offset, mask, filter, grad_output)",
        "filter bias": "dcn_backward_weight(input, offset, mask, grad_output, with_bias=bias is not None)",
    }


class DCNBackwardData(_DCN):
    """Gives the gradients of DCNForward's maps, offsets and mask.

    At a whole coordinate an offset has its derivative from above, except at -1, where that is taken as 0.
    """

    python_name = "dcn_backward_data"

    dcn_desc = Uses(DCNDescriptor)
    input = Input(FLOATS, "N H W C", "The feature maps.", layout=NHWC)
    offset = Input("input", _OFFSET, _MOVES, layout=NHWC)
    mask = Input("input", _MASK, _FACTORS, layout=NHWC, optional=True)
    filter = Input("input", _FILTER, "The weights.", layout=NHWC)
    grad_output = Input("input", "N Ho Wo Co", "The gradient of the convolved maps.", layout=NHWC)
    workspace = Workspace(_WORKSPACE)
    grad_input = Output("input", "N H W C", "The gradient of input.", layout=NHWC)
    grad_offset = Output("input", _OFFSET, "The gradient of offset.", layout=NHWC)
    grad_mask = Output("input", _MASK, "The gradient of mask.", layout=NHWC, optional=True, wanted="mask")
    slope_at_edge = Switch("Whether a coordinate of -1 also has its derivative from above.")

    checks = (
        _MASKS_PAIR_UP,
        *_CHECKS,
        _COLUMN_BYTES_FIT,
        Pointers(),
        Need("mask_ptr == grad_mask_ptr == 0", when="mask is None"),
    )
    queries = (
        Query(
            "mluOpGetDCNBakcwardDataWorkspaceSize",
            "dcn_desc input offset mask filter grad_output grad_input grad_offset grad_mask",
            (_MASKS_PAIR_UP, *_CHECKS, _COLUMN_BYTES_FIT),
        ),
    )


class DCNBackwardWeight(_DCN):
    """Gives the gradients of DCNForward's filter and bias."""

    python_name = "dcn_backward_weight"

    dcn_desc = Uses(DCNDescriptor)
    input = Input(FLOATS, "N H W C", "The feature maps.", layout=NHWC)
    offset = Input("input", _OFFSET, _MOVES, layout=NHWC)
    mask = Input("input", _MASK, _FACTORS, layout=NHWC, optional=True)
    grad_output = Input("input", "N Ho Wo Co", "The gradient of the convolved maps.", layout=NHWC)
    workspace = Workspace(_WORKSPACE)
    grad_filter = Output("input", _FILTER, "The gradient of the filter.", layout=NHWC)
    grad_bias = Output(
        "input", "Co", "The gradient of the bias.", layout=ARRAY, optional=True, wanted="with_bias"
    )
    filter_height = Option(int, "The rows of taps.", default=3)
    filter_width = Option(int, "The columns of taps.", default=3)
    with_bias = Option(bool, "Whether to give grad_bias.", default=True)

    checks = DCNForward.checks
    queries = (
        Query(
            "mluOpGetDCNBackwardWeightWorkspaceSize",
            "dcn_desc input offset mask grad_output grad_filter grad_bias",
            checks,
        ),
    )
