"""Sparse convolution by a rule book."""

from mlupool_proto.declare import (
    NOT_SUPPORTED,
    Contiguous,
    Countable,
    DoneIfEmpty,
    Dtypes,
    Input,
    Int64,
    Ints,
    IntsOption,
    Layouts,
    Lengths,
    Need,
    Operator,
    Option,
    Output,
    Pointers,
    Query,
    Ranks,
    Scalar,
    Scope,
    Shapes,
    Supported,
    Vendor,
    Workspace,
    term,
)
from mlupool_proto.types.dtypes import FLOATS, INT32
from mlupool_proto.types.enums import TensorLayout
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.layouts import ARRAY, HWCN, NCDHW, NCHW, NDHWC, NHWC
from mlupool_proto.types.tensors import Shape

_PAIRS = "For each tap, a row of input sites and a row of output sites."
_COUNTS = "The number of pairs of each tap, on the host."
_OUT_OF_RANGE = "A pair that names a site out of range is a fault."
_SIZES = {"L": 2000, "Ci": 16, "Co": 16, "indice_num": "L // 2"}
_BACKWARD_EXAMPLE = {**_SIZES, "O": "L", "indice_pairs": "shuffled(random, *shape) % O"}


@term
def padded_products(indice_num: Shape, channels_in: int, channels_out: int, rows: int) -> int:
    """A bound on the work of a convolution's kernel, which pads the channels, and visits even a tap with no pairs."""
    weights = channels_in * (channels_out + 16)
    pairs = sum(max(count, 0) for count in indice_num)
    return (
        pairs * (2 * weights + 50) + len(indice_num) * (2 * weights + rows // 32 + 100) + 100 * channels_out
    )


class IndiceConvolutionForward(Operator):
    """Convolves the features of sparse sites, along the pairs that GetIndicePairs listed."""

    features = Input(FLOATS, "L Ci", "The features of the input sites.")
    filters = Input(
        "features",
        {
            "filters.layout == NDHWC": "Co D H W Ci",
            "filters.layout == NCDHW": "Co Ci D H W",
            "else": "D H W Ci Co",
        },
        "The weights.",
        layout=(ARRAY, NDHWC, NCDHW),
    )
    indice_pairs = Input(INT32, "D*H*W 2 L", _PAIRS)
    indice_num = Ints(_COUNTS, "D * H * W", wide=True)
    num_act_out = Scalar(Int64, "The number of output sites.")
    inverse = Scalar(Int64, "Must be 0.", fixed=Int64(0))
    sub_m = Scalar(Int64, "0 or 1, with the same result.", fixed=Int64(0))
    workspace = Workspace("features.bytes + features_out.bytes")
    features_out = Output("features", "num_act_out Co", "The features of the output sites.")
    filters_layout = Option(TensorLayout, "The order of the axes of filters.", default=ARRAY)
    vendor = Vendor(real="It refuses more than a million input sites.", right="It takes them.")

    checks = (
        Dtypes(),
        Need("sub_m in (0, 1)"),
        Need("inverse in (0, 1)"),
        Supported("inverse == 0"),
        Layouts(status=NOT_SUPPORTED),
        Ranks("features indice_pairs features_out"),
        Supported("indice_pairs.dims[2] <= 1_000_000", when="vendor"),
        Ranks("filters", status=NOT_SUPPORTED),
        Contiguous(),
        Countable(),
        Need("num_act_out >= 0"),
        Shapes(),
        Lengths(),
        Need("all(0 <= pairs <= L for pairs in indice_num)"),
        DoneIfEmpty(),
        Pointers(),
    )
    gradients = {
        "features": "indice_convolution_backward_data(grad_features_out, filters, indice_pairs)",
        "filters": "indice_convolution_backward_filter(features, grad_features_out, indice_pairs, "
        "filter_space=(D, H, W)).permute("
        "{NDHWC: (4, 0, 1, 2, 3), NCDHW: (4, 3, 0, 1, 2), ARRAY: (0, 1, 2, 3, 4)}[filters_layout])",
    }
    example = {
        **_SIZES,
        "D": 3,
        "H": 3,
        "W": 3,
        "num_act_out": "L",
        "indice_pairs": "shuffled(random, *shape) % num_act_out",
    }
    queries = (
        Query(
            "mluOpGetIndiceConvolutionForwardWorkspaceSize",
            "features filters indice_pairs features_out indice_num num_act_out inverse sub_m",
            checks,
            checks_size_last=True,
        ),
    )
    flops = "sum(indice_num) * (2 * Ci * Co + 50)"
    worst_flops = "padded_products(indice_num, Ci, Co, num_act_out)"
    on_matrix_unit = True
    differences = (_OUT_OF_RANGE,)


class IndiceConvolutionBackwardData(Operator):
    """Gives the gradient of a sparse convolution's features."""

    output_grad = Input(FLOATS, "O Co", "The gradient of the output sites' features.")
    filters = Input(
        "output_grad",
        {
            "filters.layout in (NHWC, NDHWC)": "Co *F Ci",
            "filters.layout in (NCHW, NCDHW)": "Co Ci *F",
            "else": "*F Ci Co",
        },
        "The weights, where F is (D, H, W) or (H, W).",
        layout=(ARRAY, NDHWC, NCDHW, NHWC, NCHW, HWCN),
    )
    indice_pairs = Input(INT32, "prod(F) 2 L", _PAIRS)
    indice_num = Ints(_COUNTS, "indice_pairs.dims[0]", wide=True)
    inverse = Scalar(Int64, "Must be 0.", fixed=Int64(0))
    sub_m = Scalar(Int64, "0, or 1 to check that the pairs suit a submanifold convolution.", fixed=Int64(0))
    workspace = Workspace("output_grad.bytes + input_grad.bytes")
    input_grad = Output("output_grad", "L Ci", "The gradient of the input sites' features.")
    filters_layout = Option(TensorLayout, "The order of the axes of filters.", default=ARRAY)
    vendor = IndiceConvolutionForward.vendor

    _each_tensor = (
        Ranks(),
        Need("filters.rank in (4, 5)"),
        Need("indice_pairs.dims[1] == 2"),
        Supported("indice_pairs.dims[2] <= 1_000_000", when="vendor"),
        Dtypes("output_grad indice_pairs"),
        Need("filters.dtype in (FLOAT, HALF) and input_grad.dtype in (FLOAT, HALF)"),
        Layouts(),
        Contiguous(),
    )
    _agreement = (
        Need("inverse in (0, 1)"),
        Lengths(),
        Need("all(pairs >= 0 for pairs in indice_num)"),
        Supported("inverse == 0"),
        Need(
            "filters.rank == (5 if filters.layout in (NDHWC, NCDHW) else 4)", when="filters.layout != ARRAY"
        ),
        Shapes(),
        Need("all(pairs <= min(L, O) for pairs in indice_num)"),
        Dtypes("filters input_grad"),
    )
    checks = (
        *_each_tensor,
        Need("sub_m in (0, 1)"),
        *_agreement,
        Need("L == O and prod(F) % 2 == 1", when="sub_m"),
        Need("indice_num[prod(F) // 2] == max(indice_num)", "the middle tap has the most", when="sub_m"),
        Countable(),
        DoneIfEmpty(),
        Pointers(),
    )
    example = {**_BACKWARD_EXAMPLE, "F": (3, 3, 3)}
    queries = (
        Query(
            "mluOpGetIndiceConvolutionBackwardDataWorkspaceSize",
            "output_grad filters indice_pairs input_grad indice_num inverse",
            (*_each_tensor, *_agreement, Countable(), DoneIfEmpty()),
        ),
    )
    flops = IndiceConvolutionForward.flops
    worst_flops = "padded_products(indice_num, Co, Ci, L)"
    on_matrix_unit = True
    differences = (_OUT_OF_RANGE,)


class IndiceConvolutionBackwardFilter(Operator):
    """Gives the gradient of a sparse convolution's filters."""

    features = Input(FLOATS, "L Ci", "The features of the input sites.")
    output_grad = Input("features", "O Co", "The gradient of the output sites' features.")
    indice_pairs = Input(INT32, "K 2 L", _PAIRS)
    indice_num = Ints(_COUNTS, "K", wide=True)
    inverse = Scalar(Int64, "Must be 0.", fixed=Int64(0))
    sub_m = Scalar(Int64, "Changes nothing.", fixed=Int64(0))
    workspace = Workspace("features.bytes + output_grad.bytes")
    filters_grad = Output(
        "features", "*F Ci Co", "The gradient of the weights, where F is (D, H, W) or (H, W)."
    )
    filter_space = IntsOption("The depth, height and width of the filter.", "3", default=3)
    vendor = IndiceConvolutionForward.vendor

    checks = (
        Need("inverse == 0"),
        Contiguous(),
        Dtypes(),
        *(
            Need(f"{name}.onchip_dtype in (INVALID, {name}.dtype)")
            for name in ("features", "output_grad", "indice_pairs")
        ),
        Need("filters_grad.onchip_dtype in (INVALID, FLOAT, filters_grad.dtype)"),
        Countable(),
        Shapes(),
        Need("filters_grad.rank in (4, 5)"),
        Need("K == prod(F)", "F is the filter's size"),
        Need("L <= 1_000_000", when="vendor"),
        Lengths(),
        DoneIfEmpty(),
        Pointers(),
    )
    example = {**_BACKWARD_EXAMPLE, "K": 27}
    queries = (
        Query(
            "mluOpGetIndiceConvolutionBackwardFilterWorkspaceSize",
            "features output_grad indice_pairs filters_grad indice_num inverse sub_m",
            checks,
        ),
    )
    deduce = {"F": "filter_space"}
    flops = "sum(max(pairs, 0) for pairs in indice_num) * (2 * Ci * Co + 50)"
    worst_flops = "padded_products(indice_num, Ci, Co, O)"
    on_matrix_unit = True
    differences = (
        _OUT_OF_RANGE,
        "A count above L is a fault, and a negative one stands for 0.",
        "The layout of filters_grad is ignored: the channels always come last.",
    )

    @classmethod
    def complete(cls, scope: Scope) -> None:
        if min(space := scope["filter_space"]) < 1:
            raise Refused(f"filter_space is {space}, but each extent must be at least 1")
