"""The rule book of a sparse convolution: which input site feeds which output site, for each filter tap."""

from math import prod

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Deduced,
    Descriptor,
    DoneIfEmpty,
    Dtypes,
    HostCount,
    Input,
    Ints,
    Lengths,
    Need,
    Operator,
    Output,
    Pointers,
    Query,
    Scalar,
    Shapes,
    Supported,
    Uses,
    Vendor,
    Workspace,
    term,
)
from mlupool_proto.types.dtypes import INT32
from mlupool_proto.types.enums import Status
from mlupool_proto.types.tensors import Shape


class SparseConvolutionDescriptor(Descriptor):
    """The geometry of a sparse convolution. Each array is (depth, height, width)."""

    setter = "mluOpSetSparseConvolutionDescriptor"
    create_null = Status.MLUOP_STATUS_NOT_INITIALIZED
    destroy_null = Status.MLUOP_STATUS_EXECUTION_FAILED

    dimNb = Scalar(int, "The rank of the dense tensor: 5.", fixed=5)
    batch_size = Scalar(int, "The number of grids.", default=1)
    pad = Ints(
        "The padding at both ends of each axis.",
        "3",
        default=Deduced("[taps // 2 * gap for taps, gap in zip(filter_space, dilation)] if sub_m else 0"),
    )
    stride = Ints("The step of the filter.", "3", default=1)
    dilation = Ints("The spacing of the filter's taps.", "3", default=1)
    input_space = Ints("The size of the input grid.", "3")
    filter_space = Ints("The size of the filter.", "3", default=3)
    output_space = Ints(
        "The size of the output grid.",
        "3",
        default=Deduced(
            "input_space if sub_m else convolved(transpose, input_space, filter_space, pad, stride, dilation)"
        ),
    )
    sub_m = Scalar(
        int, "Not 0 for a submanifold convolution, whose output sites are its input sites.", default=0
    )
    transpose = Scalar(int, "Not 0 for a transposed convolution.", default=0)
    inverse = Scalar(int, "Must be 0.", fixed=0)
    vendor = Vendor(
        real="It refuses a transposed convolution, a dilated submanifold one, and more than a million sites.",
        right="Those work.",
    )

    checks = (
        Need("dimNb == 5"),
        Need("batch_size >= 1"),
        Need("transpose == 0", when="vendor or sub_m"),
        Need("inverse == 0"),
        Lengths(),
        Need("min(pad) >= 0"),
        *(
            Need(f"min({name}) >= 1")
            for name in ("stride", "dilation", "input_space", "filter_space", "output_space")
        ),
    )


@term
def convolved(transpose: int, *geometry: Shape) -> Shape:
    """The size of a convolution's output, from its input's and its filter's, padding, stride and dilation."""
    return tuple(
        (size - 1) * stride - 2 * pad + dilation * (taps - 1) + 1
        if transpose
        else (size + 2 * pad - dilation * (taps - 1) - 1) // stride + 1
        for size, taps, pad, stride, dilation in zip(*geometry, strict=True)
    )


class GetIndicePairs(Operator):
    """Lists, for each tap of a filter, the input sites and the output sites that it connects.

    A tap connects them if input = output * stride - pad + tap * dilation. In a transposed convolution the two
    change places. Memory follows the number of sites and not the volume of the grid.
    """

    sparse_conv_desc = Uses(SparseConvolutionDescriptor)
    indices = Input(
        INT32,
        "L 4",
        "The input sites, as (batch, depth, height, width).",
        columns="batch depth height width | batch z y x",
    )
    workspace = Workspace("indice_pairs.bytes")
    indice_pairs = Output(
        INT32, "K 2 L", "For each tap, a row of rising inputs and a row of their outputs; then -1."
    )
    out_indices = Output(
        INT32, "O 4", "The output sites: sorted, or the input sites if sub_m is set.", valid="num_act_out"
    )
    indice_num = Output(INT32, "K", "The number of pairs of each tap.")
    num_act_out = HostCount("The number of output sites.", stored_in="sparse_conv_desc", only_if="not sub_m")

    checks = (
        Shapes(),
        Need("L <= batch_size * prod(input_space)"),
        Need("all(1 in axis for axis in zip(stride, dilation))"),
        Need("K == prod(filter_space)"),
        Need("K <= 4096"),
        Need("O <= batch_size * prod(output_space)"),
        Contiguous(),
        Need("L <= 1_000_000", when="vendor"),
        Countable(),
        Dtypes(),
        Need("input_space == output_space and max(stride) == 1", when="sub_m"),
        Need("max(dilation) == 1", when="sub_m and vendor"),
        DoneIfEmpty(),
        Pointers(),
        Supported("batch_size * max(prod(input_space), prod(output_space)) < 2**63"),
    )
    example = {
        "L": 2000,
        "input_space": (11, 100, 100),
        "sub_m": 1,
        "indices": "sites(random, L, (batch_size, *np.broadcast_to(input_space, 3)))",
    }
    queries = (
        Query(
            "mluOpGetIndicePairsWorkspaceSize",
            "sparse_conv_desc indices indice_pairs out_indices indice_num",
            (DoneIfEmpty(), *checks),
        ),
    )
    deduce = {
        "K": "prod(filter_space)",
        "O": "L if sub_m else min(L * (K if transpose else taps_reached(filter_space, stride)), "
        "batch_size * prod(output_space))",
    }
    flops = "40 * K * L"
    # All the output sites may collide in the hash table.
    worst_flops = f"{flops} + (K + 1) * L * min(O, L if sub_m else K * L)"
    differences = (
        "A site outside the input grid, and more output sites than out_indices holds, are faults.",
        "Grids of 2^31 sites or more work; the real library's counts overflow.",
    )


@term
def taps_reached(filter_space: Shape, stride: Shape) -> int:
    """The most output sites that one input site can feed."""
    return prod(-(-taps // step) for taps, step in zip(filter_space, stride, strict=True))
